/* The records of a trace that tell of a failure. */
#include "base/text.h"
#include "extract/trace/state.h"

#define LONGEST_REPORT TD_MIB(4)

/* Through the spare window, since the step's may have to go on holding the metrics. */
static td_error *load(const td_trace_step *step, td_content content, td_buf *text)
{
    content.span = td_span_part(content.span, 0, LONGEST_REPORT);
    return td_content_load(step->trace->spare_window, content, text);
}

static td_failure failure_at(const td_trace_step *step)
{
    return (td_failure){.input = step->trace->input,
                        .line = step->line,
                        .compile = step->compile ? step->compile->compile : NULL,
                        .rank = step->record->rank};
}

/* The traceback starts inside the compiler, so the lines above it come from the compile's start. */
static void place(td_diagnosis *diagnosis, td_frame caller, td_frame traced)
{
    td_frame below = diagnosis->op_where.file.size ? diagnosis->where : traced;
    diagnosis->where = caller;
    td_where_consider(&diagnosis->where, below);
    if (diagnosis->op_where.file.size == 0 && td_is_user_file(traced.file))
        diagnosis->op_where = traced;
}

td_error *td_trace_add_failure(const td_trace_step *step, td_exception raised, td_frame traced)
{
    td_trace_compile *state = step->compile;
    TD_AUTO(td_buf) text = {0};
    TD_TRY(load(step, state->traceback, &text));
    state->traceback = (td_content){0};
    td_diagnosis diagnosis = td_diagnose_recorded(raised, td_buf_str(&text));
    place(&diagnosis, state->user_line, traced);

    td_failure failure = failure_at(step);
    td_direction told = step->record->type->direction;
    failure.direction = !told && state->has_guards ? TD_FORWARD : told;
    /* Without frames, an error from below Dynamo is in the last stage that logged anything. */
    bool is_dynamos = td_stage_of_exception(raised.type) == TD_STAGE_DYNAMO && state->compile->id &&
                      !state->has_ended;
    if (is_dynamos)
        failure.stage = TD_STAGE_DYNAMO;
    else if (diagnosis.raised_at.file.size == 0)
        failure.stage = td_unit_stage(td_last_attempt(state->compile)->latest);
    else
        failure.stage = TD_STAGE_BACKEND;
    if (state->is_export)
        failure.stage = TD_STAGE_EXPORT;
    td_add_diagnosed_failure(step->trace->dig, failure, &diagnosis);
    return NULL;
}

/* With dynamic shapes the backward graph is compiled at once, and an error is put off. */
static void add_early_backward_failure(const td_trace_step *step, td_str traceback)
{
    td_diagnosis diagnosis = td_diagnose(traceback);
    if (diagnosis.raised.type.size == 0)
        return;
    td_failure failure = failure_at(step);
    failure.certainty = TD_FAILURE_TOLERATED;
    failure.stage = TD_STAGE_BACKEND;
    diagnosis.direction = TD_BACKWARD;
    place(&diagnosis, step->compile ? step->compile->user_line : (td_frame){0}, (td_frame){0});
    td_add_diagnosed_failure(step->trace->dig, failure, &diagnosis);
}

/* The graph as far as it was traced. Its last comment is "# File: a.py:5 in forward, code: ...". */
static td_error *add_export_failure(const td_trace_step *step, td_str graph)
{
    td_trace_stack stack;
    TD_TRY(td_trace_walk_stack(step, step->record->stack, &stack));
    /* Within a compile, its metrics tell the exception, unless it was caught. */
    if (!stack.is_export || step->record->frame_id >= 0)
        return NULL;
    td_str message = TD_LITERAL("Tracing stopped at this line or just after it. A trace does not "
                                "record the exception, and the console log does.");
    td_diagnosis diagnosis = {
        .error = {TD_LITERAL("UnknownError"), message},
        .cause = message,
        .stage = TD_STAGE_EXPORT,
    };
    td_frame last = {0};
    td_str comment, number;
    if (td_str_rcut(graph, "# File: ", NULL, &comment) &&
        td_str_rcut(td_str_before(td_text_first_line(comment), " in "), ":", &last.file, &number))
        last.line = td_str_to_index(number);
    place(&diagnosis, stack.user_line, last);
    td_failure failure = failure_at(step);
    failure.compile = NULL;
    failure.certainty = TD_FAILURE_UNNAMED;
    td_add_diagnosed_failure(step->trace->dig, failure, &diagnosis);
    return NULL;
}

/* An exception may follow these, or PyTorch may go on. Each is said once for a log. */
static void note_trouble(const td_trace_step *step, td_str report)
{
    td_trace *trace = step->trace;
    const td_record_type *type = step->record->type;
    if (!td_table_first(&trace->arena, &trace->troubles, type->name))
        return;
    const char *text =
        td_format(&trace->arena, "%s (%s). The record %.*s has more.", type->trouble,
                  td_text_clip(&trace->arena, td_text_first_line(report), 100), TD_FMT(type->name));
    td_add_note(trace->dig, (td_note){trace->input->source, text,
                                      type->topic == TD_TELLS_TROUBLE ? TD_NOTE_ALWAYS
                                                                      : TD_NOTE_WITHOUT_FAILURE});
}

td_error *td_trace_read_failure_report(const td_trace_step *step)
{
    td_topic topic = step->record->type->topic;
    if (topic != TD_TELLS_EARLY_BACKWARD_ERROR && topic != TD_TELLS_PARTIAL_GRAPH &&
        !step->record->type->trouble)
        return NULL;
    TD_AUTO(td_buf) text = {0};
    TD_TRY(load(step, step->record->payload, &text));
    if (topic == TD_TELLS_PARTIAL_GRAPH)
        return add_export_failure(step, td_buf_str(&text));
    if (topic == TD_TELLS_EARLY_BACKWARD_ERROR)
        add_early_backward_failure(step, td_buf_str(&text));
    else
        note_trouble(step, td_buf_str(&text));
    return NULL;
}
