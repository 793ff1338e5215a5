/* A trace that went through a launcher or a CI log has that one's prefix on every line. */
#include "decode/log_line.h"
#include "extract/trace/state.h"
#include "input/unicode.h"

typedef struct {
    td_sink spool;
    td_buf scratch, prefix, pending;
} cleaner;

static void cleaner_cleanup(cleaner *c)
{
    td_buf_cleanup(&c->scratch);
    td_buf_cleanup(&c->prefix);
    td_buf_cleanup(&c->pending);
}

bool td_trace_find_first(td_str head, bool *is_plain)
{
    TD_AUTO(td_buf) scratch = {0};
    for (td_str raw, before; td_str_next_line(&head, &raw);) {
        td_str line = td_log_line_clean(raw, &scratch);
        if (td_trace_header_find(&line, &before)) {
            *is_plain = line.data == raw.data;
            return true;
        }
    }
    return false;
}

static td_error *flush(cleaner *c)
{
    td_str bytes = td_buf_str(&c->pending);
    c->pending.size = 0;
    return c->spool.write(c->spool.context, bytes);
}

/* The lines of other programs become empty ones, so that line numbers still hold. */
static td_error *take_line(void *context, td_str raw)
{
    cleaner *c = context;
    td_str before, line = td_log_line_clean(raw, &c->scratch), payload = line;
    if (td_launcher_prefix_eat(&payload, td_buf_str(&c->prefix)) &&
        td_str_starts_any(payload, "\t|    ")) {
        td_buf_add(&c->pending, payload);
    } else if (td_trace_header_find(&line, &before)) {
        c->prefix.size = 0;
        td_buf_add(&c->prefix, before);
        td_buf_add(&c->pending, line);
    }
    td_buf_putc(&c->pending, '\n');
    return c->pending.size > TD_KIB(64) ? flush(c) : td_checkpoint();
}

td_error *td_trace_text(td_dig *dig, td_window *window, const td_source *source, td_span *out)
{
    TD_TRY(td_unicode_text(window, source->span, &dig->spool, out));
    bool is_plain = true, found = false;
    for (size_t size = TD_KIB(16); !found && size <= TD_PROBE_LIMIT; size *= 16) {
        td_str head;
        TD_TRY(td_window_whole(window, td_span_part(*out, 0, size), &head));
        found = td_trace_find_first(head, &is_plain);
    }
    if (is_plain)
        return NULL;
    uint64_t start = dig->spool.size;
    TD_AUTO(cleaner) c = {.spool = td_spool_sink(&dig->spool)};
    TD_TRY(td_content_lines(window, (td_content){*out, 0}, (td_sink){take_line, &c}));
    TD_TRY(flush(&c));
    *out = td_spool_since(&dig->spool, start);
    return NULL;
}
