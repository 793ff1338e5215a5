#include "base/text.h"

#include <nettle/base16.h>

#include <inttypes.h>

uint32_t td_utf8_next(td_str *text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    if (td_str_eat(text, TD_NUL_STAND_IN))
        return 0;
    uint8_t lead = (uint8_t)text->data[0];
    *text = td_str_skip(*text, 1);
    if (lead < 0x80)
        return lead;
    if (lead < 0xC0 || lead > 0xF4)
        return TD_INVALID_CHARACTER;

    size_t following = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    uint32_t character = lead & (0x3FU >> following);
    for (size_t i = 0; i < following; i++) {
        uint8_t next = (uint8_t)td_str_at(*text, i);
        if ((next & 0xC0) != 0x80)
            return TD_INVALID_CHARACTER;
        character = character << 6 | (next & 0x3FU);
    }
    if (character < smallest[following] || character > 0x10FFFF)
        return TD_INVALID_CHARACTER;
    *text = td_str_skip(*text, following);
    return character;
}

void td_utf8_add(td_buf *buf, uint32_t character)
{
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned following = character >= 0x10000 ? 3 : character >= 0x800 ? 2 : character >= 0x80;
    td_buf_putc(buf, (char)(leads[following] | character >> 6 * following));
    while (following--)
        td_buf_putc(buf, (char)(0x80 | (character >> 6 * following & 0x3F)));
}

const char *td_text_copy(td_arena *arena, td_str text)
{
    if (text.size == 0 || !memchr(text.data, '\0', text.size))
        return td_str_copy(arena, text).data;
    TD_AUTO(td_buf) copy = {0};
    for (size_t i = 0; i < text.size; i++)
        td_buf_add(&copy, text.data[i] ? (td_str){text.data + i, 1} : TD_LITERAL(TD_NUL_STAND_IN));
    return td_str_copy(arena, td_buf_str(&copy)).data;
}

static bool is_plain(char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; }

/* Surrogates, and the marks that reorder or break a line. */
static bool misleads(uint32_t character)
{
    return (character >= 0xD800 && character <= 0xDFFF) ||
           (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

void td_text_escape(td_buf *buf, td_str text)
{
    for (;;) {
        td_buf_add(buf, td_str_take(&text, is_plain));
        if (text.size == 0)
            return;
        td_str before = text;
        uint32_t character = td_utf8_next(&text);
        if (character == TD_INVALID_CHARACTER)
            td_buf_printf(buf, "\\x%02x", (uint8_t)before.data[0]);
        else if (character < 0xA0)
            td_buf_printf(buf, "\\x%02" PRIx32, character);
        else if (misleads(character))
            td_buf_printf(buf, "\\u%04" PRIx32, character);
        else
            td_buf_add(buf, td_str_head(before, before.size - text.size));
    }
}

td_str td_text_first_line(td_str text)
{
    return td_str_trim(td_str_before(td_str_trim(text), "\n"));
}

td_str td_utf8_head(td_str text, size_t count)
{
    td_str rest = text;
    while (rest.size && count--)
        td_utf8_next(&rest);
    return td_str_head(text, text.size - rest.size);
}

static const char *one_line(td_arena *arena, const char *before, td_str text, const char *after)
{
    TD_AUTO(td_buf) line = {0};
    td_buf_puts(&line, before);
    for (size_t i = 0; i < text.size; i++)
        td_buf_putc(&line, (char)(td_is_space(text.data[i]) ? ' ' : text.data[i]));
    td_buf_puts(&line, after);
    return td_text_copy(arena, td_buf_str(&line));
}

const char *td_text_clip(td_arena *arena, td_str text, size_t width)
{
    if (td_utf8_head(text, width).size == text.size)
        return one_line(arena, "", text, "");
    return one_line(arena, "", td_utf8_head(text, width - 3), "...");
}

const char *td_text_clip_start(td_arena *arena, td_str text, size_t width)
{
    if (text.size <= width)
        return one_line(arena, "", text, "");
    text = td_str_tail(text, width - 3);
    while (((uint8_t)td_str_at(text, 0) & 0xC0) == 0x80)
        text = td_str_skip(text, 1);
    return one_line(arena, "...", text, "");
}

static bool is_shell_safe(char c) { return td_is_word(c) || (c && strchr("./:=,+@%-", c)); }

void td_text_shell_word(td_buf *buf, td_str word)
{
    if (td_str_all(word, is_shell_safe)) {
        td_buf_add(buf, word);
        return;
    }
    td_buf_putc(buf, '\'');
    for (size_t i = 0; i < word.size; i++)
        td_buf_add(buf, word.data[i] == '\'' ? TD_LITERAL("'\\''") : (td_str){word.data + i, 1});
    td_buf_putc(buf, '\'');
}

const char *td_text_size(td_arena *arena, uint64_t bytes)
{
    if (bytes < 1000)
        return td_format(arena, "%" PRIu64 " B", bytes);
    const char *unit = "kMGTPE";
    uint64_t tenths = (bytes / 50 + 1) / 2;
    for (; tenths >= 10000; unit++)
        tenths = (tenths + 500) / 1000;
    return td_format(arena, "%" PRIu64 ".%" PRIu64 " %cB", tenths / 10, tenths % 10, *unit);
}

td_str td_text_hex(td_arena *arena, td_str bytes)
{
    char *digits = td_arena_alloc(arena, BASE16_ENCODE_LENGTH(bytes.size) + 1, 1);
    if (!digits)
        return TD_LITERAL("");
    base16_encode_update(digits, bytes.size, (const uint8_t *)bytes.data);
    return (td_str){digits, BASE16_ENCODE_LENGTH(bytes.size)};
}
