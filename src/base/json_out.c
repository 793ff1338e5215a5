#include "base/json_out.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

enum { SCHEMA_VERSION = 1, DEEPEST_INDENT = 12 };

static bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

void td_json_quote(td_buf *buf, td_str text)
{
    td_buf_putc(buf, '"');
    for (;;) {
        td_buf_add(buf, td_str_take(&text, is_plain));
        if (text.size == 0)
            break;
        uint32_t character = td_utf8_next(&text);
        if (character == '"' || character == '\\')
            td_buf_printf(buf, "\\%c", (char)character);
        else if (character == '\n')
            td_buf_puts(buf, "\\n");
        else if (character < 0xA0 || (character >= 0xD800 && character <= 0xDFFF))
            td_buf_printf(buf, "\\u%04" PRIx32, character);
        else
            td_utf8_add(buf, character == TD_INVALID_CHARACTER ? 0xFFFD : character);
    }
    td_buf_putc(buf, '"');
}

static void start_line(td_out *out)
{
    td_buf_putc(&out->buf, '\n');
    for (int i = 0; i < TD_MIN(out->depth, DEEPEST_INDENT); i++)
        td_buf_puts(&out->buf, "  ");
}

static void start_member(td_out *out)
{
    if (out->has_member)
        td_buf_putc(&out->buf, ',');
    if (out->depth)
        start_line(out);
    out->has_member = true;
}

void td_put_key(td_out *out, td_str key)
{
    start_member(out);
    td_json_quote(&out->buf, key);
    td_buf_puts(&out->buf, ": ");
    out->has_key = true;
}

static void start_value(td_out *out, const char *key)
{
    td_out_bytes(out, TD_LITERAL("")); /* Lets a full buffer drain. */
    if (key)
        td_put_key(out, td_str_of(key));
    if (!out->has_key)
        start_member(out);
    out->has_key = false;
}

static void open_container(td_out *out, const char *key, char opener)
{
    start_value(out, key);
    td_buf_putc(&out->buf, opener);
    out->depth++;
    out->has_member = false;
}

static void close_container(td_out *out, char closer)
{
    out->depth--;
    if (out->has_member)
        start_line(out);
    td_buf_putc(&out->buf, closer);
    out->has_member = out->depth > 0;
    if (out->depth == 0)
        td_buf_putc(&out->buf, '\n');
}

void td_put_object(td_out *out, const char *key) { open_container(out, key, '{'); }
void td_put_object_end(td_out *out) { close_container(out, '}'); }
void td_put_array(td_out *out, const char *key) { open_container(out, key, '['); }
void td_put_array_end(td_out *out) { close_container(out, ']'); }

void td_put_document(td_out *out)
{
    td_put_object(out, NULL);
    td_put_int(out, "schema", SCHEMA_VERSION);
}

void td_put_raw(td_out *out, const char *key, td_str json)
{
    start_value(out, key);
    td_buf_add(&out->buf, json);
}

void td_put_str(td_out *out, const char *key, td_str value)
{
    start_value(out, key);
    td_json_quote(&out->buf, value);
}

void td_put_string(td_out *out, const char *key, const char *value)
{
    if (value)
        td_put_str(out, key, td_str_of(value));
    else
        td_put_raw(out, key, TD_LITERAL("null"));
}

void td_put_int(td_out *out, const char *key, int64_t value)
{
    start_value(out, key);
    td_buf_printf(&out->buf, "%" PRId64, value);
}

void td_put_uint(td_out *out, const char *key, uint64_t value)
{
    start_value(out, key);
    td_buf_printf(&out->buf, "%" PRIu64, value);
}

void td_put_index(td_out *out, const char *key, int64_t value)
{
    if (value < 0)
        td_put_string(out, key, NULL);
    else
        td_put_int(out, key, value);
}

void td_put_seconds(td_out *out, const char *key, double value)
{
    if (!(value >= 0 && value < 1e12)) {
        td_put_string(out, key, NULL);
        return;
    }
    /* Whole microseconds, because %f would write the locale's decimal mark. */
    long long micros = llround(value * 1e6);
    start_value(out, key);
    td_buf_printf(&out->buf, "%lld.%06lld", micros / 1000000, micros % 1000000);
}

void td_put_bool(td_out *out, const char *key, bool value)
{
    td_put_raw(out, key, td_str_of(value ? "true" : "false"));
}
