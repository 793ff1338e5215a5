/*
 * A GPU's facts come from the log where it has them, and else from the table. Generated code has
 *
 *   DeviceProperties(type='cuda', index=0, multi_processor_count=132, cc=90, major=9, ...)
 *   DeviceProperties(type='hip', index=0, multi_processor_count=304, cc='gfx942', major=9, ...)
 *
 * and only an error has "out of resource: shared memory, Required: 131072, Hardware limit: 101376".
 */
#include "repro/gpu.h"

#include "base/words.h"
#include "pytorch/exceptions.h"

#define USUAL_MODEL "H100"

static void read_number(const td_py *call, const char *keyword, int *number)
{
    const td_py *argument = td_py_argument(call, SIZE_MAX, keyword);
    if (argument && *number == 0)
        *number = TD_MAX(0, td_str_to_index(argument->text));
}

bool td_read_gpu_capability(td_arena *arena, const td_py *cc, td_gpu_facts *facts)
{
    if (!cc || facts->architecture.size)
        return false;
    td_str target = td_str_before(td_py_unquoted(cc), ":");
    if (td_str_to_index(cc->text) > 0)
        facts->architecture = td_str_of(td_format(arena, "sm_%d", td_str_to_index(cc->text)));
    else if (td_str_starts(target, "gfx") && td_str_all(target, td_is_word))
        facts->architecture = target;
    return facts->architecture.size > 0;
}

void td_read_gpu_in_code(td_arena *arena, td_str code, td_gpu_facts *facts)
{
    td_str rest = td_str_skip(code, td_str_find(code, "DeviceProperties(type="));
    const td_py *call = td_py_parse(arena, td_str_head(rest, td_str_find(rest, ")") + 1));
    const td_py *cc = call->kind == TD_PY_CALL ? td_py_argument(call, SIZE_MAX, "cc") : NULL;
    if (!td_read_gpu_capability(arena, cc, facts))
        return;
    read_number(call, "multi_processor_count", &facts->multiprocessors);
    read_number(call, "max_threads_per_multi_processor", &facts->threads);
    read_number(call, "regs_per_multiprocessor", &facts->registers);
    read_number(call, "warp_size", &facts->warp_size);
}

void td_read_gpu_in_error(td_str message, td_gpu_facts *facts)
{
    td_str rest;
    if (!td_str_cut(message, TD_OUT_OF_RESOURCE, NULL, &rest) ||
        !td_starts_with_one_of(rest, TD_WORDS("shared memory,", "triton_")) ||
        !td_str_cut(td_str_before(rest, "\n"), "Hardware limit:", NULL, &rest))
        return;
    td_str_take(&rest, td_is_space);
    int limit = td_str_to_index(td_str_take(&rest, td_is_digit));
    if (limit > 0 && facts->shared_bytes == 0)
        facts->shared_bytes = limit;
}

td_error *td_check_gpu_target(td_str target)
{
    if (td_gpu_model_in(target) || td_gpu_architecture_named(target))
        return NULL;
    TD_AUTO(td_buf) names = {0};
    for (const td_gpu_model *model = td_gpu_models; model->name; model++)
        td_buf_printf(&names, "%s, ", model->name);
    return td_error_new(TD_ERR_USAGE,
                        "there is no target '%.*s'; the targets are %sand their architectures, "
                        "such as sm_90 or gfx942",
                        TD_FMT(target), td_buf_cstr(&names));
}

/* An architecture that the table lacks has its version in its name: sm_130, gfx1151. */
static td_gpu_architecture architecture_like(td_str name)
{
    const td_gpu_architecture *known = td_gpu_architecture_named(name);
    if (known)
        return *known;
    bool is_amd = td_str_eat(&name, "gfx");
    td_gpu_architecture like = *td_gpu_architecture_named(td_str_of(is_amd ? "gfx942" : "sm_120"));
    td_str digits = is_amd ? td_str_head(name, name.size - 1) : td_str_skip(name, strlen("sm_"));
    int version = TD_MAX(0, td_str_to_index(digits));
    like.major = version / 10;
    like.minor = version % 10;
    if (is_amd && like.major >= 10) /* RDNA */
        like.warp_size = 32;
    return like;
}

static void assume(td_buf *list, int *fact, int value, const char *unit)
{
    if (*fact)
        return;
    *fact = value;
    td_buf_printf(list, "%s%d %s", list->size ? ", " : "", value, unit);
}

/* Returns the list of what had to be assumed. */
static const char *complete(td_arena *arena, td_case_gpu *gpu, const td_gpu_model *model)
{
    TD_AUTO(td_buf) list = {0};
    td_gpu_facts *facts = &gpu->facts;
    if (facts->architecture.size == 0) {
        facts->architecture = td_str_of(model->architecture);
        td_buf_puts(&list, model->architecture);
    }
    td_gpu_architecture like = architecture_like(facts->architecture);
    assume(&list, &facts->multiprocessors, model->multiprocessors, "multiprocessors");
    assume(&list, &facts->threads, like.threads, "threads on each");
    assume(&list, &facts->registers, like.registers, "registers on each");
    assume(&list, &facts->warp_size, like.warp_size, "threads in a warp");
    assume(&list, &facts->shared_bytes, like.shared_kib * 1024, "bytes of shared memory");
    assume(&list, &gpu->memory_gib, model->memory_gib, "GiB of memory");
    gpu->vendor = like.vendor;
    gpu->major = like.major;
    gpu->minor = like.minor;
    return td_format(arena, "%s", td_buf_cstr(&list));
}

td_case_gpu td_stand_in_for(td_arena *arena, const td_gpu_facts *logged, td_str target)
{
    td_case_gpu gpu = {.use = TD_GPU_STAND_IN};
    td_gpu_facts *facts = &gpu.facts;
    if (target.size == 0)
        *facts = *logged;
    else if (td_gpu_architecture_named(target))
        facts->architecture = target;

    const td_gpu_model *model = td_gpu_model_in(target.size ? target : facts->name);
    if (facts->architecture.size && !(model && td_str_is(facts->architecture, model->architecture)))
        model = td_gpu_model_of(facts->architecture);
    if (facts->architecture.size == 0 && !model) {
        gpu.doubt =
            td_format(arena,
                      "%s%.*s, so an " USUAL_MODEL " stands in. --target picks "
                      "another.",
                      facts->name.size ? "torchdig does not know the " : "The input names no GPU",
                      TD_FMT(facts->name));
        model = td_gpu_model_in(TD_LITERAL(USUAL_MODEL));
        facts->name.size = 0;
    } else if (facts->architecture.size && !td_gpu_architecture_named(facts->architecture)) {
        gpu.doubt = td_format(arena, "torchdig does not know %.*s, so its limits are a guess.",
                              TD_FMT(facts->architecture));
    }
    if (facts->name.size == 0)
        facts->name = model ? td_str_of(model->full_name) : facts->architecture;
    const char *assumed =
        complete(arena, &gpu, model ? model : td_gpu_model_in(TD_LITERAL(USUAL_MODEL)));
    gpu.assumed = td_format(
        arena, "%s: %s.",
        target.size ? "From torchdig's table" : "Assumed, since the input does not say", assumed);
    return gpu;
}

const char *td_describe_stand_in(td_arena *arena, const td_case_gpu *gpu)
{
    return td_format(arena, "a stand-in for %.*s (%.*s). %s %s", TD_FMT(gpu->facts.name),
                     TD_FMT(gpu->facts.architecture),
                     gpu->use == TD_GPU_INTERPRETED
                         ? "Kernels run in Triton's interpreter."
                         : "No kernel runs, so no error means only that it compiled.",
                     gpu->assumed);
}

void td_write_gpu(td_buf *out, const td_case_gpu *gpu)
{
    const td_gpu_facts *facts = &gpu->facts;
    td_buf_puts(out, "GPU = {\n    \"name\": ");
    td_py_quote(out, facts->name);
    td_buf_printf(
        out, ", \"backend\": \"%s\", \"architecture\": ", gpu->vendor == TD_AMD ? "hip" : "cuda");
    td_py_quote(out, facts->architecture);
    td_buf_printf(out,
                  ",\n    \"major\": %d, \"minor\": %d, \"multiprocessors\": %d, \"threads\": %d, "
                  "\"registers\": %d,\n    \"warp_size\": %d, \"shared_bytes\": %d, "
                  "\"memory_gib\": %d,\n}\n",
                  gpu->major, gpu->minor, facts->multiprocessors, facts->threads, facts->registers,
                  facts->warp_size, facts->shared_bytes, gpu->memory_gib);
}
