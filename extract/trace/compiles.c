/* Decides which compile a record belongs to. Ids repeat, and some compiles have none. */
#include "extract/trace/state.h"

static td_str bytes_of(const uint64_t *number) { return (td_str){(const char *)number, 8}; }

static td_trace_process *find_process(td_trace *trace, const td_record *record)
{
    td_trace_process *found = td_table_get(&trace->processes, bytes_of(&record->pid));
    if (found)
        return found;
    found = TD_NEW(&trace->arena, td_trace_process);
    td_process *process = TD_NEW(&trace->dig->arena, td_process);
    if (!found || !process)
        return NULL;
    *process = (td_process){.pid = record->pid, .rank = -1};
    found->process = process;
    td_table_set(&trace->arena, &trace->processes, bytes_of(&record->pid), found);
    return found;
}

/* The same process starting the same id at the same time, in another file, is a copy of the log. */
static td_compile *find_or_add_compile(const td_trace_step *step)
{
    td_dig *dig = step->trace->dig;
    const td_record *record = step->record;
    const char *id = td_record_compile_id(&dig->arena, record);
    td_compile *compile = td_dig_find_compile(dig, record->pid, id, record->time);
    if (compile && compile->source != step->trace->source && compile->rank == record->rank &&
        compile->first_time == record->time)
        return compile;
    compile = td_dig_add_compile(dig, step->trace->source, id, record->rank, NULL);
    td_dig_register_compile(dig, compile, record->pid, record->time);
    return compile;
}

static td_trace_compile *begin_compile(const td_trace_step *step)
{
    td_trace_compile *begun = TD_NEW(&step->trace->arena, td_trace_compile);
    if (!begun)
        return NULL;
    begun->compile = find_or_add_compile(step);
    begun->stage = "dynamo";
    return begun->compile ? begun : NULL;
}

static bool opens_frame(const td_record *record)
{
    return record->event.phase == 'B' &&
           td_str_is_any(record->event.name, "dynamo|entire_frame_compile");
}

static td_error *locate_numbered(td_trace_step *step)
{
    td_trace *trace = step->trace;
    const td_record *record = step->record;
    const int id[] = {record->autograd_id, record->frame_id, record->frame_compile_id,
                      record->rank};
    td_str key = {(const char *)id, sizeof id};
    bool is_start = td_str_is(record->kind, "dynamo_start");

    td_trace_compile *known = td_table_get(&step->process->compiles, key);
    if (!known && !is_start && !opens_frame(record))
        known = td_table_get(&trace->compiles, key);
    /* The events that open a compile come just before its dynamo_start, or just after it. */
    bool starts_again =
        known && (is_start ? known->has_started : opens_frame(record) && known->has_ended);
    step->compile = known && !starts_again ? known : begin_compile(step);
    if (!step->compile)
        return td_error_no_memory();
    if (step->compile != known) {
        td_table_set(&trace->arena, &step->process->compiles, key, step->compile);
        td_table_set(&trace->arena, &trace->compiles, key, step->compile);
    }
    step->compile->has_started |= is_start;
    return NULL;
}

/* AOTInductor and direct calls of Inductor log without an id. */
static td_error *locate_unnumbered(td_trace_step *step, td_str name)
{
    const td_record *record = step->record;
    td_trace_compile **open = &step->process->unnumbered;
    bool is_begin = record->event.phase == 'B' && td_str_is(record->event.name, "compile_fx_aot");
    bool is_work = td_str_ends_any(name, "_graph|_runnable|_code") ||
                   td_str_is(record->kind, "compilation_metrics");
    bool is_done = *open && ((*open)->has_ended || (*open)->has_forward_code);
    bool is_first_graph = td_str_is_any(name, "before_pre_grad_graph|inductor_pre_grad_graph|"
                                              "aot_forward_graph|aot_inference_graph");
    if (is_begin || (is_work && (!*open || (*open)->has_ended || (is_done && is_first_graph)))) {
        *open = begin_compile(step);
        if (!*open)
            return td_error_no_memory();
    }
    bool belongs = *open && (!(*open)->has_ended || record->event.phase == 'E') &&
                   !td_str_is(record->kind, "str");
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
    return locate_unnumbered(step, step->name);
}

void td_trace_finish(td_trace *trace)
{
    bool has_events = false;
    TD_EACH (entry, trace->processes.entries) {
        td_trace_process *process = entry->value;
        if (!process)
            continue;
        td_phases_finish(trace->dig, &process->phases);
        has_events |= process->process->has_events;
    }
    if (trace->has_backward_graph && !has_events)
        trace->dig->blind_spot =
            (td_remark){trace->source, "A trace this old does not record a failure in a backward "
                                       "compile. If the job failed, name its console log too."};
    td_arena_cleanup(&trace->arena);
}
