#include "input/stream.h"

#include <errno.h>
#include <unistd.h>

void td_stream_cleanup(td_stream *stream)
{
    td_buf_cleanup(&stream->peeked);
    td_error_free(stream->error);
    stream->error = NULL;
}

static td_str pull(td_stream *stream)
{
    td_str bytes = TD_LITERAL("");
    if (!stream->ended)
        stream->error = td_checkpoint();
    if (!stream->ended && !stream->error)
        stream->error = stream->pull(stream, &bytes);
    stream->ended = stream->error || bytes.size == 0;
    return bytes;
}

td_str td_stream_peek(td_stream *stream, size_t wanted)
{
    while (stream->peeked.size < wanted && !stream->ended)
        td_buf_add(&stream->peeked, pull(stream));
    return td_buf_str(&stream->peeked);
}

td_str td_stream_read(td_stream *stream)
{
    td_str peeked = td_buf_str(&stream->peeked);
    stream->peeked.size = 0;
    return peeked.size ? peeked : pull(stream);
}

td_error *td_stream_spool(td_stream *stream, td_file *spool, td_span *out)
{
    uint64_t start = spool->size;
    td_sink sink = td_spool_sink(spool);
    for (td_str bytes; (bytes = td_stream_read(stream)).size;)
        TD_TRY(sink.write(sink.context, bytes));
    *out = td_spool_since(spool, start);
    return NULL;
}

static td_error *pull_fd(td_stream *stream, td_str *out)
{
    td_fd_stream *self = (td_fd_stream *)stream;
    for (;;) {
        ssize_t got = read(self->fd, self->buffer, sizeof self->buffer);
        if (got >= 0) {
            *out = (td_str){self->buffer, (size_t)got};
            return NULL;
        }
        if (errno != EINTR)
            return td_error_system(errno, "reading %s", self->name);
        TD_TRY(td_checkpoint());
    }
}

td_stream *td_fd_stream_open(td_fd_stream *self, int fd, const char *name)
{
    self->stream = (td_stream){.pull = pull_fd};
    self->fd = fd;
    self->name = name;
    return &self->stream;
}

static td_error *pull_span(td_stream *stream, td_str *out)
{
    td_span_stream *self = (td_span_stream *)stream;
    TD_TRY(td_window_read(&self->window, self->span, self->at, 1, out));
    self->at += out->size;
    return NULL;
}

td_stream *td_span_stream_open(td_span_stream *self, td_span span)
{
    *self = (td_span_stream){.stream.pull = pull_span, .span = span};
    return &self->stream;
}

void td_span_stream_cleanup(td_span_stream *self)
{
    td_stream_cleanup(&self->stream);
    td_window_cleanup(&self->window);
}

td_error *td_stream_take_error(td_stream *stream)
{
    td_error *error = stream->error;
    stream->error = NULL;
    return error;
}
