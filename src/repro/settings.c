/* The settings that affect compilation, without those that belong to the reporter's machine. */
#include "base/text.h"
#include "base/words.h"
#include "pytorch/backends.h"
#include "repro/steps.h"

#define MATMUL "torch.backends.cuda.matmul."

static bool is_left_to_the_route(const td_case_maker *m, td_setting_kind kind)
{
    bool builds_ahead = m->c->route.kind == TD_VIA_AOTI;
    bool was_built_ahead = m->evidence->is_ahead_of_time;
    switch (kind) {
    case TD_SETTING_AOTI_OUTPUT:
        return true;
    case TD_SETTING_AOTI_ONLY:
        return !builds_ahead;
    case TD_SETTING_AOTI_IMPLIED:
        return was_built_ahead && !builds_ahead;
    case TD_SETTING_AOTI_ENTRY:
    case TD_SETTING_TRACING:
        return was_built_ahead || builds_ahead;
    default:
        return false;
    }
}

static const char HOUSEKEEPING[] = "Dropped the reporter's folders, caches and logging";
static const char FOREIGN[] = "Dropped variables that are not the compiler's";
static const char GPU_ONLY[] = "Dropped what only a GPU can meet";
static const char ROUTES_OWN[] = "Dropped what is for export and AOTInductor to set";

static void drop(const td_case_maker *m, const char *why, td_str name)
{
    td_str_cut(name, "config.", NULL, &name);
    td_case_list(m, TD_NOTE_REPAIR, why, name);
}

static void set(const td_case_maker *m, const char *name, const char *value)
{
    TD_PUSH(m->arena, m->c->settings.config, (td_assignment){td_str_of(name), td_str_of(value)});
}

static bool lacks_its_gpu(const td_case_maker *m, td_assignment setting)
{
    return td_str_is(m->c->moved_to, "cpu") && td_is_accelerator(m->c->device) &&
           td_setting_needs_gpu(setting.name, setting.value);
}

static void consider(const td_case_maker *m, td_assignment setting)
{
    td_setting_kind kind = td_setting_kind_of(setting.name);
    const td_py *value = td_py_parse(m->arena, setting.value);
    if (is_left_to_the_route(m, kind))
        drop(m, ROUTES_OWN, setting.name);
    else if (kind == TD_SETTING_HOUSEKEEPING || kind == TD_SETTING_CACHES_OFF ||
             td_str_starts(td_py_unquoted(value), "/"))
        drop(m, HOUSEKEEPING, setting.name);
    else if (lacks_its_gpu(m, setting))
        drop(m, GPU_ONLY, setting.name);
    else if (td_py_is_literal(value))
        TD_PUSH(m->arena, m->c->settings.config, setting);
    else
        td_case_note(m, TD_NOTE_LOSS, "%.*s was %s, which only the job can supply.",
                     TD_FMT(setting.name), td_text_clip(m->arena, setting.value, 60));
}

static void consider_variable(const td_case_maker *m, td_assignment variable)
{
    td_setting_kind kind = td_variable_kind_of(variable.name);
    if (kind == TD_SETTING_HOUSEKEEPING || td_has_one_of(variable.value, TD_WORDS("/", "\\")))
        drop(m, HOUSEKEEPING, variable.name);
    else if (kind == TD_SETTING_FOREIGN)
        drop(m, FOREIGN, variable.name);
    else if (lacks_its_gpu(m, variable))
        drop(m, GPU_ONLY, variable.name);
    else
        TD_PUSH(m->arena, m->c->settings.environment, variable);
}

/* str() prints a string without its quotes. */
static td_str as_python(td_arena *arena, td_str printed)
{
    if (td_py_is_literal(td_py_parse(arena, printed)) ||
        td_has_one_of(printed, TD_WORDS("<", "(", "{", "[")))
        return printed;
    TD_AUTO(td_buf) quoted = {0};
    td_py_quote(&quoted, printed);
    return td_str_copy(arena, td_buf_str(&quoted));
}

/* A cache key or the metrics list all of Inductor's hundreds of settings. */
static void consider_those_changed(const td_case_maker *m)
{
    TD_EACH (setting, m->evidence->inductor_settings) {
        if (!td_str_all(setting->name, td_is_dotted) ||
            td_inductor_setting_is_default(setting->name, setting->value, m->evidence->release))
            continue;
        const char *name = td_format(m->arena, TD_INDUCTOR_CONFIG "%.*s", TD_FMT(setting->name));
        consider(m, (td_assignment){td_str_of(name), as_python(m->arena, setting->value)});
    }
}

/* A parallel C++ kernel is written for a number of threads. */
static int threads_of_kernels(const td_evidence *e)
{
    td_str count;
    TD_EACH (kernel, e->kernels.entries)
        if (td_str_cut(td_str_of(kernel->value), "#pragma omp parallel num_threads(", NULL, &count))
            return TD_MAX(0, td_str_to_index(td_str_before(count, ")")));
    return 0;
}

/* An ATen op that is given neither floats nor a dtype, and makes floats, makes the default kind. */
static const td_dtype *default_dtype_shown_by(const td_fx_graph *graph)
{
    TD_EACH (each, graph->all) {
        const td_fx_node *node = *each;
        bool shows = td_fx_is_tensor_of(&node->type, TD_DTYPE_FLOAT) &&
                     td_str_starts(node->target, "torch.ops.aten.") &&
                     !td_has_one_of(node->text, TD_WORDS("torch.float", "torch.bfloat"));
        TD_EACH (operand, node->operands) {
            const td_fx_type *type = &(*operand)->type;
            shows &= type->kind == TD_FX_SYMBOLIC || td_fx_is_tensor_of(type, TD_DTYPE_INTEGER) ||
                     td_fx_is_tensor_of(type, TD_DTYPE_BOOL);
        }
        if (shows)
            return node->type.dtype;
    }
    return NULL;
}

static void infer_default_dtype(const td_case_maker *m)
{
    td_global_state *state = &m->c->settings.state;
    const td_dtype *shown = state->knows_default_dtype ? NULL : default_dtype_shown_by(m->c->graph);
    if (!shown)
        return;
    state->knows_default_dtype = true;
    state->default_dtype = td_same(shown->name, "float32") ? NULL : shown;
}

static void keep_global_state(const td_case_maker *m)
{
    const td_global_state *state = &m->evidence->state;
    m->c->settings.state = *state;
    infer_default_dtype(m);
    if (td_is_accelerator(m->c->device))
        m->c->settings.state.threads = 0;
    else if (!state->threads)
        m->c->settings.state.threads = threads_of_kernels(m->evidence);
    if (state->allows_tf32)
        set(m, MATMUL "allow_tf32", "True");
    if (state->forbids_reduced_float16)
        set(m, MATMUL "allow_fp16_reduced_precision_reduction", "False");
    if (state->forbids_reduced_bfloat16)
        set(m, MATMUL "allow_bf16_reduced_precision_reduction", "False");
}

/* A runnable of PyTorch 2.6 lists every list and dictionary, changed or not. A default that would
 * be dropped is not worth a mention. */
static bool is_idle_default(const td_case_maker *m, td_assignment setting)
{
    td_str name = setting.name;
    return td_setting_kind_of(name) != TD_SETTING_COMPILATION && m->evidence->release &&
           td_starts_with_one_of(setting.value, TD_WORDS("[", "{")) &&
           td_str_eat(&name, TD_INDUCTOR_CONFIG) &&
           td_inductor_setting_is_default(name, setting.value, m->evidence->release);
}

static void note_what_is_unknown(const td_case_maker *m)
{
    static const char lead[] = "The input does not give these, so the defaults apply";
    const td_evidence *e = m->evidence;
    bool has_runnable = e->runnable.settings.count > 0;
    if (e->key_is_earlier)
        td_case_note(m, TD_NOTE_LOSS,
                     "This compile logged no cache key, so what only a key tells, such as TF32, "
                     "comes from an earlier compile.");
    if (!has_runnable && e->inductor_settings.count == 0) {
        td_case_note(m, TD_NOTE_LOSS, "The input holds no settings, so the defaults apply.");
        return;
    }
    if (!has_runnable && m->c->route.kind == TD_VIA_COMPILE)
        td_case_list(m, TD_NOTE_LOSS, lead, TD_LITERAL("Dynamo's and AOTAutograd's settings"));
    if (!m->c->settings.state.knows_default_dtype)
        td_case_list(m, TD_NOTE_LOSS, lead, TD_LITERAL("the default dtype"));
    if (!e->state.knows_modes)
        td_case_list(m, TD_NOTE_LOSS, lead, TD_LITERAL("deterministic algorithms"));
    if (!e->state.knows_modes && td_is_accelerator(m->c->device))
        td_case_list(m, TD_NOTE_LOSS, lead, TD_LITERAL("TF32"));
}

void td_choose_settings(const td_case_maker *m)
{
    const td_evidence *e = m->evidence;
    TD_EACH (setting, e->runnable.settings)
        if (!is_idle_default(m, *setting))
            consider(m, *setting);
    if (e->runnable.settings.count == 0)
        consider_those_changed(m);
    TD_EACH (variable, e->runnable.environment)
        consider_variable(m, *variable);
    if (e->runnable.has_fbcode_lines)
        drop(m, HOUSEKEEPING, TD_LITERAL("fbcode's libraries"));
    keep_global_state(m);
    note_what_is_unknown(m);
}
