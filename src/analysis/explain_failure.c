#include "analysis/explain_failure.h"

#include "base/text.h"
#include "pytorch/exceptions.h"

/* "Command '['gcc', 'a.c', '-O3']' returned ..." without the arguments, which fill many lines. */
static const char *without_arguments(td_arena *arena, td_str line)
{
    td_str program, rest = line;
    if (!td_str_eat(&rest, "Command '['") || !td_str_cut(rest, "', ", &program, &rest) ||
        !td_str_rcut(rest, "]' ", NULL, &rest))
        return td_text_copy(arena, line);
    return td_format(arena, "%.*s %.*s", TD_FMT(program), TD_FMT(rest));
}

static void choose_lines(td_arena *arena, const td_failure *failure, td_failure_explanation *e)
{
    td_str message = td_str_of(failure->message), first = td_text_first_line(message);
    const char *cause = failure->cause;
    if (!cause) {
        e->headline = td_is_triton_position(first) ? td_text_copy(arena, first) : "";
        td_str quoted = td_message_quoted_code(message);
        e->detail = quoted.size ? td_text_copy(arena, quoted) : NULL;
        return;
    }
    /* A first line that only wraps the cause, or gives a position, is left out. */
    td_failure folded = {0};
    td_set_cause(arena, &folded, first);
    if (td_is_triton_position(first) || td_is_fake_tensor_heading(first) || !folded.cause ||
        td_str_has(td_str_of(folded.cause), cause)) {
        e->headline = without_arguments(arena, td_str_of(cause));
        td_str explanation = td_is_triton_position(first) ? td_message_quoted_code(message)
                                                          : td_message_explanation(message);
        e->detail = explanation.size ? td_text_copy(arena, explanation) : NULL;
        return;
    }
    /* AOTInductor's runtime starts with the whole text of the call that failed. */
    if (td_error_origin_of(td_str_of(failure->type), message) == TD_ERROR_OF_PACKAGE)
        first = td_str_skip(first, td_str_find(first, "API call failed"));
    e->headline = without_arguments(arena, first);
    e->detail = cause;
}

static void add(td_arena *arena, td_failure_explanation *e, td_failure_fact fact)
{
    if (fact.text)
        TD_PUSH(arena, e->facts, fact);
}

/* Where Python raised it says little if a tool, a kernel or the model is at fault. */
static bool is_raiser_telling(const td_failure *failure)
{
    if (!failure->raised_at || td_same(failure->raised_at, failure->where))
        return false;
    return !failure->cause ||
           (failure->during == TD_DURING_COMPILE && failure->stage != TD_STAGE_DYNAMO &&
            !td_failure_is_fallback(failure) && failure->phase < TD_PHASE_TRITON &&
            !td_failure_advice(failure));
}

static void add_raiser(td_arena *arena, const td_failure *failure, td_failure_explanation *e)
{
    td_str place = td_path_in_package(td_str_of(failure->raised_at));
    const char *text =
        td_format(arena, "%s%s%s", place.size ? place.data : failure->raised_at,
                  failure->raised_in ? " in " : "", failure->raised_in ? failure->raised_in : "");
    bool is_interrupt = td_failure_is_interrupt(failure);
    add(arena, e, (td_failure_fact){is_interrupt ? "busy in" : "raised at", text, true});
    if (!failure->cause && !e->detail && !is_interrupt)
        e->detail = failure->raised_by;
}

static void add_op(td_arena *arena, const td_failure *failure, td_failure_explanation *e)
{
    bool is_sure = !failure->is_op_where_inferred;
    add(arena, e,
        (td_failure_fact){failure->is_op_inferred ? "probably in op" : "in op", failure->op});
    if (!td_same(failure->op_where, failure->where))
        add(arena, e,
            (td_failure_fact){is_sure || failure->is_op_inferred ? "from" : "probably from",
                              failure->op_where, true});
    TD_AUTO(td_buf) lines = {0};
    td_str previous = {0};
    TD_EACH (place, failure->op_candidates) {
        td_str name = td_path_name(td_str_of(*place)), file = name, number = name;
        td_str_rcut(name, ":", &file, &number);
        td_str shown = td_str_equal(file, previous) ? number : name;
        td_buf_printf(&lines, "%s%.*s", lines.size ? ", " : "", TD_FMT(shown));
        previous = file;
    }
    if (lines.size)
        add(arena, e,
            (td_failure_fact){is_sure ? "from one of" : "probably from one of",
                              td_text_copy(arena, td_buf_str(&lines))});
}

static const char *caveat_of(const td_failure *failure)
{
    if (failure->certainty == TD_FAILURE_TOLERATED)
        return "PyTorch went on, and will fail when this backward graph is needed.";
    if (td_failure_is_asynchronous(failure) && !failure->stage)
        return "A GPU reports errors late, so that line is only where this one surfaced. Nothing "
               "in the log shows that compiled code caused it. Rerun with CUDA_LAUNCH_BLOCKING=1.";
    if (td_failure_is_asynchronous(failure))
        return "A GPU reports errors late, so this is only where it surfaced, unless the job ran "
               "with CUDA_LAUNCH_BLOCKING=1.";
    if (failure->during == TD_DURING_RUN && !failure->stage)
        return "Nothing in the log shows that compiled code caused it. To see what was running, "
               "rerun with PYTHONFAULTHANDLER=1.";
    return NULL;
}

td_failure_explanation td_explain_failure(td_arena *arena, const td_failure *failure)
{
    td_failure_explanation e = {0};
    choose_lines(arena, failure, &e);
    add(arena, &e, (td_failure_fact){"at", failure->where, true});
    add(arena, &e, (td_failure_fact){"in kernel", failure->kernel});
    if (!failure->kernel && failure->in_kernel.key)
        add(arena, &e, (td_failure_fact){"in the kernel of file", failure->in_kernel.key});
    add_op(arena, failure, &e);
    if (is_raiser_telling(failure))
        add_raiser(arena, failure, &e);
    add(arena, &e, (td_failure_fact){"Note:", caveat_of(failure)});
    add(arena, &e, (td_failure_fact){"What to do:", td_failure_advice(failure)});
    return e;
}
