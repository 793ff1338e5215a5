/* Views of bytes that someone else owns, and the few ways that parsers take them apart. */
#ifndef TD_BASE_STR_H
#define TD_BASE_STR_H

#include <string.h>

#include "base/memory.h"

typedef struct {
    const char *data;
    size_t size;
} td_str;

typedef TD_VEC(td_str) td_strs;

#define TD_LITERAL(text) ((td_str){"" text, sizeof(text) - 1})
#define TD_CONSTANT(text)                                                                          \
    {                                                                                              \
        "" text, sizeof(text) - 1                                                                  \
    } /* The same in a static table. */
#define TD_NOT_FOUND SIZE_MAX

/* The two arguments of printf's "%.*s". */
#define TD_FMT(s) (int)(s).size, (s).data ? (s).data : ""

static inline td_str td_str_of(const char *text)
{
    return text ? (td_str){text, strlen(text)} : (td_str){"", 0};
}

/* These three clamp `count` to the size. */
static inline td_str td_str_head(td_str s, size_t count)
{
    return (td_str){s.data, TD_MIN(count, s.size)};
}

static inline td_str td_str_skip(td_str s, size_t count)
{
    count = TD_MIN(count, s.size);
    return count ? (td_str){s.data + count, s.size - count} : s;
}

static inline td_str td_str_tail(td_str s, size_t count)
{
    return td_str_skip(s, s.size - TD_MIN(count, s.size));
}

/* The byte at `index`, or NUL past the end. */
static inline char td_str_at(td_str s, size_t index)
{
    return (char)(index < s.size ? s.data[index] : '\0');
}

static inline bool td_str_equal(td_str a, td_str b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* In a table of words the first byte rules out most, and spares measuring them. */
static inline bool td_str_is(td_str s, const char *text)
{
    return (!text || td_str_at(s, 0) == text[0]) && td_str_equal(s, td_str_of(text));
}

static inline bool td_str_starts(td_str s, const char *prefix)
{
    return (!prefix[0] || td_str_at(s, 0) == prefix[0]) &&
           td_str_equal(td_str_head(s, strlen(prefix)), td_str_of(prefix));
}

static inline bool td_str_ends(td_str s, const char *suffix)
{
    return td_str_is(td_str_tail(s, strlen(suffix)), suffix);
}

/* Removes `prefix` if it is there. */
static inline bool td_str_eat(td_str *s, const char *prefix)
{
    bool found = td_str_starts(*s, prefix);
    if (found)
        *s = td_str_skip(*s, strlen(prefix));
    return found;
}

static inline bool td_str_eat_end(td_str *s, const char *suffix)
{
    bool found = td_str_ends(*s, suffix);
    if (found)
        s->size -= strlen(suffix);
    return found;
}

/* Character classes that ignore the locale. */
static inline bool td_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool td_is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static inline bool td_is_lower(char c) { return c >= 'a' && c <= 'z'; }
static inline bool td_is_hex(char c) { return td_is_digit(c) || (c >= 'a' && c <= 'f'); }
static inline bool td_is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline bool td_is_quote(char c) { return c == '\'' || c == '"'; }
static inline bool td_is_path_separator(char c) { return c == '/' || c == '\\'; }
static inline bool td_is_letter(char c) { return td_is_lower(c) || td_is_upper(c); }
static inline bool td_is_alphanumeric(char c) { return td_is_letter(c) || td_is_digit(c); }
static inline bool td_is_word(char c) { return td_is_alphanumeric(c) || c == '_'; }
static inline bool td_is_dotted(char c) { return td_is_word(c) || c == '.'; }

/* Removes and returns the leading run of bytes that `accept` likes. */
static inline td_str td_str_take(td_str *s, bool (*accept)(char))
{
    size_t count = 0;
    while (count < s->size && accept(s->data[count]))
        count++;
    td_str run = {s->data, count};
    if (count)
        *s = (td_str){s->data + count, s->size - count};
    return run;
}

/* Whether `s` is not empty and `accept` likes all of it. */
static inline bool td_str_all(td_str s, bool (*accept)(char))
{
    return td_str_take(&s, accept).size && !s.size;
}

static inline bool td_str_any(td_str s, bool (*accept)(char))
{
    for (size_t i = 0; i < s.size; i++)
        if (accept(s.data[i]))
            return true;
    return false;
}

/* Offsets of the first and the last occurrence, or TD_NOT_FOUND. */
size_t td_str_find(td_str s, const char *needle);
size_t td_str_rfind(td_str s, const char *needle);

static inline bool td_str_has(td_str s, const char *needle)
{
    return td_str_find(s, needle) != TD_NOT_FOUND;
}

size_t td_str_count(td_str s, const char *needle);

/* Splits around the first or the last `separator`. Without one, the outputs, which may be NULL,
 * stay as they are. */
bool td_str_cut(td_str s, const char *separator, td_str *before, td_str *after);
bool td_str_rcut(td_str s, const char *separator, td_str *before, td_str *after);

/* What precedes the first `separator`; all of `s` without one. */
td_str td_str_before(td_str s, const char *separator);

/* Takes the next piece up to a separator or the end. False once `rest` is empty. */
bool td_str_next(td_str *rest, const char *separator, td_str *piece);

/* Takes the next line, without its LF or CRLF. */
bool td_str_next_line(td_str *rest, td_str *line);

td_str td_str_trim(td_str s);
td_str td_str_trim_end(td_str s);
int td_str_compare(td_str a, td_str b);

/* Removes decimal digits that fit 64 bits. */
bool td_str_eat_u64(td_str *s, uint64_t *out);

/* Removes text of a fixed form, in which '9' stands for any digit. */
static inline bool td_str_eat_form(td_str *s, const char *form)
{
    size_t size = strlen(form);
    if (s->size < size)
        return false;
#pragma GCC unroll 32
    for (size_t i = 0; i < size; i++)
        if (form[i] == '9' ? !td_is_digit(s->data[i]) : s->data[i] != form[i])
            return false;
    *s = td_str_skip(*s, size);
    return true;
}

/* The value of a whole, non-negative decimal number that fits an int; otherwise -1. */
int td_str_to_index(td_str s);

/* The decimal number that `s` starts with, in any locale; NaN if there is none. */
double td_str_to_double(td_str s);

/* What follows, and what precedes, a path's last slash. */
td_str td_path_name(td_str path);
td_str td_path_parent(td_str path);

/* Whether two C strings, which may be NULL, are equal. */
static inline bool td_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* A copy in the arena, with a NUL after it; empty without memory. */
td_str td_str_copy(td_arena *arena, td_str s);

#endif
