#include "base/wrap.h"

#include "base/text.h"

/* Whether `text` ends with the count of an item in a list, as in "1 log, 24". */
static bool ends_with_count(td_str text)
{
    size_t start = text.size;
    while (start && td_is_digit(text.data[start - 1]))
        start--;
    return start < text.size && td_str_ends(td_str_head(text, start), ", ");
}

/* The last space in `line`. If possible it is not in a `quoted command`, nor after a count. */
static size_t last_space(td_str line)
{
    size_t found = TD_NOT_FOUND;
    bool is_quoted = false;
    for (size_t i = 0; i < line.size; i++) {
        is_quoted ^= line.data[i] == '`';
        if (line.data[i] == ' ' && !is_quoted && !ends_with_count(td_str_head(line, i)))
            found = i;
    }
    return found == TD_NOT_FOUND || found == 0 ? td_str_rfind(line, " ") : found;
}

/* How much of `text` goes on a line that holds `room` bytes of it. "old -> new" is best broken at
 * its arrow. */
static size_t first_piece(td_str text, size_t room)
{
    if (text.size <= room)
        return text.size;
    size_t end = td_str_rfind(td_str_head(text, room + strlen(" -> ")), " -> ");
    if (end == 0 || end == TD_NOT_FOUND)
        end = last_space(td_str_head(text, room + 1));
    return end == TD_NOT_FOUND ? td_str_before(text, " ").size : end;
}

void td_print_wrapped(td_out *out, td_style style, size_t column, size_t indent, td_str text)
{
    text = td_str_trim_end(text);
    for (;; column = indent) {
        size_t columns = TD_LINE_WIDTH - TD_MIN(column, (size_t)TD_LINE_WIDTH);
        size_t room = td_utf8_head(text, columns).size, size = first_piece(text, room);
        if (size > room && column > indent)
            size = 0;
        td_print_styled(out, style, "%.*s", TD_FMT(td_str_trim_end(td_str_head(text, size))));
        text = td_str_trim(td_str_skip(text, size));
        if (text.size == 0)
            break;
        td_print(out, "\n%*s", (int)indent, "");
    }
    td_print(out, "\n");
}
