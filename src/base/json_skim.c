#include "base/json_skim.h"

#include "base/scan.h"

static bool is_closing_quote(const char *quote)
{
    size_t backslashes = 0;
    while (quote[-1 - (ptrdiff_t)backslashes] == '\\')
        backslashes++;
    return backslashes % 2 == 0;
}

static size_t long_string_size(td_str text)
{
    size_t at = 1;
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
    for (const char *quote; (quote = memchr(text.data + at, '"', text.size - at));) {
        at = (size_t)(quote - text.data) + 1;
        if (is_closing_quote(quote))
            return at;
    }
    return 0;
}

/* The size of the string that opens `text`, quotes included; 0 if it never ends. */
static inline size_t string_size(td_str text)
{
    /* Most strings are keys, names and checksums. */
    for (size_t at = 1; at < TD_SCAN_WIDTH && at + TD_SCAN_STEP <= text.size; at += TD_SCAN_STEP) {
        uint64_t quotes = td_scan_step(text.data + at, '"');
        if (quotes == 0)
            continue;
        size_t end = at + td_scan_first(quotes);
        return text.data[end - 1] == '\\' ? long_string_size(text) : end + 1;
    }
    return long_string_size(text);
}

/* What one block of TD_SCAN_WIDTH bytes leaves to the next. */
typedef struct {
    bool in_string, in_escape;
} quoting;

/* The first, third and so on of each run of bits: the backslashes that are not themselves escaped.
 * Adding a run's lowest bit clears the run, which singles out those that start at an odd place. */
static uint64_t every_other(uint64_t bits)
{
    const uint64_t even = 0x5555555555555555U;
    uint64_t odd_starts = bits & ~(bits << 1) & ~even;
    return bits & (even ^ (bits & ~(bits + odd_starts)));
}

/* Bit i is set if block[i] lies in a string. */
static uint64_t find_quoted(const char *block, quoting *state)
{
    uint64_t escapes = every_other(td_scan(block, '\\') & ~(uint64_t)state->in_escape);
    uint64_t escaped = escapes << 1 | state->in_escape;
    /* A running XOR of the quotes is 1 from each opening one up to its closing one. */
    uint64_t quoted = (td_scan(block, '"') & ~escaped) ^ state->in_string;
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < TD_SCAN_WIDTH; shift *= 2)
        quoted ^= quoted << shift;
    *state = (quoting){quoted >> 63, escapes >> 63};
    return quoted;
}

/* Bit i is set if block[i] is a bracket or a brace, which differ in one bit. */
static uint64_t find_brackets(const char *block)
{
    uint64_t found = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < TD_SCAN_WIDTH; at += TD_SCAN_STEP) {
        td_lanes braces = td_lanes_at(block + at) | ('{' ^ '[');
        found |= td_lanes_bits((braces == '{') | (braces == '}')) << at;
    }
    return found;
}

static bool is_opener(char c) { return c == '{' || c == '['; }

static size_t container_size(td_str text, bool *too_deep)
{
    if (td_str_starts(text, "{}"))
        return strlen("{}");
    quoting state = {0};
    size_t depth = 0;
    for (size_t at = 0; at < text.size; at += TD_SCAN_WIDTH) {
        const char *block = text.data + at;
        char padded[TD_SCAN_WIDTH];
        if (text.size - at < sizeof padded)
            block = memcpy(memset(padded, 0, sizeof padded), block, text.size - at);
        uint64_t unquoted = ~find_quoted(block, &state);
        for (uint64_t left = unquoted ? find_brackets(block) & unquoted : 0; left;
             left &= left - 1) {
            depth = is_opener(block[td_scan_first(left)]) ? depth + 1 : depth - 1;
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

/* Takes a value of `size` bytes, and the space after it. */
static inline td_str take(td_str *rest, size_t size)
{
    td_str value = {rest->data, size};
    *rest = (td_str){rest->data + size, rest->size - size};
    skip_space(rest);
    return value;
}

static inline bool take_mark(td_str *rest, char mark)
{
    return td_str_at(*rest, 0) == mark && take(rest, 1).size;
}

static inline bool take_key(td_str *rest, td_str *key)
{
    size_t size = td_str_at(*rest, 0) == '"' ? string_size(*rest) : 0;
    if (size)
        *key = (td_str){take(rest, size).data + 1, size - 2};
    return size && take_mark(rest, ':');
}

static size_t value_size(td_str text, bool *too_deep)
{
    char first = td_str_at(text, 0);
    return first == '"'       ? string_size(text)
           : is_opener(first) ? container_size(text, too_deep)
                              : td_str_take(&text, is_scalar).size;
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
    skip_space(&skim.rest);
    close_if_done(&skim);
    return skim;
}

bool td_skim_next(td_skim *skim, td_str *key, td_str *value)
{
    td_str rest = skim->rest, name = TD_LITERAL("");
    bool has_key = skim->closer == ']' || (skim->closer == '}' && take_key(&rest, &name));
    size_t size = has_key ? value_size(rest, &skim->too_deep) : 0;
    if (size == 0) {
        skim->closer = 0;
        return false;
    }
    *key = name;
    *value = take(&rest, size);
    bool has_more = take_mark(&rest, ',');
    skim->rest = rest;
    if (!has_more) {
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
