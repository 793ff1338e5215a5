/* Bytes that can be read only once, from the start: pipes, decompressors and archive members. */
#ifndef TD_INPUT_STREAM_H
#define TD_INPUT_STREAM_H

#include "input/span.h"

typedef struct td_stream td_stream;

/* A kind of stream embeds this first and sets `pull`. */
struct td_stream {
    /* The next bytes, valid until the next call; empty at the end. */
    td_error *(*pull)(td_stream *self, td_str *out);

    td_buf peeked;
    bool ended;
    /* What ended the stream early. Readers see only an end, and so keep all that came before it. */
    td_error *error;
};

void td_stream_cleanup(td_stream *stream);

/* The first `wanted` bytes or more, unless the stream ends first. They stay unread. */
td_str td_stream_peek(td_stream *stream, size_t wanted);

/* The next bytes, valid until the next call; empty at the end. */
td_str td_stream_read(td_stream *stream);

/* What ended the stream early, which is then the caller's; or NULL. */
td_error *td_stream_take_error(td_stream *stream);

/* Copies what is left into the spool. */
td_error *td_stream_spool(td_stream *stream, td_file *spool, td_span *out);

typedef struct {
    td_stream stream;
    int fd;
    const char *name;
    char buffer[TD_KIB(64)];
} td_fd_stream;

typedef struct {
    td_stream stream;
    td_window window;
    td_span span;
    uint64_t at;
} td_span_stream;

td_stream *td_fd_stream_open(td_fd_stream *self, int fd, const char *name);
td_stream *td_span_stream_open(td_span_stream *self, td_span span);

static inline void td_fd_stream_cleanup(td_fd_stream *self) { td_stream_cleanup(&self->stream); }
void td_span_stream_cleanup(td_span_stream *self);

#endif
