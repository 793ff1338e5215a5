/* Takes a log's records into the model, one at a time and in order. */
#include "base/json.h"
#include "base/json_skim.h"
#include "extract/cache_record.h"
#include "extract/payload.h"
#include "extract/reasons.h"
#include "extract/trace/state.h"

static void warn(const td_trace_step *step, const char *code, const char *message)
{
    td_warn(step->trace->dig, step->trace->source, step->line, code, "%s", message);
}

static td_artifact artifact_of(const td_trace_step *step, td_str name)
{
    td_dig *dig = step->trace->dig;
    const td_entry *interned = td_table_entry(&dig->arena, &dig->names, name);
    return (td_artifact){
        .name = interned ? interned->key.data : "",
        .integrity = step->record->integrity,
        .compile = step->compile ? step->compile->compile : NULL,
        .rank = step->record->rank,
        .content = step->record->payload,
        .size = step->record->payload_size,
        .source = step->trace->source,
        .line = step->line,
    };
}

static td_error *apply_damaged(const td_trace_step *step)
{
    const td_record *record = step->record;
    td_trace *trace = step->trace;
    if (record->state == TD_RECORD_TOO_LONG)
        td_warn(trace->dig, trace->source, step->line, "limit",
                "the line is longer than the limit of %zu MiB, and was skipped",
                TD_LINE_LIMIT >> 20);
    else if (record->state == TD_RECORD_TOO_DEEP)
        td_warn(trace->dig, trace->source, step->line, "limit",
                "the record is nested deeper than the limit of %d, and was skipped",
                TD_JSON_DEPTH_LIMIT);
    else if (record->ends_log && !record->has_payload && record->state == TD_RECORD_BROKEN)
        warn(step, "cut", "the log ends in the middle of a record");
    else if (record->state == TD_RECORD_BROKEN)
        warn(step, "garbled", "the record's JSON is broken");
    else if ((!trace->after_stray_line || record->has_payload) &&
             trace->strays->lines.count <= TD_WARNINGS_PER_FILE)
        TD_PUSH(&trace->dig->arena, trace->strays->lines, step->line);
    trace->strays->may_be_console |= record->is_console_text;
    trace->after_stray_line = record->state == TD_RECORD_STRAY;

    /* Indented console lines look like a payload whose tabs became spaces. */
    if (!record->has_payload ||
        (trace->strays->may_be_console && (record->payload.form & TD_SPACED)))
        return NULL;
    return td_add_payload(trace->dig, step->window, artifact_of(step, TD_LITERAL("garbled_record")),
                          "txt");
}

static void check_integrity(const td_trace_step *step)
{
    if (step->record->integrity != TD_MISMATCH)
        return;
    bool is_cut = step->record->ends_log;
    if (!is_cut && step->record->payload.span.size == 0) {
        td_warn(step->trace->dig, step->trace->source, step->line, "checksum",
                "the lines of %.*s have lost the tab that starts each; use the file, not a paste",
                TD_FMT(td_str_head(step->name, 100)));
        return;
    }
    td_warn(step->trace->dig, step->trace->source, step->line, is_cut ? "cut" : "checksum",
            is_cut ? "the log ends in the middle of %.*s, or that payload was edited"
                   : "%.*s does not match its MD5, so it was edited or damaged",
            TD_FMT(td_str_head(step->name, 100)));
}

static void add_envelope(const td_trace_step *step)
{
    td_dig *dig = step->trace->dig;
    td_artifact **joined = step->compile ? &step->compile->metadata : &step->process->metadata;
    if (!td_dig_wants(dig, TD_SKIP_ARTIFACTS))
        return;
    if (!*joined) {
        td_artifact first = artifact_of(step, TD_LITERAL("records"));
        first.content = (td_content){0};
        *joined = td_dig_add_artifact(dig, first, NULL, TD_LITERAL("records.jsonl"));
    }
    if (*joined)
        TD_PUSH(&dig->arena, (*joined)->pieces, (td_piece){{step->record->envelope, 0}, NULL});
}

static void add_event(const td_trace_step *step)
{
    td_dig *dig = step->trace->dig;
    const td_record *record = step->record;
    if (td_event_opens_compile(record->event))
        td_event_is_first(dig, record->event);
    td_dig_add_events(dig, step->trace->source,
                      (td_piece){record->payload, step->process->process});
    if (dig->timeline && record->integrity != TD_VERIFIED &&
        dig->timeline->integrity != TD_MISMATCH)
        dig->timeline->integrity = record->integrity;
}

/* The payload is JSON, to which its tabs and CRs are white space. */
static td_error *add_lookup(const td_trace_step *step)
{
    td_lookup lookup = {
        .compile = step->compile ? step->compile->compile : NULL,
        .rank = step->record->rank,
        .pid = step->record->pid,
        .source = step->trace->source,
    };
    if (!td_cache_record_name(step->name, &lookup))
        return NULL;
    td_str json;
    TD_TRY(td_window_whole(step->window, td_span_part(step->record->payload.span, 0, TD_TEXT_LIMIT),
                           &json));
    td_add_cache_record(step->trace->dig, lookup, json);
    return NULL;
}

/* Without events, only the order tells: a compile's backward graph follows its forward code. */
static bool is_backward(const td_trace_step *step, td_kind kind)
{
    if (td_str_is(step->name, "aot_backward_graph"))
        return true;
    if (step->process->process->has_events)
        return td_phases_in_backward(&step->process->phases);
    return step->compile->has_backward_graph && step->compile->has_forward_code &&
           kind != TD_KIND_GUARDS && kind != TD_KIND_OTHER;
}

static void note_progress(const td_trace_step *step, td_artifact *artifact)
{
    td_trace_compile *state = step->compile;
    td_kind kind = td_payload_kind(step->name);
    if (td_str_is_any(step->name, "dynamo_output_graph|aot_forward_graph")) {
        state->stage = "aotautograd";
        state->has_forward_code = false;
    }
    artifact->is_backward = is_backward(step, kind);
    if (td_str_is(step->name, "aot_backward_graph")) {
        state->has_backward_graph = step->trace->has_backward_graph = true;
    } else if (td_str_has_any(step->name, "post_grad|fx_graph_runnable|fx_graph_cache_hash")) {
        state->stage = "inductor";
        state->last_was_backward = artifact->is_backward;
    } else if (kind == TD_KIND_OUTPUT_CODE || kind == TD_KIND_AOTI_WRAPPER) {
        state->has_forward_code = true;
    } else if (kind == TD_KIND_GUARDS) {
        state->last_was_backward = false;
    }
    if (state->compile->status == TD_COMPILE_INCOMPLETE)
        state->compile->phase = state->stage;
}

static td_error *read_findings(const td_trace_step *step)
{
    td_dig *dig = step->trace->dig;
    td_trace_compile *state = step->compile;
    td_compile *compile = state ? state->compile : NULL;
    if (state && td_str_is(step->name, "dynamo_error"))
        state->traceback = step->record->payload;
    bool is_first_runnable =
        td_str_is(step->name, "fx_graph_runnable") && !step->trace->has_runnable;
    if (!is_first_runnable && !td_str_is_any(step->name, "dynamo_graph_break_reason|"
                                                         "recompile_reasons|torch_version"))
        return NULL;

    TD_AUTO(td_buf) buffer = {0};
    td_content head = step->record->payload;
    head.span = td_span_part(head.span, 0, TD_MIB(4));
    TD_TRY(td_content_load(step->window, head, &buffer));
    td_str text = td_buf_str(&buffer);
    if (is_first_runnable) {
        step->trace->has_runnable = true;
        td_read_versions(dig, text);
    } else if (td_str_is(step->name, "torch_version")) {
        td_dig_set_version(dig, "torch", td_skim_unquoted(td_skim_member(text, "pytorch_version")));
    } else if (td_str_is(step->name, "recompile_reasons")) {
        td_add_recompile_reasons(dig, compile, text);
    } else {
        td_add_graph_break(dig, compile, text);
        if (state)
            state->has_breaks = true;
    }
    return NULL;
}

static td_error *apply_payload(const td_trace_step *step)
{
    td_artifact artifact = artifact_of(step, step->name);
    if (step->compile)
        note_progress(step, &artifact);
    TD_TRY(read_findings(step));
    TD_TRY(add_lookup(step));
    return td_add_payload(step->trace->dig, step->window, artifact, step->extension);
}

static td_error *apply_metadata(const td_trace_step *step)
{
    td_trace_compile *state = step->compile;
    const td_record *record = step->record;
    if (!state)
        return NULL;
    if (td_str_is(record->kind, "dynamo_start")) {
        state->compile->status = TD_COMPILE_INCOMPLETE;
        state->compile->phase = state->stage;
        return td_trace_read_stack(step, record->metadata);
    }
    if (td_str_is_any(record->kind, "compilation_metrics|bwd_compilation_metrics"))
        return td_trace_read_metrics(step);
    if (!state->compile->where && record->stack.size)
        return td_trace_read_stack(step, record->stack);
    return NULL;
}

/* Whether another copy of the log has supplied this record already. */
static bool is_repeat(const td_trace_step *step)
{
    td_trace_compile *state = step->compile;
    if (state) {
        bool repeat = ++state->records <= state->compile->records;
        state->compile->records += !repeat;
        return repeat;
    }
    td_dig *dig = step->trace->dig;
    const uint64_t identity[] = {step->record->pid, step->record->time, step->line,
                                 (uint64_t)step->record->rank};
    td_entry *seen = td_table_entry(&dig->arena, &dig->identities,
                                    (td_str){(const char *)identity, sizeof identity});
    return seen && seen->number++ > 0;
}

/* Generic kinds of record carry their real name in their metadata. */
static td_error *read_name(td_trace_step *step, td_arena *scratch)
{
    step->name = step->record->kind;
    step->extension = "txt";
    if (!step->record->has_payload || !td_str_is_any(step->name, "artifact|graph_dump|dump_file"))
        return NULL;
    td_str json;
    TD_TRY(td_window_whole(step->window, step->record->metadata, &json));
    const char *name = td_json_unquote(scratch, td_skim_member(json, "name"));
    if (td_str_is(step->name, "dump_file"))
        step->extension = "py";
    else if (td_str_is(td_skim_member(json, "encoding"), "\"json\""))
        step->extension = "json";
    if (name && *name)
        step->name = td_str_of(name);
    return NULL;
}

static td_error *apply_new(const td_trace_step *step)
{
    const td_record *record = step->record;
    if (record->event.phase) {
        add_event(step);
        return NULL;
    }
    TD_TRY(apply_metadata(step));
    if (record->has_payload)
        return apply_payload(step);
    add_envelope(step);
    return NULL;
}

td_error *td_trace_apply(td_trace *trace, td_window *window, const td_record *record)
{
    td_trace_step step = {trace, window, record, .line = trace->lines + record->line + 1};
    if (record->state == TD_RECORD_BLANK && !record->has_payload)
        return NULL;
    if (record->state != TD_RECORD_OK)
        return apply_damaged(&step);
    trace->after_stray_line = false;

    TD_AUTO(td_arena) scratch = {0};
    TD_TRY(read_name(&step, &scratch));
    TD_TRY(td_trace_locate(&step));
    check_integrity(&step);
    if (td_str_is(record->kind, "str"))
        TD_TRY(td_trace_read_file_name(&step));
    bool is_new = !is_repeat(&step);
    if (step.compile)
        step.compile->compile->last_time = TD_MAX(step.compile->compile->last_time, record->time);
    if (record->event.phase) {
        step.process->process->has_events = true;
        step.process->phases.is_copy = !is_new;
        td_phases_apply(trace->dig, &step.process->phases, record->event,
                        step.compile ? step.compile->compile : NULL);
    }
    if (is_new)
        TD_TRY(apply_new(&step));
    if (step.compile && td_str_is(record->kind, "compilation_metrics"))
        step.compile->has_ended = true;
    return NULL;
}
