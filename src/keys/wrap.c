#include "keys/wrap.h"

enum { WIDTH = 80 };

/* How much of `text` goes on a line with `room` left. "old -> new" is best broken at its arrow. */
static size_t first_piece(td_str text, size_t room)
{
    if (text.size <= room)
        return text.size;
    size_t end = td_str_rfind(td_str_head(text, room + strlen(" -> ")), " -> ");
    if (end == 0 || end == TD_NOT_FOUND)
        end = td_str_rfind(td_str_head(text, room + 1), " ");
    return end == TD_NOT_FOUND ? td_str_before(text, " ").size : end;
}

void td_print_wrapped(td_out *out, td_style style, size_t column, size_t indent, td_str text)
{
    text = td_str_trim(text);
    for (;; column = indent) {
        size_t room = WIDTH - TD_MIN(column, (size_t)WIDTH), size = first_piece(text, room);
        if (size > room && column > indent)
            size = 0;
        td_print_styled(out, style, "%.*s", TD_FMT(td_str_head(text, size)));
        text = td_str_trim(td_str_skip(text, size));
        if (text.size == 0)
            break;
        td_print(out, "\n%*s", (int)indent, "");
    }
    td_print(out, "\n");
}
