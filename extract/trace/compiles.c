/* Decides which compile a record belongs to. Ids repeat, and some compiles have none. */
#include "extract/trace/state.h"

static td_trace_process *find_process(td_trace *trace, const td_record *record)
{
    if (trace->latest && trace->latest->process->pid == record->pid)
        return trace->latest;
    td_trace_process *found =
        TD_TABLE_OBJECT(&trace->arena, &trace->processes, TD_KEY(record->pid), td_trace_process);
    if (found && !found->process)
        found->phases.process = found->process =
            td_add_process(trace->dig, trace->input, record->pid, -1);
    return trace->latest = found && found->process ? found : NULL;
}

static td_trace_compile *begin_compile(const td_trace_step *step)
{
    td_dig *dig = step->trace->dig;
    const td_record *record = step->record;
    td_trace_compile *begun = TD_NEW(&step->trace->arena, td_trace_compile);
    td_compile *compile = td_add_compile(dig, step->process->process,
                                         td_record_compile_id(&dig->arena, record), record->rank);
    if (!begun || !compile)
        return NULL;
    compile->identity.first_time = record->time;
    begun->compile = compile;
    return begun;
}

static bool opens_frame(const td_record *record)
{
    return record->event.phase == 'B' && record->event.type->opens_frame;
}

static td_error *locate_numbered(td_trace_step *step)
{
    td_trace *trace = step->trace;
    const td_record *record = step->record;
    const int id[] = {record->autograd_id, record->frame_id, record->frame_compile_id,
                      record->rank};
    td_str key = {(const char *)id, sizeof id};
    bool is_start = record->type->topic == TD_TELLS_START;

    td_trace_compile *known = td_table_get(&step->process->compiles, key);
    if (!known && !is_start && !opens_frame(record))
        known = td_table_get(&trace->compiles, key);
    /* The events that open a compile come just before its dynamo_start, or just after it. */
    bool starts_again =
        known && (is_start ? known->has_started : opens_frame(record) && known->has_ended);
    step->compile = known && !starts_again ? known : begin_compile(step);
    if (!step->compile)
        return td_error_no_memory();
    /* In a container, the next job has the same pid. */
    step->process->has_runnable &= !starts_again;
    if (step->compile != known) {
        td_table_set(&trace->arena, &step->process->compiles, key, step->compile);
        td_table_set(&trace->arena, &trace->compiles, key, step->compile);
    }
    step->compile->has_started |= is_start;
    return NULL;
}

/* AOTInductor and direct calls of Inductor log without an id. */
static td_error *locate_unnumbered(td_trace_step *step)
{
    const td_record *record = step->record;
    const td_record_type *type = record->type;
    td_trace_compile **open = &step->process->unnumbered;
    bool is_begin = td_event_opens_compile(record->event) && !opens_frame(record);
    bool is_work = (td_kind_is_code(type->kind) && type->role) ||
                   (type->topic == TD_TELLS_METRICS && !type->direction);
    bool is_first_graph = type->role == TD_ROLE_PRE_GRAD_INPUT ||
                          (type->role == TD_ROLE_AOT_GRAPH && type->direction != TD_BACKWARD);
    bool is_over = !*open || (*open)->has_ended ||
                   (is_first_graph && td_unit_has_code(td_last_attempt((*open)->compile)->forward));
    if (is_begin || (is_work && is_over)) {
        *open = begin_compile(step);
        if (!*open)
            return td_error_no_memory();
    }
    bool belongs = *open && (!(*open)->has_ended || record->event.phase == 'E') &&
                   type->topic != TD_TELLS_FILE_NAME;
    step->compile = belongs ? *open : NULL;
    return NULL;
}

td_error *td_trace_locate(td_trace_step *step)
{
    const td_record *record = step->record;
    step->process = find_process(step->trace, record);
    if (!step->process)
        return td_error_no_memory();
    if (record->rank >= 0)
        step->process->process->rank = record->rank;
    if (record->frame_id >= 0 || record->autograd_id >= 0)
        return locate_numbered(step);
    return locate_unnumbered(step);
}

void td_trace_finish(td_trace *trace)
{
    bool has_events = false;
    TD_EACH (entry, trace->processes.entries) {
        td_trace_process *process = entry->value;
        if (!process || !process->process)
            continue;
        td_phases_finish(trace->dig, &process->phases);
        has_events |= process->process->has_events;
    }
    if (trace->has_backward_graph && !has_events)
        td_add_note(
            trace->dig,
            (td_note){trace->input->source,
                      "A trace this old does not record a failure in a backward compile. If "
                      "the job failed, name its console log too.",
                      TD_NOTE_WITHOUT_CONSOLE});
    td_arena_cleanup(&trace->arena);
}
