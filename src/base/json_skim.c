#include "base/json_skim.h"

#include "base/scan.h"

static bool is_closing_quote(const char *quote)
{
    size_t backslashes = 0;
    while (quote[-1 - (ptrdiff_t)backslashes] == '\\')
        backslashes++;
    return backslashes % 2 == 0;
}

/* The size of the string that opens `text`, quotes included; 0 if it never ends. */
static size_t string_size(td_str text)
{
    size_t at = 1;
    /* Most strings are short keys. */
    if (text.size > TD_SCAN_STEP) {
        uint64_t quotes = td_scan_step(text.data + 1, '"');
        if (quotes && text.data[td_scan_first(quotes)] != '\\')
            return td_scan_first(quotes) + 2;
    }
    for (; at + TD_SCAN_WIDTH <= text.size; at += TD_SCAN_WIDTH) {
        uint64_t quotes = td_scan(text.data + at, '"');
        if (quotes == 0)
            continue;
        /* JSON inside a JSON string is full of quotes after exactly one backslash. */
        uint64_t escaped = td_scan(text.data + at - 1, '\\');
        quotes &= ~escaped | escaped << 1 | 1;
        for (; quotes; quotes &= quotes - 1)
            if (is_closing_quote(text.data + at + td_scan_first(quotes)))
                return at + td_scan_first(quotes) + 1;
    }
    for (; at < text.size; at++)
        if (text.data[at] == '"' && is_closing_quote(text.data + at))
            return at + 1;
    return 0;
}

/* What one block of TD_SCAN_WIDTH bytes leaves to the next. */
typedef struct {
    bool in_string, in_escape;
} quoting;

/* Bit i is set if block[i] lies in a string. */
static uint64_t find_quoted(const char *block, quoting *state)
{
    uint64_t escapes = td_scan(block, '\\') & ~(uint64_t)state->in_escape;
    for (uint64_t doubled; (doubled = escapes & escapes << 1);)
        escapes ^= doubled & -doubled; /* The second of two backslashes escapes nothing. */
    uint64_t escaped = escapes << 1 | state->in_escape;
    /* A running XOR of the quotes is 1 from each opening one up to its closing one. */
    uint64_t quoted = (td_scan(block, '"') & ~escaped) ^ state->in_string;
    for (unsigned shift = 1; shift < TD_SCAN_WIDTH; shift *= 2)
        quoted ^= quoted << shift;
    *state = (quoting){quoted >> 63, escapes >> 63};
    return quoted;
}

static size_t container_size(td_str text, bool *too_deep)
{
    quoting state = {0};
    size_t depth = 0;
    for (size_t at = 0; at < text.size; at += TD_SCAN_WIDTH) {
        const char *block = text.data + at;
        char padded[TD_SCAN_WIDTH];
        if (text.size - at < sizeof padded)
            block = memcpy(memset(padded, 0, sizeof padded), block, text.size - at);
        uint64_t opens = td_scan(block, '{') | td_scan(block, '[');
        uint64_t closes = td_scan(block, '}') | td_scan(block, ']');
        for (uint64_t left = (opens | closes) & ~find_quoted(block, &state); left;
             left &= left - 1) {
            depth = left & -left & opens ? depth + 1 : depth - 1;
            if (depth == 0)
                return at + td_scan_first(left) + 1;
            if (depth == TD_JSON_DEPTH_LIMIT) {
                *too_deep = true;
                return 0;
            }
        }
    }
    return 0;
}

static bool is_scalar(char c) { return td_is_dotted(c) || c == '-' || c == '+'; }

static inline void skip_space(td_str *rest)
{
    for (; rest->size && (unsigned char)rest->data[0] <= ' ' && rest->data[0]; rest->size--)
        rest->data++;
}

static inline bool take_value(td_skim *skim, td_str *value)
{
    td_str rest = skim->rest;
    skip_space(&rest);
    td_str scalar = rest;
    char first = td_str_at(rest, 0);
    size_t size = first == '"'                   ? string_size(rest)
                  : first == '{' || first == '[' ? container_size(rest, &skim->too_deep)
                                                 : td_str_take(&scalar, is_scalar).size;
    *value = (td_str){rest.data, size};
    rest = td_str_skip(rest, size);
    skip_space(&rest);
    skim->rest = rest;
    return size > 0;
}

static void close_if_done(td_skim *skim)
{
    if (td_str_at(skim->rest, 0) != skim->closer)
        return;
    skim->rest = td_str_skip(skim->rest, 1);
    skim->closer = 0;
    skim->complete = true;
}

td_skim td_skim_begin(td_str text)
{
    td_skim skim = {.rest = text};
    td_str_take(&skim.rest, td_is_space);
    if (td_str_eat(&skim.rest, "{"))
        skim.closer = '}';
    else if (td_str_eat(&skim.rest, "["))
        skim.closer = ']';
    else
        return skim;
    td_str_take(&skim.rest, td_is_space);
    close_if_done(&skim);
    return skim;
}

bool td_skim_next(td_skim *skim, td_str *key, td_str *value)
{
    td_str quoted = TD_LITERAL("");
    bool keyed = skim->closer == ']' || (skim->closer == '}' && take_value(skim, &quoted) &&
                                         quoted.data[0] == '"' && td_str_eat(&skim->rest, ":"));
    if (!keyed || !take_value(skim, value)) {
        skim->closer = 0;
        return false;
    }
    *key = td_skim_unquoted(quoted);
    if (!td_str_eat(&skim->rest, ",")) {
        close_if_done(skim);
        skim->closer = 0;
    }
    return true;
}

td_str td_skim_member(td_str object, const char *key)
{
    td_skim skim = td_skim_begin(object);
    for (td_str name, value; td_skim_next(&skim, &name, &value);)
        if (td_str_is(name, key))
            return value;
    return TD_LITERAL("");
}

td_str td_skim_unquoted(td_str value)
{
    return td_str_eat(&value, "\"") && td_str_eat_end(&value, "\"") ? value : TD_LITERAL("");
}
