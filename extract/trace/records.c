#include "extract/trace/records.h"

#include "base/json.h"
#include "base/json_skim.h"
#include "base/scan.h"

/* Read with the chunk, so that its last record is usually in the window too. */
#define OVERHANG TD_KIB(4)

typedef struct {
    td_chunk *chunk;
    td_span log;
    uint64_t end; /* Of the chunk. */
    uint64_t at;  /* Always the start of a line. */
    unsigned skip;
} reader;

void td_chunk_cleanup(td_chunk *chunk)
{
    td_window_cleanup(&chunk->window);
    td_arena_cleanup(&chunk->arena);
    td_arena_cleanup(&chunk->room);
}

/* Moves past the next LF, however far away it is, but not past `limit`. */
static td_error *skip_line(reader *r, uint64_t limit)
{
    for (td_str bytes; r->at < limit;) {
        TD_TRY(td_window_read(&r->chunk->window, r->log, r->at, 1, &bytes));
        const char *newline = memchr(bytes.data, '\n', bytes.size);
        r->at += newline ? (size_t)(newline + 1 - bytes.data) : bytes.size;
        if (newline) {
            r->chunk->lines += r->at <= r->end;
            break;
        }
    }
    return NULL;
}

/* Counts the line ends of a block in which a tab follows each. False for any other block. */
static inline bool count_inner_lines(const char *block, size_t *lines)
{
    td_lanes counts = {0}, last_ends = {0};
#pragma GCC unroll 4
    for (size_t at = 0; at < TD_SCAN_WIDTH; at += TD_SCAN_STEP) {
        td_lanes ends = td_lanes_at(block + at) == '\n';
        counts -= ends;
        last_ends |= ends & (td_lanes_at(block + at + 1) != '\t');
    }
    if (td_lanes_bits(last_ends))
        return false;
    *lines += td_lanes_sum(counts);
    return true;
}

/* Moves past whole lines that start with a tab, as far as the window reaches. */
static void skip_tabbed_lines(reader *r, td_str bytes)
{
    if (r->at < r->end)
        bytes = td_str_head(bytes, (size_t)(r->end - r->at));
    size_t lines = 0, at = 0, passed;
    while (at + TD_SCAN_WIDTH < bytes.size && count_inner_lines(bytes.data + at, &lines))
        at += TD_SCAN_WIDTH;
    if (at + TD_SCAN_WIDTH < bytes.size) {
        uint64_t ends = td_scan(bytes.data + at, '\n');
        size_t last = td_scan_first(ends & ~td_scan(bytes.data + at + 1, '\t'));
        lines += td_scan_count(ends << (TD_SCAN_WIDTH - 1 - last));
        passed = at + last + 1;
    } else {
        passed = td_str_rfind(td_str_head(bytes, at), "\n") + 1;
    }
    if (r->at < r->end)
        r->chunk->lines += lines;
    r->at += passed;
}

/* Moves to the next line that is neither part of a payload nor empty, or to `limit`. */
static td_error *skip_payload(reader *r, uint64_t limit)
{
    for (td_str bytes; r->at < limit;) {
        TD_TRY(td_window_read(&r->chunk->window, r->log, r->at, 4, &bytes));
        uint64_t before = r->at;
        if (bytes.data[0] == '\t')
            skip_tabbed_lines(r, bytes);
        else if (bytes.data[0] == 'V' ||
                 !td_starts_with_one_of(bytes, TD_WORDS("\n", "\r\n", "\r\r\n", "    ")))
            break;
        if (r->at == before)
            TD_TRY(skip_line(r, limit));
    }
    return NULL;
}

/* A log that was pasted may have spaces where its tabs were. */
static td_error *guess_indent(reader *r, td_content *payload)
{
    td_str start;
    TD_TRY(td_window_read(&r->chunk->window, r->log, r->at, 8, &start));
    if (td_str_starts(start, "    "))
        payload->form |= TD_SPACED | (td_str_starts(start, "        ") ? TD_WIDE : 0);
    return NULL;
}

static td_error *check_payload(reader *r, td_record *record)
{
    td_str md5 = td_str_of(record->md5.hex);
    bool matches;
    TD_TRY(td_content_verify(&r->chunk->window, &record->payload, md5, &record->payload_size,
                             &matches));
    record->integrity = matches ? TD_VERIFIED : md5.size ? TD_MISMATCH : TD_UNCHECKED;
    return NULL;
}

static bool needs_check(const reader *r, const td_record *record)
{
    const td_record_type *type = record->type;
    if (!(r->skip & TD_SKIP_CHECKSUMS) || record->ends_log)
        return true;
    if (type->topic == TD_TELLS_LOOKUP)
        return !(r->skip & TD_SKIP_COMPONENTS);
    if (type->role == TD_ROLE_WRAPPER || type->role == TD_ROLE_AOTI_WRAPPER)
        return !(r->skip & TD_SKIP_ARTIFACTS); /* Its kernels are cut out. */
    return type->topic != TD_TELLS_NOTHING && type->topic != TD_TELLS_EVENT;
}

/* Generic kinds of record carry their real name in their metadata. */
static void read_name(td_arena *arena, const td_envelope *envelope, td_record *record)
{
    td_str name = envelope->kind;
    const td_record_type *type = td_record_type_of(name);
    record->extension = "txt";
    if (type->topic == TD_TELLS_NAMED_TEXT || type->topic == TD_TELLS_NAMED_CODE) {
        if (type->topic == TD_TELLS_NAMED_CODE)
            record->extension = "py";
        else if (td_str_is(td_skim_member(envelope->metadata, "encoding"), "\"json\""))
            record->extension = "json";
        const char *inner = td_json_unquote(arena, td_skim_member(envelope->metadata, "name"));
        name = inner && *inner ? td_str_of(inner) : name;
        type = td_record_type_of(name);
    }
    record->type = type;
    record->name = type->name.size ? type->name : td_str_copy(arena, name);
}

static td_error *read_event(reader *r, td_record *record)
{
    if (record->payload.span.size > TD_TEXT_LIMIT)
        return NULL;
    td_str json; /* Tabs and CRs are white space to JSON, so the payload needs no decoding. */
    TD_TRY(td_window_read(&r->chunk->window, r->log, record->payload.span.offset - r->log.offset,
                          (size_t)record->payload.span.size, &json));
    json = td_str_head(json, (size_t)record->payload.span.size);
    if (record->integrity == TD_MISMATCH) {
        TD_AUTO(td_json) *parsed = td_json_parse(json);
        if (!parsed)
            return NULL;
    }
    record->event = td_event_skim(json);
    record->event.name = td_str_copy(&r->chunk->arena, record->event.name);
    return NULL;
}

static td_span span_in_line(const reader *r, td_str line, td_str part)
{
    return td_span_part(r->log, part.size ? r->at + (size_t)(part.data - line.data) : 0, part.size);
}

static bool is_part_of_header(td_str line)
{
    td_str rest = line;
    return (td_str_eat_form(&rest, "V9999 ") && !td_str_has(rest, "]")) ||
           td_str_has(line, "\"frame_compile_id\": ");
}

static void read_header(reader *r, td_str line, td_record *record)
{
    td_log_prefix prefix;
    td_envelope envelope = {.rank = -1, .autograd_id = -1, .frame_id = -1, .frame_compile_id = -1};
    td_str json = td_str_trim_end(line);
    td_str_eat(&json, "\xEF\xBB\xBF"); /* Logs get joined with `cat`. */
    if (line.size == TD_LINE_LIMIT) {
        record->state = TD_RECORD_TOO_LONG;
    } else if (json.size == 0) {
        record->state = TD_RECORD_BLANK;
    } else if (!td_trace_header_eat(&json, &prefix)) {
        record->state = is_part_of_header(json) ? TD_RECORD_BROKEN : TD_RECORD_STRAY;
        record->is_console_text =
            td_has_one_of(line, TD_WORDS("Traceback (most", "torch/_", "torch._"));
    } else {
        td_envelope_state state = td_envelope_parse(json, &envelope);
        record->state = state == TD_ENVELOPE_OK       ? TD_RECORD_OK
                        : state == TD_ENVELOPE_BROKEN ? TD_RECORD_BROKEN
                                                      : TD_RECORD_TOO_DEEP;
        record->pid = prefix.pid;
        record->time = prefix.time;
        record->envelope = span_in_line(r, line, json);
    }
    record->rank = envelope.rank;
    record->autograd_id = envelope.autograd_id;
    record->frame_id = envelope.frame_id;
    record->frame_compile_id = envelope.frame_compile_id;
    record->attempt = envelope.attempt;
    read_name(&r->chunk->arena, &envelope, record);
    record->metadata = span_in_line(r, line, envelope.metadata);
    record->stack = span_in_line(r, line, envelope.stack);
    record->payload.form = TD_TABBED | (td_str_ends(line, "\r\n") ? TD_CRLF : 0);
    if (envelope.md5.size)
        memcpy(record->md5.hex, envelope.md5.data,
               TD_MIN(envelope.md5.size, sizeof record->md5.hex - 1));
}

static td_error *read_record(reader *r, td_record *record)
{
    td_str line;
    TD_TRY(td_window_line(&r->chunk->window, r->log, r->at, &line));
    read_header(r, line, record);
    bool has_md5 = record->md5.hex[0];
    r->at += line.size - 1;
    TD_TRY(skip_line(r, r->log.size));

    uint64_t start = r->at;
    TD_TRY(guess_indent(r, &record->payload));
    TD_TRY(skip_payload(r, r->log.size));
    record->payload.span = td_span_part(r->log, start, r->at - start);
    record->ends_log = r->at == r->log.size;
    if (has_md5 ? needs_check(r, record) : r->at > start)
        TD_TRY(check_payload(r, record));
    record->has_payload = has_md5 || record->payload_size;
    if (record->state == TD_RECORD_OK && record->type->topic == TD_TELLS_EVENT)
        TD_TRY(read_event(r, record));
    return NULL;
}

td_error *td_chunk_read(td_chunk *chunk, td_span log, uint64_t start, unsigned skip)
{
    td_arena_cleanup(&chunk->arena);
    chunk->records.count = 0;
    chunk->lines = 0;
    reader r = {chunk, log, TD_MIN(start + TD_CHUNK_SIZE, log.size), start, skip};

    /* The byte before the chunk tells whether a line starts with it. */
    td_str bytes;
    TD_TRY(
        td_window_read(&chunk->window, log, start - (start > 0), TD_CHUNK_SIZE + OVERHANG, &bytes));
    if (start > 0 && bytes.data[0] != '\n')
        TD_TRY(skip_line(&r, r.end));
    TD_TRY(skip_payload(&r, r.end));
    for (size_t i = 0; r.at < r.end; i++) {
        TD_PUSH(&chunk->room, chunk->records, (td_record){.line = chunk->lines});
        if (i == chunk->records.count)
            return td_error_no_memory();
        TD_TRY(read_record(&r, &chunk->records.items[i]));
    }
    return NULL;
}

const char *td_record_compile_id(td_arena *arena, const td_record *record)
{
    if (record->frame_id < 0)
        return record->autograd_id < 0 ? NULL : td_format(arena, "!%d", record->autograd_id);
    const char *outer =
        record->autograd_id < 0 ? "" : td_format(arena, "!%d/", record->autograd_id);
    return td_format(arena, "%s%d/%d", outer, record->frame_id,
                     TD_MAX(record->frame_compile_id, 0));
}
