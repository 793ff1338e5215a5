#include "input/unicode.h"

#include <errno.h>
#include <iconv.h>

static const char utf8_mark[] = "\xEF\xBB\xBF";

static const char *utf16_encoding(td_str head)
{
    if (td_str_starts(head, "\xFF\xFE"))
        return "UTF-16LE";
    return td_str_starts(head, "\xFE\xFF") ? "UTF-16BE" : NULL;
}

/* Appends the UTF-8 of whole characters, and returns how many bytes of `from` those were. */
static size_t convert(const char *encoding, td_str from, td_buf *into)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        td_memory_set_failed(true); /* glibc says EINVAL also when it lacks the memory. */
        return 0;
    }
    char *next = (char *)from.data;
    for (size_t left = from.size; left > 0;) {
        char piece[TD_KIB(16)], *end = piece;
        size_t room = sizeof piece;
        int problem = iconv(converter, &next, &left, &end, &room) == (size_t)-1 ? errno : 0;
        td_buf_add(into, (td_str){piece, sizeof piece - room});
        if (problem == EINVAL)
            break;
        if (problem == EILSEQ) {
            td_buf_puts(into, "\xEF\xBF\xBD");
            next += 2;
            left -= 2;
        }
    }
    iconv_close(converter);
    return (size_t)(next - from.data);
}

td_str td_unicode_head(td_str head, td_buf *scratch)
{
    const char *encoding = utf16_encoding(head);
    if (encoding) {
        convert(encoding, head, scratch);
        head = td_buf_str(scratch);
    }
    td_str_eat(&head, utf8_mark);
    return head;
}

td_error *td_unicode_text(td_window *window, td_span file, td_file *spool, td_span *out)
{
    td_str bytes;
    TD_TRY(td_window_read(window, td_span_part(file, 0, 3), 0, 3, &bytes));
    const char *encoding = utf16_encoding(bytes);
    *out = td_span_part(file, td_str_eat(&bytes, utf8_mark) ? 3 : 0, file.size);
    if (!encoding)
        return NULL;

    uint64_t start = spool->size;
    td_sink sink = td_spool_sink(spool);
    TD_AUTO(td_buf) text = {0};
    size_t used;
    for (uint64_t at = 2;; at += used) {
        TD_TRY(td_window_read(window, file, at, 4, &bytes));
        text.size = 0;
        used = convert(encoding, bytes, &text);
        if (used == 0)
            break;
        TD_TRY(sink.write(sink.context, td_buf_str(&text)));
    }
    *out = td_spool_since(spool, start);
    return NULL;
}
