/*
 * Sorts the lines of printed tracebacks by process, since ranks print into each other's:
 *
 *     [rank0]:   File "train.py", line 3, in step
 *     [rank1]:   File "train.py", line 3, in step
 *     [rank0]: torch._inductor.exc.InductorError: KeyError: 'x'
 *
 * Whatever stands before a traceback's first frame is its prefix. A later line goes to the open
 * traceback with the longest prefix that fits it.
 */
#include "base/words.h"
#include "extract/console/state.h"
#include "pytorch/exceptions.h"

static td_error *end_printout(td_console *console, td_printout *printout)
{
    if (!printout || !printout->is_open)
        return NULL;
    console->open_printouts--;
    td_diagnosis diagnosis = td_diagnose(td_printout_finish(printout));
    td_str prefix = td_buf_str(&printout->prefix);
    return td_console_take_traceback(console, &diagnosis, td_launcher_rank(prefix), printout->line);
}

td_error *td_console_end_printouts(td_console *console, const td_str *launcher)
{
    if (!launcher) {
        TD_EACH (entry, console->printouts.entries)
            TD_TRY(end_printout(console, entry->value));
    } else if (console->open_printouts) {
        td_launcher_key(&console->key, *launcher);
        td_printout *printout = td_table_get(&console->printouts, td_buf_str(&console->key));
        if (printout && printout->has_exception)
            return end_printout(console, printout);
    }
    return NULL;
}

static td_error *reopen(td_console *console, td_printout *printout)
{
    TD_TRY(end_printout(console, printout));
    td_printout_open(printout, console->line);
    console->open_printouts++;
    return NULL;
}

static td_error *open_printout(td_console *console, td_str prefix, td_printout **out)
{
    console->used_line = console->line;
    td_launcher_key(&console->key, prefix);
    console->has_key_of_size[console->key.size] = true;
    *out = TD_TABLE_OBJECT(&console->arena, &console->printouts, td_buf_str(&console->key),
                           td_printout);
    if (!*out)
        return td_error_no_memory();
    TD_TRY(reopen(console, *out));
    (*out)->prefix.size = 0;
    td_buf_add(&(*out)->prefix, prefix);
    if (td_is_pytest_prefix(prefix)) {
        td_buf_add(&(*out)->text, td_buf_str(&console->frameworks.frames));
        console->frameworks.frames.size = 0;
    }
    return NULL;
}

static td_error *add_line(td_console *console, td_printout *printout, td_str line)
{
    console->latest_printout = printout;
    switch (td_printout_add(printout, line)) {
    case TD_LINE_TAKEN:
        return NULL;
    case TD_LINE_STARTS_NEXT:
        TD_TRY(reopen(console, printout));
        td_printout_add(printout, line);
        return NULL;
    case TD_LINE_IS_PAST_LIMIT:
        td_warn(console->dig, console->input->source, printout->line, "limit",
                "the traceback is longer than the limit of %zu MiB, and was cut there",
                TD_LONGEST_PRINTOUT >> 20);
        break;
    case TD_LINE_IS_PAST_END:
        break;
    }
    return end_printout(console, printout);
}

/* Removes the printout's prefix from `line`, if it is open and that fits. */
static bool eat_prefix(const td_printout *printout, td_str *line)
{
    return printout && printout->is_open &&
           td_launcher_prefix_eat(line, td_buf_str(&printout->prefix));
}

static td_printout *find_owner(td_console *console, td_str *line)
{
    td_str rest = *line;
    if (console->open_printouts == 0)
        return NULL;
    /* An empty line may have lost its prefix, or a part of it. */
    if (eat_prefix(console->latest_printout, &rest) && rest.size == 0) {
        *line = rest;
        return console->latest_printout;
    }
    td_launcher_key(&console->key, *line);
    for (size_t size = console->key.size + 1; size-- > 0;) {
        if (!console->has_key_of_size[size])
            continue;
        td_printout *printout =
            td_table_get(&console->printouts, td_str_head(td_buf_str(&console->key), size));
        if (eat_prefix(printout, line))
            return printout;
    }
    return NULL;
}

/* Within a traceback, text before a frame is indentation or a part of a message. Only what looks
 * like a launcher's prefix, or pytest's, shows that another traceback starts. */
static bool is_further_prefix(td_str text)
{
    return td_has_one_of(text, TD_WORDS("]", ")", ":")) || td_str_starts(text, "E  ");
}

static td_error *take_line_without_prefix(td_console *console, td_str line)
{
    if (td_str_has(line, TD_VERBOSE_ADVICE "1 for") && !console->cut_error)
        console->cut_error = "It has PyTorch's advice on a compile error, but not the traceback "
                             "above it, which names the error.";
    td_printout *latest = console->latest_printout;
    if (latest && td_is_pytest_prefix(td_buf_str(&latest->prefix)))
        TD_TRY(end_printout(console, latest));
    td_pytest_take(&console->frameworks, line);
    return NULL;
}

td_error *td_console_take_printed(td_console *console, td_str line)
{
    line = td_with_exception_type(&console->frameworks, line, console->open_printouts > 0);
    td_str rest = line, further;
    td_printout *owner = find_owner(console, &rest);
    bool can_start = td_printout_can_start(rest, &further) ||
                     td_pytest_shows_run_error(&console->frameworks, rest, &further);
    bool starts = can_start && (!owner || is_further_prefix(further));
    size_t prefix_size = line.size - rest.size + further.size;
    if (starts && prefix_size <= TD_LAUNCHER_LIMIT) {
        TD_TRY(open_printout(console, td_str_head(line, prefix_size), &owner));
        rest = td_str_skip(line, prefix_size);
    } else if (!owner && console->latest_printout &&
               td_printout_add_wrapped(console->latest_printout, line)) {
        return NULL;
    } else if (!owner || owner->prefix.size == 0) {
        TD_TRY(take_line_without_prefix(console, line));
    }
    return owner && owner->is_open ? add_line(console, owner, rest) : NULL;
}
