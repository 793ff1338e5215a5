#include "base/cursor.h"

#include <inttypes.h>

td_error *td_cursor_take(td_cursor *cursor, uint64_t count, td_str *out)
{
    size_t left = td_cursor_left(cursor);
    if (count > left)
        return td_error_new(TD_ERR_TRUNCATED, "offset %zu: need %" PRIu64 " bytes, %zu remain",
                            cursor->offset, count, left);
    *out = td_str_head(td_str_skip(cursor->bytes, cursor->offset), (size_t)count);
    cursor->offset += out->size;
    return NULL;
}

uint64_t td_le_at(td_str bytes, size_t offset, size_t width)
{
    td_str field = td_str_skip(bytes, offset);
    uint64_t value = 0;
    while (width--)
        value = value << 8 | (uint8_t)td_str_at(field, width);
    return value;
}

uint64_t td_be_at(td_str bytes, size_t offset, size_t width)
{
    td_str field = td_str_skip(bytes, offset);
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 | (uint8_t)td_str_at(field, i);
    return value;
}

td_error *td_cursor_le(td_cursor *cursor, size_t width, uint64_t *out)
{
    td_str field = {0};
    TD_TRY(td_cursor_take(cursor, width, &field));
    *out = td_le_at(field, 0, width);
    return NULL;
}

td_error *td_cursor_be(td_cursor *cursor, size_t width, uint64_t *out)
{
    td_str field = {0};
    TD_TRY(td_cursor_take(cursor, width, &field));
    *out = td_be_at(field, 0, width);
    return NULL;
}
