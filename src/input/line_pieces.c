#include "input/line_pieces.h"

#include "input/span.h"

static td_error *gather(void *context, td_str bytes)
{
    td_line_pieces *pieces = context;
    td_buf *pending = &pieces->pending;
    td_buf_add(pending, bytes);
    TD_TRY(td_checkpoint());
    if (pending->size < TD_KIB(64) || bytes.size == 0)
        return NULL;
    /* In a binary file, a NUL ends a word as well as a line's end does. */
    const char *end = memrchr(bytes.data, '\n', bytes.size);
    if (!end && pending->size >= TD_MIB(1))
        end = memrchr(bytes.data, '\0', bytes.size);
    if (!end && pending->size < TD_LINE_LIMIT)
        return NULL;
    size_t left = end ? bytes.size - (size_t)(end + 1 - bytes.data) : 0;
    TD_TRY(pieces->take(pieces->context, (td_str){pending->data, pending->size - left}));
    memmove(pending->data, pending->data + pending->size - left, left);
    pending->size = left;
    return NULL;
}

td_sink td_line_pieces_sink(td_line_pieces *pieces) { return (td_sink){gather, pieces}; }

td_error *td_line_pieces_finish(td_line_pieces *pieces)
{
    size_t size = pieces->pending.size;
    pieces->pending.size = 0;
    return size ? pieces->take(pieces->context, (td_str){pieces->pending.data, size}) : NULL;
}
