#include "base/json.h"

#include <errno.h>
#include <limits.h>
#include <math.h>

#include "base/text.h"

static bool is_high_surrogate(td_str s)
{
    return td_str_starts_any(s, "\\ud8|\\ud9|\\uda|\\udb|\\uD8|\\uD9|\\uDA|\\uDB");
}

static bool is_low_surrogate(td_str s)
{
    return td_str_starts_any(s, "\\udc|\\udd|\\ude|\\udf|\\uDC|\\uDD|\\uDE|\\uDF");
}

static bool is_ordinary(char c) { return c != '"' && c != '\\' && c != '\0'; }

/* Copies a string's text up to and with its closing quote. */
static void tame_string(td_buf *out, td_str *rest)
{
    for (;;) {
        td_buf_add(out, td_str_take(rest, is_ordinary));
        size_t size = td_str_at(*rest, 0) == '\\' ? 2 : 1;
        td_str replacement = td_str_head(*rest, size);
        if (td_str_is(replacement, "\\u")) {
            if (is_high_surrogate(*rest) && is_low_surrogate(td_str_skip(*rest, 6))) {
                replacement = td_str_head(*rest, size = 12);
            } else if (is_high_surrogate(*rest) || is_low_surrogate(*rest)) {
                replacement = TD_LITERAL("\\ufffd");
                size = 6;
            } else if (td_str_starts(*rest, "\\u0000")) {
                replacement = TD_LITERAL(TD_NUL_STAND_IN);
                size = 6;
            }
        } else if (rest->size && rest->data[0] == '\0') {
            replacement = TD_LITERAL(TD_NUL_STAND_IN);
        }
        td_buf_add(out, replacement);
        *rest = td_str_skip(*rest, size);
        if (rest->size == 0 || td_str_is(replacement, "\""))
            return;
    }
}

/* Rewrites the tokens that cJSON would refuse or cut short. */
static void tame(td_buf *out, td_str rest)
{
    while (rest.size) {
        if (td_str_eat(&rest, "NaN") || td_str_eat(&rest, "Infinity") ||
            td_str_eat(&rest, "-Infinity")) {
            td_buf_puts(out, "null");
            continue;
        }
        char c = rest.data[0];
        rest = td_str_skip(rest, 1);
        td_buf_putc(out, (char)(c ? c : '?')); /* cJSON takes NUL for white space. */
        if (c == '"')
            tame_string(out, &rest);
    }
}

td_json *td_json_parse(td_str text)
{
    TD_AUTO(td_buf) tamed = {0};
    tame(&tamed, text);
    errno = 0;
    td_json *json = cJSON_ParseWithLengthOpts(td_buf_cstr(&tamed), tamed.size + 1, NULL, true);
    if (!json && errno == ENOMEM)
        td_memory_set_failed(true);
    return json;
}

const td_json *td_json_get(const td_json *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *td_json_string(const td_json *object, const char *key)
{
    return cJSON_GetStringValue(td_json_get(object, key));
}

double td_json_number(const td_json *object, const char *key)
{
    const td_json *member = td_json_get(object, key);
    return cJSON_IsNumber(member) ? member->valuedouble : NAN;
}

int td_json_index(const td_json *object, const char *key)
{
    double number = td_json_number(object, key);
    return number >= 0 && number <= INT_MAX ? (int)number : -1;
}

const char *td_json_unquote(td_arena *arena, td_str literal)
{
    td_str inner = literal;
    if (!td_str_eat(&inner, "\"") || !td_str_eat_end(&inner, "\""))
        return NULL;
    if (!td_str_has(inner, "\\"))
        return td_text_copy(arena, inner);
    TD_AUTO(td_json) *json = td_json_parse(literal);
    return cJSON_IsString(json) ? td_text_copy(arena, td_str_of(json->valuestring)) : NULL;
}
