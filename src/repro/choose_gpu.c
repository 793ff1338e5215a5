/* Decides what a case does about its GPU, and says what a stand-in cannot show. */
#include "pytorch/exceptions.h"
#include "repro/steps.h"

/* "OutOfMemoryError: out of resource: KERNEL Required: 147456 Hardware limit:101376 Reducing ..."
 */
td_logged_error td_as_triton_raises(td_arena *arena, td_logged_error error)
{
    td_str before, rest, required, limit;
    if (!td_str_cut(error.headline, TD_OUT_OF_RESOURCE, &before, &rest) ||
        td_str_starts(rest, "shared memory") || !td_str_cut(rest, " Required: ", NULL, &rest) ||
        !td_str_cut(rest, " Hardware limit:", &required, &rest) || td_str_ends(required, ","))
        return error;
    td_str_take(&rest, td_is_space);
    limit = td_str_take(&rest, td_is_digit);
    bool is_nested = td_str_eat_end(&before, "OutOfMemoryError: ");
    error.type = is_nested ? error.type : "OutOfResources";
    error.detail = TD_LITERAL("");
    error.headline = td_str_of(td_format(
        arena,
        "%.*s%sout of resource: shared memory, Required: %.*s, Hardware limit: %.*s. "
        "Reducing block sizes or `num_stages` may help.",
        TD_FMT(before), is_nested ? "OutOfResources: " : "", TD_FMT(required), TD_FMT(limit)));
    return error;
}

static bool is_on_gpu(const td_case_maker *m, td_str logged)
{
    return td_str_is(td_str_before(td_case_device(m->arena, m->c, logged), ":"), "cuda");
}

static bool uses_gpu(const td_case_maker *m)
{
    TD_EACH (node, m->c->graph->all)
        if (is_on_gpu(m, td_case_type(m->c, *node)->device))
            return true;
    return false;
}

void td_choose_gpu(const td_case_maker *m, const td_case_options *options)
{
    td_case_gpu *gpu = &m->c->gpu;
    if (!uses_gpu(m)) {
        if (options->no_gpu)
            td_case_note(m, TD_NOTE_CAUTION,
                         "The graph has nothing on a CUDA device, so no GPU is stood in for. "
                         "--device cuda would move it to one.");
        return;
    }
    if (!options->no_gpu) {
        gpu->use = TD_GPU_REAL;
        return;
    }
    *gpu = td_stand_in_for(m->arena, &m->evidence->gpu, options->target);
    if (gpu->doubt)
        td_case_note(m, TD_NOTE_CAUTION, "%s", gpu->doubt);
    if (options->accuracy.is_checked) {
        gpu->use = TD_GPU_INTERPRETED;
        td_case_note(m, TD_NOTE_LOSS,
                     "What only a GPU does: Triton's compiler and ptxas, races between programs, "
                     "TF32, and the kernels of cuBLAS and cuDNN, for which the CPU's stand in.");
    } else if (m->evidence->failed_at_run_time)
        td_case_note(m, TD_NOTE_CAUTION,
                     "The error came while the compiled code ran, and no kernel runs here. "
                     "--accuracy runs them in Triton's interpreter, and checks their addresses.");
    td_case_note(m, TD_NOTE_LOSS,
                 "Timings. The first candidate wins each autotuning, and no CUDA graph is made.");
}
