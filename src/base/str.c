#include "base/str.h"

#include <limits.h>
#include <math.h>

#include "base/scan.h"

static bool is_at(const char *bytes, td_str needle)
{
    return bytes[0] == needle.data[0] && memcmp(bytes, needle.data, needle.size) == 0;
}

/* At which of TD_SCAN_STEP places the needle's first and last bytes fit. */
static inline td_lanes ends_fit(const char *bytes, td_str needle)
{
    size_t last = needle.size - 1;
    return (td_lanes_at(bytes) == (signed char)needle.data[0]) &
           (td_lanes_at(bytes + last) == (signed char)needle.data[last]);
}

/* The same for TD_SCAN_WIDTH places: whether they fit at any. */
static inline bool ends_fit_nearby(const char *bytes, td_str needle)
{
    return td_lanes_bits(ends_fit(bytes, needle) | ends_fit(bytes + 16, needle) |
                         ends_fit(bytes + 32, needle) | ends_fit(bytes + 48, needle));
}

static size_t find_by_libc(td_str s, td_str needle)
{
    const char *hit = needle.size == 1 ? memchr(s.data, needle.data[0], s.size)
                                       : memmem(s.data, s.size, needle.data, needle.size);
    return hit ? (size_t)(hit - s.data) : TD_NOT_FOUND;
}

/* memmem() prepares a table, which takes longer than searching a line does. This compares the
 * whole needle only where its first and last bytes fit, and gives up if they fit too often. */
static size_t find_by_ends(td_str s, td_str needle)
{
    size_t starts = s.size - needle.size + 1, misses = 0;
    for (size_t next = 0; next < starts; next += TD_SCAN_STEP) {
        while (next % TD_SCAN_WIDTH == 0 && next + TD_SCAN_WIDTH < starts &&
               !ends_fit_nearby(s.data + next, needle))
            next += TD_SCAN_WIDTH;
        size_t at = TD_MIN(next, starts - TD_SCAN_STEP);
        for (uint64_t fits = td_lanes_bits(ends_fit(s.data + at, needle)); fits; fits &= fits - 1) {
            if (is_at(s.data + at + td_scan_first(fits), needle))
                return at + td_scan_first(fits);
            if (++misses > TD_SCAN_STEP + at / TD_SCAN_STEP)
                return find_by_libc(s, needle);
        }
    }
    return TD_NOT_FOUND;
}

static size_t find_in_few(td_str s, td_str needle)
{
    for (size_t at = 0; at + needle.size <= s.size; at++)
        if (is_at(s.data + at, needle))
            return at;
    return TD_NOT_FOUND;
}

static size_t find(td_str s, td_str needle)
{
    if (s.size == 0 || s.size < needle.size)
        return TD_NOT_FOUND;
    if (needle.size <= 1)
        return find_by_libc(s, needle);
    return s.size - needle.size < TD_SCAN_STEP ? find_in_few(s, needle) : find_by_ends(s, needle);
}

size_t td_str_find(td_str s, const char *needle) { return find(s, td_str_of(needle)); }

size_t td_str_rfind(td_str s, const char *needle)
{
    td_str wanted = td_str_of(needle);
    if (wanted.size == 0 || s.size < wanted.size)
        return TD_NOT_FOUND;
    size_t starts = s.size - wanted.size + 1;
    for (; starts >= TD_SCAN_STEP; starts -= TD_SCAN_STEP) {
        const char *from = s.data + starts - TD_SCAN_STEP;
        for (uint64_t fits = td_lanes_bits(ends_fit(from, wanted)); fits;
             fits ^= 1U << td_scan_last(fits))
            if (is_at(from + td_scan_last(fits), wanted))
                return (size_t)(from - s.data) + td_scan_last(fits);
    }
    while (starts--)
        if (is_at(s.data + starts, wanted))
            return starts;
    return TD_NOT_FOUND;
}

static bool cut_at(td_str s, size_t at, const char *separator, td_str *before, td_str *after)
{
    if (at == TD_NOT_FOUND)
        return false;
    if (before)
        *before = td_str_head(s, at);
    if (after)
        *after = td_str_skip(s, at + strlen(separator));
    return true;
}

bool td_str_cut(td_str s, const char *separator, td_str *before, td_str *after)
{
    return cut_at(s, td_str_find(s, separator), separator, before, after);
}

bool td_str_rcut(td_str s, const char *separator, td_str *before, td_str *after)
{
    return cut_at(s, td_str_rfind(s, separator), separator, before, after);
}

size_t td_str_count(td_str s, const char *needle)
{
    size_t count = 0;
    while (td_str_cut(s, needle, NULL, &s))
        count++;
    return count;
}

td_str td_str_before(td_str s, const char *separator)
{
    return td_str_head(s, td_str_find(s, separator));
}

bool td_str_next(td_str *rest, const char *separator, td_str *piece)
{
    if (rest->size == 0)
        return false;
    *piece = td_str_before(*rest, separator);
    *rest = td_str_skip(*rest, piece->size + strlen(separator));
    return true;
}

bool td_str_next_line(td_str *rest, td_str *line)
{
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, '\n', rest->size);
    *line = end ? td_str_head(*rest, (size_t)(end - rest->data)) : *rest;
    *rest = td_str_skip(*rest, line->size + 1);
    td_str_eat_end(line, "\r");
    return true;
}

td_str td_str_trim_end(td_str s)
{
    while (s.size && td_is_space(s.data[s.size - 1]))
        s.size--;
    return s;
}

td_str td_str_trim(td_str s)
{
    td_str_take(&s, td_is_space);
    return td_str_trim_end(s);
}

int td_str_compare(td_str a, td_str b)
{
    int order = a.size && b.size ? memcmp(a.data, b.data, TD_MIN(a.size, b.size)) : 0;
    return order ? order : TD_ORDER(a.size, b.size);
}

bool td_str_eat_u64(td_str *s, uint64_t *out)
{
    td_str rest = *s;
    td_str digits = td_str_take(&rest, td_is_digit);
    uint64_t value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (__builtin_mul_overflow(value, 10U, &value) ||
            __builtin_add_overflow(value, (unsigned)(digits.data[i] - '0'), &value))
            return false;
    }
    if (digits.size == 0)
        return false;
    *s = rest;
    *out = value;
    return true;
}

int td_str_to_index(td_str s)
{
    uint64_t value;
    return td_str_eat_u64(&s, &value) && s.size == 0 && value <= INT_MAX ? (int)value : -1;
}

static double digits_value(td_str digits)
{
    enum { EXACT_DIGITS = 18 };
    size_t exact = TD_MIN(digits.size, EXACT_DIGITS);
    int64_t value = 0;
    for (size_t i = 0; i < exact; i++)
        value = value * 10 + (digits.data[i] - '0');
    return digits.size == exact ? (double)value
                                : (double)value * pow(10, (double)(digits.size - exact));
}

double td_str_to_double(td_str s)
{
    double sign = td_str_eat(&s, "-") ? -1 : 1;
    td_str whole = td_str_take(&s, td_is_digit);
    if (whole.size == 0)
        return NAN;
    double value = digits_value(whole);
    if (td_str_eat(&s, ".")) {
        td_str fraction = td_str_head(td_str_take(&s, td_is_digit), 15);
        double scale = 1;
        for (size_t i = 0; i < fraction.size; i++)
            scale *= 10;
        value += digits_value(fraction) / scale;
    }
    if (td_str_eat(&s, "e-"))
        value /= pow(10, digits_value(td_str_take(&s, td_is_digit)));
    else if (td_str_eat(&s, "e+") || td_str_eat(&s, "e"))
        value *= pow(10, digits_value(td_str_take(&s, td_is_digit)));
    return sign * value;
}

td_str td_path_name(td_str path)
{
    td_str_rcut(path, "/", NULL, &path);
    return path;
}

td_str td_path_parent(td_str path)
{
    td_str parent = TD_LITERAL("");
    td_str_rcut(path, "/", &parent, NULL);
    return parent;
}

td_str td_str_copy(td_arena *arena, td_str s)
{
    char *copy = s.size ? td_arena_alloc(arena, s.size + 1, 1) : NULL;
    return copy ? (td_str){memcpy(copy, s.data, s.size), s.size} : TD_LITERAL("");
}
