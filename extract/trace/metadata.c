/* The records whose JSON says what was compiled and how it ended. */
#include <math.h>

#include "base/json.h"
#include "base/json_skim.h"
#include "base/text.h"
#include "extract/reasons.h"
#include "extract/trace/state.h"
#include "pytorch/frames.h"
#include "pytorch/functions.h"
#include "pytorch/graph_breaks.h"
#include "pytorch/source_files.h"

/* Every stack passes through the same few files, so each name is looked into once. */
typedef struct {
    td_str name;
    td_owner owner;
    bool is_dynamos, is_exports;
} source_file;

static const source_file *file_named(td_trace *trace, td_str name)
{
    source_file *file = TD_TABLE_OBJECT(&trace->arena, &trace->files, name, source_file);
    if (file && !file->name.data) {
        const td_frame_kind *kind = td_frame_kind_of(name, (td_str){0});
        *file = (source_file){td_str_copy(&trace->arena, name), td_owner_of_file(name),
                              td_is_dynamo_file(name), kind && kind->stage == TD_STAGE_EXPORT};
    }
    return file;
}

td_error *td_trace_read_file_name(const td_trace_step *step)
{
    td_str json, key, name, number;
    TD_TRY(td_window_whole(step->window, step->record->metadata, &json));
    td_skim skim = td_skim_begin(json);
    if (!td_skim_next(&skim, &key, &name) || !td_skim_next(&skim, &key, &number))
        return NULL;
    td_trace *trace = step->trace;
    TD_AUTO(td_arena) scratch = {0};
    const char *path = td_json_unquote(&scratch, name);
    const source_file *file = path ? file_named(trace, td_str_of(path)) : NULL;
    td_table_set(&trace->arena, &step->process->file_names, number, file);
    td_table_set(&trace->arena, &trace->file_names, number, file);
    return NULL;
}

static const source_file *file_of(const td_trace_step *step, td_str frame)
{
    static const source_file unknown = {TD_CONSTANT(""), TD_OWNER_NONE};
    td_str number = td_skim_member(frame, "filename");
    const source_file *file = td_table_get(&step->process->file_names, number);
    if (!file)
        file = td_table_get(&step->trace->file_names, number);
    return file ? file : &unknown;
}

td_calls td_trace_calls(const td_trace_step *step, td_str frames)
{
    td_dig *dig = step->trace->dig;
    TD_AUTO(td_arena) scratch = {0};
    td_calls calls = {0};
    td_skim skim = td_skim_begin(frames);
    for (td_str key, frame; td_skim_next(&skim, &key, &frame);) {
        const source_file *file = file_of(step, frame);
        if (file->owner < TD_OWNER_PACKAGE)
            continue;
        td_str name = td_str_of(td_json_unquote(&scratch, td_skim_member(frame, "name")));
        TD_PUSH(&dig->arena, calls,
                (td_call){td_intern(dig, file->name), td_intern(dig, name),
                          td_str_to_index(td_skim_member(frame, "line"))});
    }
    return calls;
}

td_error *td_trace_walk_stack(const td_trace_step *step, td_span json, td_trace_stack *out)
{
    td_str frames, key, text;
    *out = (td_trace_stack){0};
    if (json.size == 0)
        return NULL;
    TD_TRY(td_window_whole(step->window, json, &frames));
    if (td_str_starts(frames, "{"))
        frames = td_skim_member(frames, "stack");

    /* A compile that has begun may be of one of torch's own functions. */
    bool may_be_torch = step->compile && step->compile->has_started;
    for (td_skim skim = td_skim_begin(frames); td_skim_next(&skim, &key, &text);) {
        const source_file *file = file_of(step, text);
        bool is_users = file->owner >= TD_OWNER_PACKAGE;
        out->is_export |= file->is_exports;
        out->is_innermost = is_users || (may_be_torch && file->name.size && !file->is_dynamos);
        if (!out->is_innermost)
            continue;
        out->last = (td_frame){file->name, td_skim_member(text, "name"),
                               .line = td_str_to_index(td_skim_member(text, "line"))};
        if (is_users) /* Without the function, which points into the window. */
            td_where_consider(&out->user_line, (td_frame){file->name, .line = out->last.line});
    }
    return NULL;
}

td_error *td_trace_read_stack(const td_trace_step *step, td_span json)
{
    td_trace_stack stack;
    TD_TRY(td_trace_walk_stack(step, json, &stack));
    td_compile *compile = step->compile->compile;
    /* PyTorch 2.4's stack stops short of the compiled function, so only its caller is known. */
    if (stack.is_innermost || !compile->id)
        compile->function = td_json_unquote(&step->trace->dig->arena, stack.last.function);
    compile->where = td_place_of(&step->trace->dig->arena, stack.last);
    step->compile->user_line = stack.user_line;
    step->compile->is_export = stack.is_export;
    td_str frames;
    TD_TRY(td_window_whole(step->window, json, &frames));
    compile->callers =
        td_trace_calls(step, td_str_starts(frames, "{") ? td_skim_member(frames, "stack") : frames);
    if (stack.is_innermost && td_is_user_file(stack.last.file) && compile->callers.count)
        compile->callers.count--;
    return NULL;
}

/* The JSON text of the few metrics that matter, out of about two hundred. */
typedef struct {
    td_str function, file, line, seconds, microseconds, inductor_seconds, start, end;
    td_str fail_type, fail_reason, fail_file, fail_line, restart_reasons;
    td_str torch, python, triton, cuda;
    td_str backend_seconds, discarded_seconds, ops, guards, cudagraph_skip, suppresses_errors;
    bool has_recompile_reason; /* Even as null. */
} metrics;

static metrics skim_metrics(td_str json)
{
    metrics m = {0};
    const struct {
        td_str key;
        td_str *value;
    } wanted[] = {
        {TD_LITERAL("co_name"), &m.function},
        {TD_LITERAL("co_filename"), &m.file},
        {TD_LITERAL("co_firstlineno"), &m.line},
        {TD_LITERAL("entire_frame_compile_time_s"), &m.seconds},
        {TD_LITERAL("duration_us"), &m.microseconds},
        {TD_LITERAL("inductor_compile_time_s"), &m.inductor_seconds},
        {TD_LITERAL("fail_type"), &m.fail_type},
        {TD_LITERAL("fail_reason"), &m.fail_reason},
        {TD_LITERAL("fail_user_frame_filename"), &m.fail_file},
        {TD_LITERAL("fail_user_frame_lineno"), &m.fail_line},
        {TD_LITERAL("restart_reasons"), &m.restart_reasons},
        {TD_LITERAL("pytorch_version"), &m.torch},
        {TD_LITERAL("python_version"), &m.python},
        {TD_LITERAL("triton_version"), &m.triton},
        {TD_LITERAL("cuda_version"), &m.cuda},
        {TD_LITERAL("start_time_us"), &m.start},
        {TD_LITERAL("end_time_us"), &m.end},
        {TD_LITERAL("backend_compile_time_s"), &m.backend_seconds},
        {TD_LITERAL("dynamo_time_before_restart_s"), &m.discarded_seconds},
        {TD_LITERAL("graph_op_count"), &m.ops},
        {TD_LITERAL("guard_count"), &m.guards},
        {TD_LITERAL("cudagraph_skip_reason"), &m.cudagraph_skip},
        {TD_LITERAL("config_suppress_errors"), &m.suppresses_errors},
    };
    td_skim skim = td_skim_begin(json);
    for (td_str key, value; td_skim_next(&skim, &key, &value);) {
        m.has_recompile_reason |= td_str_is(key, "recompile_reason");
        if (td_str_is(value, "null"))
            continue;
        for (size_t i = 0; i < TD_COUNT(wanted); i++)
            if (td_str_equal(key, wanted[i].key))
                *wanted[i].value = value;
    }
    return m;
}

static td_frame frame_of(td_arena *arena, td_str file, td_str line)
{
    return (td_frame){td_str_of(td_json_unquote(arena, file)), .line = td_str_to_index(line)};
}

static void add_seconds(td_compile *compile, const metrics *m, uint64_t now)
{
    /* Before PyTorch 2.6, a compile that failed has no times but those of its records. */
    bool is_timed_by_log =
        m->fail_type.size && isnan(compile->seconds) && now > compile->identity.first_time;
    const double told[] = {
        td_str_to_double(m->seconds),
        td_str_to_double(m->microseconds) / 1e6,
        (td_str_to_double(m->end) - td_str_to_double(m->start)) / 1e6,
        is_timed_by_log ? (double)(now - compile->identity.first_time) / 1e6 : NAN,
        td_str_to_double(m->inductor_seconds),
    };
    for (size_t i = 0; i < TD_COUNT(told); i++) {
        if (told[i] >= 0) {
            compile->seconds = told[i] + (isnan(compile->seconds) ? 0 : compile->seconds);
            return;
        }
    }
}

static td_exception exception_of(td_arena *scratch, const metrics *m)
{
    return (td_exception){td_exception_bare_name(td_str_of(td_json_unquote(scratch, m->fail_type))),
                          td_str_of(td_json_unquote(scratch, m->fail_reason))};
}

static td_error *add_failure(const td_trace_step *step, td_arena *scratch, const metrics *m,
                             td_exception raised)
{
    if (raised.type.size == 0)
        return NULL;
    td_where_consider(&step->compile->user_line, frame_of(&step->trace->arena, m->file, m->line));
    return td_trace_add_failure(step, raised, frame_of(scratch, m->fail_file, m->fail_line));
}

static double seconds_in(td_str json)
{
    double seconds = td_str_to_double(json);
    return seconds > 0 && seconds < 1e9 ? seconds : 0;
}

/* Without events there are only three nested times, and Inductor's includes building. */
static void add_work(td_work_times *work, const metrics *m)
{
    double backend = seconds_in(m->backend_seconds), inductor = seconds_in(m->inductor_seconds);
    work->forward[TD_WORK_DYNAMO] += fmax(seconds_in(m->seconds) - backend, 0);
    work->forward[inductor > 0 ? TD_WORK_AUTOGRAD : TD_WORK_BACKEND] += fmax(backend - inductor, 0);
    work->forward[TD_WORK_INDUCTOR] += inductor;
}

static void add_costs(const td_trace_step *step, td_arena *scratch, const metrics *m,
                      td_exception raised)
{
    td_compile *compile = step->compile->compile;
    td_add_cudagraph_skip(step->trace->dig, compile,
                          td_str_of(td_json_unquote(scratch, m->cudagraph_skip)));
    if (step->record->type->direction == TD_BACKWARD)
        return;
    /* Of a compile that raised an error, PyTorch gives the whole time as that before a restart. */
    if (!m->fail_type.size || td_is_recompile_limit(raised.type, raised.message))
        compile->discarded_seconds += seconds_in(m->discarded_seconds);
    compile->op_count = TD_MAX(compile->op_count, td_str_to_index(m->ops));
    compile->guard_count = TD_MAX(compile->guard_count, td_str_to_index(m->guards));
    compile->is_from_old_trace = !m->has_recompile_reason;
    if (m->fail_type.size && compile->id && td_str_is(m->suppresses_errors, "true"))
        compile->fallback = TD_FALLBACK_ERROR;
    /* A break that Dynamo can resume from makes it start again. One in a loop does not. */
    if (step->compile->has_breaks && step->record->attempt == 0 && !m->ops.size &&
        !m->fail_type.size)
        compile->fallback = TD_FALLBACK_SKIPPED;
    if (!step->process->process->has_events)
        add_work(&compile->work, m);
}

td_error *td_trace_read_run_metrics(const td_trace_step *step)
{
    td_str json;
    TD_TRY(td_window_whole(step->window, step->record->metadata, &json));
    TD_AUTO(td_arena) scratch = {0};
    const char *skip = td_json_unquote(&scratch, td_skim_member(json, "cudagraph_skip_reason"));
    td_add_cudagraph_skip(step->trace->dig, step->compile->compile, td_str_of(skip));
    return NULL;
}

/* Ranks mostly have the same, so one copy serves them all. */
td_error *td_trace_read_graph_sizes(const td_trace_step *step)
{
    td_str json;
    TD_TRY(td_window_whole(step->window, step->record->metadata, &json));
    td_str sizes = td_skim_member(json, "sizes");
    step->compile->compile->graph_sizes = sizes.size ? td_intern(step->trace->dig, sizes) : NULL;
    return NULL;
}

td_error *td_trace_read_metrics(const td_trace_step *step)
{
    td_dig *dig = step->trace->dig;
    td_process *process = step->process->process;
    td_compile *compile = step->compile->compile;
    td_str json;
    TD_TRY(td_window_whole(step->window, step->record->metadata, &json));
    metrics m = skim_metrics(json);
    TD_AUTO(td_arena) scratch = {0};

    td_set_process_version(dig, process, "torch", td_skim_unquoted(m.torch));
    td_set_process_version(dig, process, "python", td_str_before(td_skim_unquoted(m.python), " "));
    td_set_process_version(dig, process, "triton", td_skim_unquoted(m.triton));
    td_set_process_version(dig, process, "cuda", td_skim_unquoted(m.cuda));
    if (m.function.size) {
        compile->function = td_json_unquote(&dig->arena, m.function);
        compile->where = td_place_of(&dig->arena, frame_of(&scratch, m.file, m.line));
    }
    add_seconds(compile, &m, step->record->time);
    td_exception raised = exception_of(&scratch, &m);
    add_costs(step, &scratch, &m, raised);
    if (compile->status == TD_COMPILE_INCOMPLETE) {
        compile->status = TD_COMPILE_OK;
        compile->phase = NULL;
    }
    TD_TRY(add_failure(step, &scratch, &m, raised));

    /* PyTorch 2.4 tells of graph breaks nowhere else. */
    TD_SKIM_EACH (quoted, m.restart_reasons) {
        td_str reason = td_text_first_line(td_str_of(td_json_unquote(&scratch, quoted)));
        if (!step->compile->has_breaks && !td_is_internal_restart(reason))
            td_add_reason(dig, &dig->model.graph_breaks, compile, reason, (td_str){0});
    }
    return NULL;
}
