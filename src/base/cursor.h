/* Reads untrusted binary data. One function checks bounds, and a failure moves nothing. */
#ifndef TD_BASE_CURSOR_H
#define TD_BASE_CURSOR_H

#include "base/buf.h"

typedef struct {
    td_str bytes;
    size_t offset;
} td_cursor;

static inline size_t td_cursor_left(const td_cursor *cursor)
{
    return cursor->bytes.size - cursor->offset;
}

/* Fails with TD_ERR_TRUNCATED, and the offset, if fewer than `count` bytes remain. */
td_error *td_cursor_take(td_cursor *cursor, uint64_t count, td_str *out);

/* Unsigned integers of 1 to 8 bytes, little- and big-endian. */
td_error *td_cursor_le(td_cursor *cursor, size_t width, uint64_t *out);
td_error *td_cursor_be(td_cursor *cursor, size_t width, uint64_t *out);

/* The same at a fixed place in a header whose size is checked already; 0 past the end. */
uint64_t td_le_at(td_str bytes, size_t offset, size_t width);
uint64_t td_be_at(td_str bytes, size_t offset, size_t width);

#endif
