#include "input/unicode.h"

#include "base/text.h"

static const char utf8_mark[] = "\xEF\xBB\xBF";

typedef enum { NOT_UTF16, LOW_BYTE_FIRST, HIGH_BYTE_FIRST } utf16_order;

static utf16_order utf16_encoding(td_str head)
{
    if (td_str_starts(head, "\xFF\xFE"))
        return LOW_BYTE_FIRST;
    return td_str_starts(head, "\xFE\xFF") ? HIGH_BYTE_FIRST : NOT_UTF16;
}

static uint32_t unit_at(utf16_order order, td_str text, size_t at)
{
    uint32_t first = (uint8_t)td_str_at(text, at), second = (uint8_t)td_str_at(text, at + 1);
    return order == HIGH_BYTE_FIRST ? first << 8 | second : second << 8 | first;
}

static bool is_high_surrogate(uint32_t unit) { return unit >> 10 == 0xD800 >> 10; }
static bool is_low_surrogate(uint32_t unit) { return unit >> 10 == 0xDC00 >> 10; }

/* Appends the UTF-8 of whole characters, and returns how many bytes of `from` those were. iconv()
 * would have to load a module, which a small container or a lack of memory can deny it. */
static size_t convert(utf16_order order, td_str from, td_buf *into)
{
    size_t at = 0;
    for (; at + 2 <= from.size; at += 2) {
        uint32_t character = unit_at(order, from, at);
        if (is_high_surrogate(character) && at + 4 > from.size)
            break;
        if (is_high_surrogate(character) && is_low_surrogate(unit_at(order, from, at + 2))) {
            at += 2;
            character = 0x10000 + ((character & 0x3FF) << 10) + (unit_at(order, from, at) & 0x3FF);
        } else if (is_high_surrogate(character) || is_low_surrogate(character)) {
            character = 0xFFFD;
        }
        td_utf8_add(into, character);
    }
    return at;
}

td_str td_unicode_head(td_str head, td_buf *scratch)
{
    utf16_order encoding = utf16_encoding(head);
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
    utf16_order encoding = utf16_encoding(bytes);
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
