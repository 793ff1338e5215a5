/* Looks for a kernel by its name: where it failed, then in all the code, then in Triton's error. */
#include "base/text.h"
#include "model/filter.h"
#include "pytorch/triton_code.h"
#include "repro/kernel/case.h"

/* Inductor numbers each use of a kernel that the user wrote, and an error may leave that out. */
static bool is_numbered(td_str name, td_str stem)
{
    return td_str_equal(td_str_head(name, stem.size), stem) && td_str_at(name, stem.size) == '_' &&
           td_str_all(td_str_skip(name, stem.size + 1), td_is_digit);
}

static bool names_agree(td_str a, td_str b)
{
    return td_str_equal(a, b) || is_numbered(a, b) || is_numbered(b, a);
}

static const td_failure *failure_of(const td_dig *dig, const td_filter *filter, td_str name)
{
    TD_EACH (failure, dig->model.failures)
        if ((*failure)->kernel && names_agree(td_str_of((*failure)->kernel), name) &&
            td_filter_passes_failure(filter, *failure))
            return *failure;
    return NULL;
}

static const td_unit_kernel *kernel_in(const td_unit_code *code, td_str name)
{
    const td_unit_kernel *exact = td_find_kernel(code, name);
    if (exact)
        return exact;
    TD_EACH (kernel, code->kernels)
        if (is_numbered(td_str_of(kernel->name), name) &&
            td_str_has(kernel->source, TD_USER_HEURISTIC))
            return kernel;
    return NULL;
}

static td_str line_of(td_str text, uint64_t number)
{
    td_str line = {0};
    while (number-- && td_str_next_line(&text, &line))
        continue;
    return line;
}

static td_error *take(td_arena *arena, td_dig *dig, td_unit_code *code, td_str name,
                      td_kernel_evidence *out)
{
    const td_unit_kernel *kernel = kernel_in(code, name);
    if (kernel->is_extern)
        return td_error_new(TD_ERR_NO_ANSWER,
                            "%s is a library's kernel, so there is no source to compile; without "
                            "--kernel, the script calls it",
                            kernel->name);
    TD_TRY(td_add_kernel_builds(dig, arena, &(td_unit_codes){&code, 1, 1}));
    if (code->compile)
        out->subject.compile = code->compile;
    out->subject.unit = code->unit;
    out->name = td_str_of(kernel->name);
    out->source = kernel->source;
    out->is_triton = td_same(kernel->kind, "triton");
    out->found_in = code->wrapper;
    out->wrapper = code->text;
    if (kernel->definition)
        out->definition = line_of(code->text, kernel->definition->first_line);
    out->calls = kernel->launches.count;
    out->call = out->calls ? kernel->launches.items[0]->call : NULL;
    out->tuned = kernel->build.config;
    if (!out->is_triton && !td_same(kernel->kind, "cpp"))
        return td_error_new(TD_ERR_NO_ANSWER, "%s is a %s kernel; --kernel takes Triton and C++",
                            kernel->name, kernel->kind);
    return NULL;
}

static td_error *search_all(td_arena *arena, td_dig *dig, const td_filter *filter, td_str name,
                            td_kernel_evidence *out)
{
    td_unit_codes codes;
    td_unit_code *first = NULL;
    const td_compile *failed = out->subject.compile;
    TD_TRY(td_load_all_code(dig, arena, filter, &codes));
    TD_EACH (code, codes) {
        const td_unit_kernel *kernel = kernel_in(*code, name);
        const td_compile *compile = (*code)->compile;
        /* Another compile of the log may have given the name to another kernel. */
        if (!kernel || (failed && compile && compile != failed && !compile->is_stored))
            continue;
        if (!first)
            first = *code;
        out->same_name_count += !td_str_equal(kernel->source, kernel_in(first, name)->source);
    }
    return first ? take(arena, dig, first, name, out) : NULL;
}

td_error *td_find_named_kernel(td_arena *arena, td_dig *dig, const td_filter *filter, td_str name,
                               td_kernel_evidence *out)
{
    TD_TRY(td_filter_check(filter));
    const td_failure *failure = failure_of(dig, filter, name);
    td_unit_code *code = NULL;
    *out = (td_kernel_evidence){{failure ? failure->compile : NULL, failure}, .name = name};
    if (failure && failure->unit)
        TD_TRY(td_load_unit_code(dig, arena, failure->unit, &code));
    TD_TRY(code && code->wrapper && kernel_in(code, name)
               ? take(arena, dig, code, name, out)
               : search_all(arena, dig, filter, name, out));

    TD_EACH (logged, dig->model.failed_kernels.entries)
        if (!out->failure_text.size && names_agree(logged->key, out->name) &&
            (failure || !out->source.size))
            out->failure_text = td_str_of(logged->value);
    if (out->failure_text.size && !td_str_has(out->source, TD_HEURISTIC)) {
        out->source = out->failure_text;
        out->is_triton = true;
    }
    if (out->source.size == 0)
        return td_error_new(TD_ERR_NO_ANSWER,
                            "the input does not have the source of a kernel named '%s'; `torchdig "
                            "kernels` lists the kernels.\nA job logs them with TORCH_TRACE=DIR or "
                            "TORCH_LOGS=output_code",
                            td_text_clip(arena, name, 200));
    return NULL;
}
