#include "text/trace_line.h"

#include "base/json_skim.h"

enum { LONGEST_SITE = 4096 };

static bool is_blank(char c) { return c == ' '; }

/* "0310 11:51:00.965000". Every month is given 31 days. */
static uint64_t microseconds_of(const char *stamp)
{
    static const struct {
        unsigned char at, per_previous;
    } pairs[] = {{0, 0}, {2, 31}, {5, 24}, {8, 60}, {11, 60}, {14, 100}, {16, 100}, {18, 100}};
    uint64_t time = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < TD_COUNT(pairs); i++) {
        const char *digits = stamp + pairs[i].at;
        time = time * pairs[i].per_previous + (uint64_t)((digits[0] - '0') * 10 + digits[1] - '0');
    }
    return time;
}

bool td_log_prefix_eat(td_str *line, td_log_prefix *out)
{
    td_log_prefix prefix = {.level = td_str_at(*line, 0)};
    td_str rest = td_str_skip(*line, 1);
    td_str stamp = rest;
    if (!prefix.level || !strchr("VIWEC", prefix.level) ||
        !td_str_eat_form(&rest, "9999 99:99:99.999999 "))
        return false;
    prefix.time = microseconds_of(stamp.data);
    td_str_take(&rest, is_blank);
    if (!td_str_eat_u64(&rest, &prefix.pid) || !td_str_eat(&rest, " "))
        return false;

    /* The path may hold anything, so the prefix ends at the first ":DIGITS]". */
    td_str near = td_str_head(rest, LONGEST_SITE);
    for (const char *end = near.data;
         (end = memchr(end, ']', near.size - (size_t)(end - near.data))); end++) {
        const char *digits = end;
        while (digits > near.data && td_is_digit(digits[-1]))
            digits--;
        if (digits < end && digits > near.data && digits[-1] == ':') {
            prefix.site = td_str_head(rest, (size_t)(end - near.data));
            *line = td_str_skip(rest, prefix.site.size + 1);
            *out = prefix;
            return true;
        }
    }
    return false;
}

bool td_trace_header_eat(td_str *line, td_log_prefix *out)
{
    td_str rest = *line;
    if (!td_log_prefix_eat(&rest, out) || out->level != 'V' || !td_str_starts(rest, " {\""))
        return false;
    *line = td_str_skip(rest, 1);
    return true;
}

td_envelope_state td_envelope_parse(td_str json, td_envelope *out)
{
    *out = (td_envelope){.rank = -1, .autograd_id = -1, .frame_id = -1, .frame_compile_id = -1};
    td_skim skim = td_skim_begin(json);
    for (td_str key, value; td_skim_next(&skim, &key, &value);) {
        if (td_str_is(key, "has_payload"))
            out->md5 = td_skim_unquoted(value);
        else if (td_str_is(key, "frame_id"))
            out->frame_id = td_str_to_index(value);
        else if (td_str_is(key, "frame_compile_id"))
            out->frame_compile_id = td_str_to_index(value);
        else if (td_str_is(key, "compiled_autograd_id"))
            out->autograd_id = td_str_to_index(value);
        else if (td_str_is(key, "rank"))
            out->rank = td_str_to_index(value);
        else if (td_str_is(key, "stack") && out->kind.size)
            out->stack = value;
        else if (td_str_is(key, "attempt"))
            out->attempt = td_str_to_index(value);
        else if (out->kind.size == 0) {
            out->kind = key;
            out->metadata = value;
        }
    }
    if (skim.too_deep)
        return TD_ENVELOPE_TOO_DEEP;
    return skim.complete && out->kind.size ? TD_ENVELOPE_OK : TD_ENVELOPE_BROKEN;
}
