#include "repro/kernel/case.h"

#include "analysis/describe.h"
#include "base/text.h"
#include "repro/gather.h"

const td_assignment *td_config_setting(const td_assignments *config, td_str name)
{
    TD_EACH (setting, *config)
        if (td_str_equal(setting->name, name))
            return setting;
    return NULL;
}

td_kernel_parameter *td_kernel_parameter_named(const td_kernel_case *k, td_str name)
{
    TD_EACH (parameter, k->parameters)
        if (td_str_equal(parameter->name, name))
            return parameter;
    return NULL;
}

static const td_table *versions_of(const td_dig *dig, const td_kernel_evidence *e)
{
    return e->subject.compile ? &td_run_of(e->subject.compile)->versions : &dig->model.versions;
}

static td_origin origin_of(const td_kernel_maker *m, const td_dig *dig)
{
    const td_kernel_evidence *e = m->evidence;
    const td_failure *failure = e->subject.failure;
    const td_compile *compile = e->subject.compile;
    const td_artifact *file = e->found_in;
    const char *needs = !e->is_triton       ? "PyTorch and a C++ compiler"
                        : m->k->needs_torch ? "Triton, and any build of PyTorch for its helpers"
                        : !m->k->has_launch || td_gpu_is_stood_in(&m->k->common.gpu)
                            ? "only Triton"
                            : "Triton, and PyTorch for its arguments";
    return (td_origin){
        .title = failure   ? td_describe_failure(m->arena, failure)
                 : compile ? td_describe_compile(m->arena, compile)
                           : NULL,
        .where = failure && failure->op_where ? failure->op_where
                 : failure                    ? failure->where
                                              : NULL,
        .artifact = file ? td_format(m->arena, "%s in %s", file->name, file->source->name) : NULL,
        .versions = td_describe_versions(m->arena, versions_of(dig, e)),
        .kernel = td_format(m->arena, "%.*s, which needs %s", TD_FMT(e->name), needs),
    };
}

/* Inductor reports the last config's error within its own, and the script meets it bare. */
static td_logged_error without_autotuner(td_arena *arena, td_logged_error error)
{
    td_str rest = error.headline, type;
    if (td_str_eat(&rest, "No valid triton configs. ") && td_str_cut(rest, ": ", &type, &rest)) {
        error.type = td_text_copy(arena, type);
        error.headline = rest;
    }
    return td_as_triton_raises(arena, error);
}

static void choose_gpu(const td_kernel_maker *m, const td_dig *dig, const td_case_options *options)
{
    const td_kernel_evidence *e = m->evidence;
    const td_failure *failure = e->subject.failure;
    td_case_gpu *gpu = &m->k->common.gpu;
    td_gpu_facts logged = {td_str_of(td_table_get(versions_of(dig, e), TD_LITERAL("gpu")))};
    gpu->use = TD_GPU_REAL;
    if (!options->no_gpu)
        return;
    td_read_gpu_in_code(m->arena, e->source, &logged);
    td_read_gpu_capability(m->arena, td_py_member(m->failed_with, "cc"), &logged);
    if (failure)
        td_read_gpu_in_error(td_str_of(failure->message), &logged);
    *gpu = td_stand_in_for(m->arena, &logged, options->target);
    if (gpu->doubt)
        td_case_note(&m->notes, TD_NOTE_CAUTION, "%s", gpu->doubt);
    if (failure && failure->during == TD_DURING_RUN)
        td_case_note(&m->notes, TD_NOTE_CAUTION,
                     "The error came while the kernel ran, and here it is only compiled. Without "
                     "--kernel, --accuracy runs it in Triton's interpreter.");
}

static td_error *read_triton(td_kernel_maker *m)
{
    const td_kernel_evidence *e = m->evidence;
    m->module = td_triton_module_parse(m->arena, e->source);
    m->failed_with = td_triton_module_parse(m->arena, e->failure_text).metadata;
    m->triton_meta =
        m->module.metadata ? m->module.metadata : td_py_member(m->module.decorator, "triton_meta");
    m->inductor_meta = td_py_member(m->module.decorator, "inductor_meta");
    if (!m->module.function.size || !td_py_member(m->triton_meta, "signature"))
        return td_error_new(TD_ERR_NO_ANSWER,
                            "no repro can be made: the text of %s is cut short, or lacks its types",
                            td_text_clip(m->arena, e->name, 200));
    m->k->function = m->module.function;
    m->k->code = m->module.code;
    m->k->needs_torch = m->module.needs_torch;
    if (m->module.undefined.size && m->module.metadata)
        td_case_note(&m->notes, TD_NOTE_OBSTACLE,
                     "The kernel calls %.*s, which Triton's error does not show. Paste it in.",
                     TD_FMT(m->module.undefined));
    td_read_triton_signature(m);
    td_choose_triton_configs(m);
    return NULL;
}

/* NAME = async_compile.cpp_pybinding(['const float*', 'float*'], ''' */
static void read_cpp(const td_kernel_maker *m, const td_case_options *options)
{
    td_str rest = {0}, list = {0};
    td_str_cut(m->evidence->definition, "cpp_pybinding(", NULL, &rest);
    td_py_next_part(&rest, ',', &list);
    const td_py *types = td_py_parse(m->arena, list);
    TD_EACH (type, types->items)
        TD_PUSH(m->arena, m->k->parameters, (td_kernel_parameter){.type = td_py_unquoted(*type)});
    m->k->code = m->evidence->source;
    m->k->needs_torch = true;
    if (options->no_gpu)
        td_case_note(&m->notes, TD_NOTE_CAUTION,
                     "The kernel is for the CPU, so no GPU is stood in for.");
    if (td_str_has(m->k->code, "at::vec::"))
        td_case_note(&m->notes, TD_NOTE_CAUTION,
                     "The kernel is written for the job's width of vectors. On a CPU with another, "
                     "it may fail in other ways.");
    td_case_note(&m->notes, TD_NOTE_LOSS, "The job's C++ compiler and its options.");
}

td_error *td_kernel_case_make(td_arena *arena, const td_dig *dig, const td_kernel_evidence *e,
                              const td_case_options *options, td_kernel_case *out)
{
    *out = (td_kernel_case){.is_triton = e->is_triton};
    td_kernel_maker m = {{arena, NULL, &out->common}, arena, e, out};
    if (e->same_name_count)
        td_case_note(&m.notes, TD_NOTE_CAUTION,
                     "This is the first of %zu kernels with that name. `torchdig kernels` lists "
                     "them, and --compile picks another.",
                     e->same_name_count + 1);
    if (e->is_triton) {
        TD_TRY(read_triton(&m));
        choose_gpu(&m, dig, options);
    } else {
        read_cpp(&m, options);
    }
    td_recover_launch(&m);
    out->common.origin = origin_of(&m, dig);
    out->common.oracle.error = without_autotuner(arena, td_logged_error_of(&e->subject));
    out->common.oracle.forks = !e->is_triton;
    return td_checkpoint();
}
