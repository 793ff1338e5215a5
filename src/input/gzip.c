#include "input/gzip.h"

enum { GZIP_ONLY = MAX_WBITS + 16 };

static bool refill(td_gzip_stream *self)
{
    z_stream *state = &self->state;
    do {
        if (state->avail_in == 0) {
            td_str bytes = td_stream_read(self->packed);
            if (bytes.size == 0)
                return false;
            state->next_in = (const Bytef *)bytes.data;
            state->avail_in = (uInt)bytes.size;
        }
        /* Tape-sized writers pad with zeros after a member. */
        for (; self->between_members && state->avail_in && *state->next_in == 0; state->avail_in--)
            state->next_in++;
    } while (state->avail_in == 0);
    return true;
}

static td_error *pull_gzip(td_stream *stream, td_str *out)
{
    td_gzip_stream *self = (td_gzip_stream *)stream;
    z_stream *state = &self->state;
    state->next_out = (Bytef *)self->buffer;
    state->avail_out = sizeof self->buffer;
    while (state->avail_out == sizeof self->buffer) {
        if (!refill(self) && self->between_members)
            return NULL;
        int result = inflate(state, Z_NO_FLUSH);
        *out = (td_str){self->buffer, sizeof self->buffer - state->avail_out};
        self->between_members = result == Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(state);
        else if (result == Z_BUF_ERROR)
            return td_error_new(TD_ERR_TRUNCATED, "the gzip data is cut short");
        else if (result == Z_DATA_ERROR)
            return td_error_new(TD_ERR_MALFORMED, "the gzip data is damaged (%s)", state->msg);
        else if (result != Z_OK)
            return td_error_no_memory();
    }
    return NULL;
}

td_stream *td_gzip_stream_open(td_gzip_stream *self, td_stream *packed)
{
    self->stream = (td_stream){.pull = pull_gzip};
    self->packed = packed;
    if (inflateInit2(&self->state, GZIP_ONLY) != Z_OK)
        td_memory_set_failed(true);
    return &self->stream;
}

void td_gzip_stream_cleanup(td_gzip_stream *self)
{
    inflateEnd(&self->state);
    td_stream_cleanup(&self->stream);
}
