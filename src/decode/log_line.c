#include "decode/log_line.h"

#include "base/json.h"
#include "base/json_skim.h"

static bool is_parameter(char c) { return td_is_digit(c) || c == ';' || c == '?'; }

/* Pasting turns the escape character into one of several spellings. */
static bool eat_escape(td_str *text)
{
    td_str rest = *text;
    bool is_real = td_str_eat(&rest, "\x1b[");
    if (!is_real && !td_str_eat(&rest, "^[[") && !td_str_eat(&rest, "\xE2\x90\x9B["))
        return false;
    td_str_take(&rest, is_parameter);
    char final = td_str_at(rest, 0);
    if (is_real ? !td_is_upper(final) && !td_is_lower(final) : final != 'm')
        return false;
    *text = td_str_skip(rest, 1);
    return true;
}

static bool may_start_escape(char c) { return c == '\x1b' || c == '^' || c == '\xE2'; }
static bool is_ordinary(char c) { return !may_start_escape(c); }

static td_str unwrap_json(td_arena *arena, td_str line)
{
    if (!td_str_starts(line, "{\"") || !td_str_ends(line, "}"))
        return line;
    td_str member = td_skim_member(line, "message");
    const char *text = td_json_unquote(arena, member.size ? member : td_skim_member(line, "log"));
    return text ? td_str_of(text) : line;
}

static td_str without_line_end(td_str line)
{
    while (td_str_eat_end(&line, "\n") || td_str_eat_end(&line, "\r"))
        continue;
    return line;
}

td_str td_log_line_clean(td_str line, td_buf *scratch)
{
    TD_AUTO(td_arena) arena = {0};
    line = without_line_end(line);
    td_str text = without_line_end(unwrap_json(&arena, line));
    if (td_str_ends(text, "x across cluster]") || td_str_has(td_str_tail(text, 16), "cluster]\x1b"))
        td_str_rcut(text, " [repeated ", &text, NULL);
    if (text.data == line.data && !td_str_has_any(text, "\x1b|^[|\xE2\x90\x9B"))
        return text;

    scratch->size = 0;
    while (text.size) {
        td_buf_add(scratch, td_str_take(&text, is_ordinary));
        if (text.size && !eat_escape(&text)) {
            td_buf_putc(scratch, text.data[0]);
            text = td_str_skip(text, 1);
        }
    }
    return td_buf_str(scratch);
}

bool td_log_prefix_find(td_str *line, td_str *before, td_log_prefix *out)
{
    /* In "V0310 11:51:00", the first colon is the ninth character. */
    enum { COLON = 8, TRIES = 64 };
    td_str rest = td_str_skip(*line, COLON);
    for (int tries = 0; tries < TRIES && td_str_cut(rest, ":", NULL, &rest);) {
        if (!td_is_digit(td_str_at(rest, 0)) || td_str_at(rest, 2) != ':' ||
            td_str_at(rest, 5) != '.')
            continue;
        size_t start = line->size - rest.size - 1 - COLON;
        td_str candidate = td_str_skip(*line, start);
        if (td_log_prefix_eat(&candidate, out)) {
            *before = td_str_head(*line, start);
            *line = candidate;
            return true;
        }
        tries++;
    }
    return false;
}

bool td_trace_header_find(td_str *line, td_str *before)
{
    td_log_prefix prefix;
    td_str rest = *line;
    if (!td_log_prefix_find(&rest, before, &prefix) || prefix.level != 'V' ||
        !td_str_starts(rest, " {\""))
        return false;
    *line = td_str_skip(*line, before->size);
    return true;
}

static bool is_in_time(char c) { return td_is_digit(c) || (c && strchr("-:./T", c)); }

/* A date, a time or an address: numbers that are joined, as a rank or a pid never is. */
static bool eat_time(td_str *text)
{
    td_str rest = *text, run = td_str_take(&rest, is_in_time), digits = run;
    while (run.size && !td_is_digit(run.data[run.size - 1]))
        run.size--;
    if (td_str_take(&digits, td_is_digit).size >= run.size || digits.size == run.size ||
        !td_is_digit(td_str_at(*text, 0)))
        return false;
    *text = td_str_skip(*text, run.size);
    if (td_str_at(*text, 0) == ',' && td_is_digit(td_str_at(*text, 1))) {
        *text = td_str_skip(*text, 1);
        td_str_take(text, td_is_digit);
    }
    return true;
}

bool td_launcher_prefix_eat(td_str *line, td_str earlier)
{
    td_str rest = *line;
    while (earlier.size && rest.size) {
        if (eat_time(&earlier)) {
            if (!eat_time(&rest))
                return false;
        } else if (earlier.data[0] == rest.data[0]) {
            earlier = td_str_skip(earlier, 1);
            rest = td_str_skip(rest, 1);
        } else {
            return false;
        }
    }
    *line = rest;
    return true;
}

int td_launcher_rank(td_str prefix)
{
    uint64_t rank;
    td_str after;
    bool is_named = td_str_rcut(prefix, "[rank", NULL, &after) ||
                    td_str_rcut(prefix, " rank=", NULL, &after) ||
                    td_str_rcut(prefix, "[default", NULL, &after);
    if (!is_named)
        after = td_str_trim(prefix); /* Slurm's "3: ". */
    bool is_number = td_str_eat_u64(&after, &rank) && rank <= INT32_MAX;
    return is_number && (is_named || td_str_is(after, ":")) ? (int)rank : -1;
}
