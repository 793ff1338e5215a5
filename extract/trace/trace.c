/* TORCH_TRACE logs. Threads read chunks of all the logs, and take turns to apply them in order. */
#include "extract/extractor.h"
#include "extract/trace/state.h"

/* Up to here, checking every payload takes too little time to be worth leaving out. */
#define ALWAYS_CHECKED TD_MIB(32)

typedef struct {
    td_strays *strays;
    td_span text;
    uint64_t start;
} chunk_place;

typedef struct {
    td_dig *dig;
    td_arena arena;
    td_window window;
    TD_VEC(chunk_place) chunks;
    td_trace trace; /* The log that is being applied. */
} scanner;

static void scanner_cleanup(scanner *s)
{
    td_arena_cleanup(&s->trace.arena);
    td_arena_cleanup(&s->arena);
    td_window_cleanup(&s->window);
}

static td_match probe(td_str path, td_str head)
{
    (void)path;
    bool is_plain;
    return td_str_has(head, "] {") && td_trace_find_first(head, &is_plain) ? TD_MATCH_CONTENT
                                                                           : TD_MATCH_NONE;
}

static td_error *read_chunk(void *context, void *chunk, size_t task)
{
    const scanner *s = context;
    const chunk_place *place = &s->chunks.items[task];
    unsigned skip = place->text.size <= ALWAYS_CHECKED ? 0 : s->dig->options.skip;
    return td_chunk_read(chunk, place->text, place->start, skip);
}

static td_error *apply_chunk(void *context, void *worker, size_t task)
{
    scanner *s = context;
    td_chunk *chunk = worker;
    const chunk_place *place = &s->chunks.items[task];
    if (place->start == 0) {
        td_input *input = td_add_input(s->dig, place->strays->source, TD_INPUT_TRACE, "trace");
        if (!input)
            return td_error_no_memory();
        td_keep_input(s->dig, input, TD_KIND_LOG);
        s->trace = (td_trace){s->dig, input, .strays = place->strays, .spare_window = &s->window,
                              .after_stray_line = true};
    }
    TD_EACH (record, chunk->records)
        TD_TRY(td_trace_apply(&s->trace, &chunk->window, record));
    s->trace.lines += chunk->lines;
    if (place->start + TD_CHUNK_SIZE >= place->text.size)
        td_trace_finish(&s->trace);
    return NULL;
}

static void release_chunk(void *chunk) { td_chunk_cleanup(chunk); }

static td_error *account_for(td_dig *dig, td_window *window, const td_strays *strays)
{
    bool is_console = false;
    if (strays->may_be_console)
        TD_TRY(td_console_scan_among_records(dig, window, strays->source, &is_console));
    TD_EACH (line, strays->lines)
        if (!is_console)
            td_warn(dig, strays->source, *line, "garbled", "this is not a trace record");
    return NULL;
}

static td_error *scan_all(td_dig *dig, const td_sources *sources)
{
    TD_AUTO(scanner) s = {.dig = dig};
    td_strays *strays = td_arena_alloc(&s.arena, sources->count, sizeof *strays);
    if (!strays)
        return td_error_no_memory();
    for (size_t i = 0; i < sources->count; i++) {
        const td_source *source = strays[i].source = sources->items[i];
        td_span text;
        TD_TRY(td_trace_text(dig, &s.window, source, &text, &strays[i].may_be_console));
        for (uint64_t start = 0; start < text.size; start += TD_CHUNK_SIZE)
            TD_PUSH(&s.arena, s.chunks, (chunk_place){&strays[i], text, start});
    }
    td_tasks tasks = {s.chunks.count, &s, sizeof(td_chunk), release_chunk, read_chunk, apply_chunk};
    TD_TRY(td_dig_run(dig, "Reading traces", tasks));
    for (size_t i = 0; i < sources->count; i++)
        TD_TRY(account_for(dig, &s.window, &strays[i]));
    return NULL;
}

const td_extractor td_trace_extractor = {.probe = probe, .reads_logs = true, .scan_all = scan_all};
