/*
 * Where bytes are. Whatever came from a pipe, an archive or a decoder is first put into the spool,
 * so that everything above this layer can read any input at any offset, as often as it likes.
 */
#ifndef TD_INPUT_SPAN_H
#define TD_INPUT_SPAN_H

#include "base/buf.h"

#define TD_LINE_LIMIT TD_MIB(64)
#define TD_SPOOL_MEMORY TD_MIB(8)

/* A file on disk or, without a path, a spool: a few megabytes of memory and then an unnamed
 * temporary file. Zero is an empty spool. */
typedef struct {
    const char *path;
    char *memory;
    uint64_t size;
    bool overflowed;
    int overflow_fd;
} td_file;

typedef struct {
    const td_file *file;
    uint64_t offset, size;
} td_span;

static inline td_span td_span_part(td_span span, uint64_t from, uint64_t size)
{
    from = TD_MIN(from, span.size);
    return (td_span){span.file, span.offset + from, TD_MIN(size, span.size - from)};
}

/* Whether `text` is `whole` or the end of it, as after a byte order mark, and not a copy. */
static inline bool td_span_is_end_of(td_span text, td_span whole)
{
    return text.file == whole.file && text.offset + text.size == whole.offset + whole.size;
}

void td_spool_close(td_file *spool);

/* Appends. One thread may do so while others read what was there before. */
td_sink td_spool_sink(td_file *spool);
td_error *td_spool_add(td_file *spool, td_str bytes, td_span *out);

/* What was appended since the spool's size was `start`. */
static inline td_span td_spool_since(const td_file *spool, uint64_t start)
{
    return (td_span){spool, start, spool->size - start};
}

/* One thread's buffered view of spans. Zero is an empty window. */
typedef struct {
    td_span held;
    char *memory;
    char *data; /* In `memory`, with `capacity` bytes of room. */
    size_t capacity;
    const td_file *open_file;
    int fd;
} td_window;

void td_window_cleanup(td_window *window);

/* The same, for a window that is the worker of a task. */
static inline void td_window_release(void *window) { td_window_cleanup(window); }

/* For td_window_read(), when the window does not hold what is wanted. */
td_error *td_window_fetch(td_window *window, td_span span, uint64_t at, size_t wanted);

/* Bytes of `span` from `at`: `wanted` or more, unless the span ends first. They are valid until
 * the window is next used. */
static inline td_error *td_window_read(td_window *window, td_span span, uint64_t at, size_t wanted,
                                       td_str *out)
{
    td_span needed = td_span_part(span, at, TD_MAX(wanted, 1));
    *out = TD_LITERAL("");
    if (needed.size == 0)
        return NULL;
    const td_span *held = &window->held;
    if (!window->data || held->file != span.file || needed.offset < held->offset ||
        needed.offset + needed.size > held->offset + held->size)
        TD_TRY(td_window_fetch(window, span, at, TD_MAX(wanted, 1)));
    uint64_t end = TD_MIN(held->offset + held->size, span.offset + span.size);
    *out = (td_str){window->data + (needed.offset - held->offset), (size_t)(end - needed.offset)};
    return NULL;
}

/* All of a span that the caller knows to be of a reasonable size. */
static inline td_error *td_window_whole(td_window *window, td_span span, td_str *out)
{
    return td_window_read(window, span, 0, (size_t)span.size, out);
}

/* The line at `at` with its LF, or its first TD_LINE_LIMIT bytes; empty at the end. */
td_error *td_window_line(td_window *window, td_span span, uint64_t at, td_str *out);

#endif
