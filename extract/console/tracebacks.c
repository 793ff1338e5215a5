/* Gathers the lines of the tracebacks that Python or a framework printed, process by process. */
#include "base/text.h"
#include "extract/console/state.h"

/* How much of a traceback is kept, since nothing marks the end of its message. */
enum { MESSAGE_LINES = 2000 };
#define LONGEST_PRINTOUT TD_MIB(4)

static const char heading[] = "Traceback (most recent call last)";

/* What other programs print after a traceback, and no message starts a line with. */
static const char afterwords[] =
    "Exception ignored|[W|[rank|```|srun: |slurmstepd: |wandb: |"
    "======================================================================|"
    "----------------------------------------------------------------------";

/* Some Windows consoles are copied with an empty line after every line. */
static void undo_double_spacing(td_buf *text)
{
    td_str whole = td_buf_str(text), rest, line;
    while (td_str_eat(&whole, "\n"))
        continue;
    size_t count = 0;
    for (rest = whole; td_str_next_line(&rest, &line); count++)
        if (count % 2 && line.size)
            return;
    if (count < 6)
        return;
    text->size = 0;
    for (rest = whole; td_str_next_line(&rest, &line); td_str_eat(&rest, "\n")) {
        memmove(text->data + text->size, line.data, line.size);
        text->size += line.size;
        text->data[text->size++] = '\n';
    }
}

static bool is_pytest(const td_printout *printout)
{
    td_str prefix = td_buf_str(&printout->prefix);
    return td_str_ends(prefix, "  ") && td_str_ends(td_str_trim_end(prefix), "E");
}

static void note_other_error(td_console *console, td_exception raised)
{
    if (td_is_upper(td_str_at(raised.type, 0)) && !td_str_is(raised.type, "ChildFailedError"))
        console->other_error =
            td_format(&console->arena, "It has an error from outside the compiler: %.*s: %s",
                      TD_FMT(raised.type),
                      td_text_clip(&console->arena, td_text_first_line(raised.message), 200));
}

static td_error *end_printout(td_console *console, td_printout *printout)
{
    if (!printout || !printout->is_open)
        return NULL;
    printout->is_open = false;
    console->open_printouts--;
    undo_double_spacing(&printout->text);
    td_str text = td_buf_str(&printout->text);
    td_traceback traceback = td_traceback_parse(text);
    if (traceback.raised.type.size == 0 && td_str_has_any(text, "_dynamo|_inductor|_functorch"))
        console->cut_error = "It has a traceback through the compiler that ends before its "
                             "exception. The lines after it name the error.";
    if (!td_is_compile_error(text, &traceback)) {
        note_other_error(console, traceback.raised);
        text = td_buf_str(&printout->cause);
    }
    td_frame place = {0};
    if (is_pytest(printout))
        place = (td_frame){td_buf_str(&console->test_file), .line = console->test_line};
    return td_console_add_failure(console, text, td_launcher_rank(td_buf_str(&printout->prefix)),
                                  printout->line, NULL, place);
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

static bool starts_compile_error(td_str line)
{
    return td_str_starts_any(line, "torch._dynamo.exc.|torch._inductor.exc.|"
                                   "BackendCompilerFailed: |InductorError: |TorchRuntimeError: ");
}

/* The launcher's prefix, if the line is a traceback's first frame or a compile error by itself. */
static bool find_start(td_str line, td_str *prefix)
{
    td_frame frame;
    td_exception exception;
    if (td_str_cut(line, "File \"", prefix, NULL)) {
        td_str_eat_end(prefix, "  ");
        return td_frame_parse(td_str_skip(line, prefix->size), &frame);
    }
    *prefix = td_str_head(line, 0);
    if (td_frame_parse(line, &frame))
        return true;
    if (!td_str_cut(line, "torch._dynamo.exc.", prefix, NULL) &&
        !td_str_cut(line, "torch._inductor.exc.", prefix, NULL) && !starts_compile_error(line))
        return false;
    /* Not pytest's one-line summary, and not code or prose that mentions the class. */
    td_str rest = td_str_skip(line, prefix->size), before = td_str_trim_end(*prefix);
    return !td_str_has_any(before, "FAILED |ERROR test") && td_exception_parse(rest, &exception) &&
           exception.message.size &&
           (before.size == 0 || !td_is_lower(before.data[before.size - 1]));
}

static void clear_text(td_printout *printout)
{
    printout->text.size = printout->message_lines = 0;
    printout->has_exception = printout->in_worker = false;
}

static td_error *reopen(td_console *console, td_printout *printout)
{
    TD_TRY(end_printout(console, printout));
    clear_text(printout);
    printout->cause.size = 0;
    printout->line = console->line;
    printout->is_open = true;
    console->open_printouts++;
    return NULL;
}

static td_error *open_printout(td_console *console, td_str prefix, td_printout **out)
{
    td_launcher_key(&console->key, prefix);
    console->has_key_of_size[console->key.size] = true;
    td_entry *entry =
        td_table_entry(&console->arena, &console->printouts, td_buf_str(&console->key));
    if (entry && !entry->value)
        entry->value = TD_NEW(&console->arena, td_printout);
    td_printout *printout = *out = entry ? entry->value : NULL;
    if (!printout)
        return td_error_no_memory();
    TD_TRY(reopen(console, printout));
    printout->prefix.size = 0;
    td_buf_add(&printout->prefix, prefix);
    return NULL;
}

/* A framework's own error may be chained to the compiler's, which is still the failure. */
static void chain(td_printout *printout)
{
    undo_double_spacing(&printout->text);
    td_str text = td_buf_str(&printout->text);
    td_traceback traceback = td_traceback_parse(text);
    if (td_is_compile_error(text, &traceback)) {
        printout->cause.size = 0;
        td_buf_add(&printout->cause, text);
    }
    clear_text(printout);
}

static void append(td_printout *printout, td_str line)
{
    td_exception exception;
    if (!printout->has_exception && td_exception_parse(line, &exception)) {
        printout->has_exception = true;
        printout->exception_start = printout->text.size;
        printout->exception_size = line.size;
    }
    printout->in_worker = (printout->in_worker || td_str_has(line, "in a subprocess")) &&
                          !td_str_starts(line, "Set TORCH");
    td_buf_add(&printout->text, line);
    td_buf_putc(&printout->text, '\n');
}

/* Ranks that have no prefixes print the same error into each other's. */
static bool repeats_exception(const td_printout *printout, td_str line)
{
    td_str from = td_str_skip(td_buf_str(&printout->text), printout->exception_start);
    return td_str_equal(td_str_head(from, printout->exception_size), line);
}

static td_error *add_line(td_console *console, td_printout *printout, td_str line)
{
    console->latest_printout = printout;
    if (td_str_ends(line, "  ")) /* A terminal's padding. */
        line = td_str_trim_end(line);
    if (!printout->in_worker &&
        td_str_starts_any(line,
                          "During handling of the above|The above exception was the direct")) {
        chain(printout);
        return NULL;
    }
    if (printout->text.size > LONGEST_PRINTOUT) {
        td_warn(console->dig, console->source, printout->line, "limit",
                "the traceback is longer than the limit of %zu MiB, and was cut there",
                LONGEST_PRINTOUT >> 20);
        return end_printout(console, printout);
    }
    if (printout->has_exception) {
        bool is_own = !printout->in_worker;
        if ((is_own && td_str_has(line, heading)) || ++printout->message_lines > MESSAGE_LINES ||
            td_str_starts_any(line, afterwords))
            return end_printout(console, printout);
        if (is_own && repeats_exception(printout, line))
            return NULL;
        if (is_own && starts_compile_error(line) &&
            !td_str_ends(td_buf_str(&printout->text), "raised:\n"))
            TD_TRY(reopen(console, printout));
    }
    append(printout, line);
    return NULL;
}

static bool fits(const td_printout *printout, td_str *line)
{
    return printout && printout->is_open &&
           td_launcher_prefix_eat(line, td_buf_str(&printout->prefix));
}

/* An empty prefix fits every line, so the longest prefix that fits says whose line it is. */
static td_printout *find_owner(td_console *console, td_str *line)
{
    td_str rest = *line;
    if (console->open_printouts == 0)
        return NULL;
    /* An empty line may have lost its prefix, or a part of it. */
    if (fits(console->latest_printout, &rest) && rest.size == 0) {
        *line = rest;
        return console->latest_printout;
    }
    td_launcher_key(&console->key, *line);
    for (size_t size = console->key.size + 1; size-- > 0;) {
        td_printout *printout =
            console->has_key_of_size[size]
                ? td_table_get(&console->printouts, td_str_head(td_buf_str(&console->key), size))
                : NULL;
        if (fits(printout, line))
            return printout;
    }
    return NULL;
}

/* pytest lists frames as "tests/test_a.py:12: in test_f", and marks only the error with an "E". */
static td_error *take_unowned(td_console *console, td_str line)
{
    td_str file, rest;
    uint64_t number;
    if (td_str_has(line, "Set TORCHDYNAMO_VERBOSE=1 for") && !console->cut_error)
        console->cut_error = "It has PyTorch's advice on a compile error, but not the traceback "
                             "above it, which names the error.";
    if (console->latest_printout && is_pytest(console->latest_printout))
        TD_TRY(end_printout(console, console->latest_printout));
    if (!td_str_cut(line, ".py:", &file, &rest) || !td_str_eat_u64(&rest, &number) ||
        number > INT32_MAX || !(td_str_is(td_str_trim(rest), ":") || td_str_starts(rest, ": in ")))
        return NULL;
    td_str_rcut(file, " ", NULL, &file);
    file.size += strlen(".py");
    if (td_is_user_file(file)) {
        console->test_file.size = 0;
        td_buf_add(&console->test_file, file);
        console->test_line = (int)number;
    }
    return NULL;
}

/* Applications such as ComfyUI print an error's type apart from its message, or not at all. */
static td_str with_exception_type(td_console *console, td_str line)
{
    td_buf *type = &console->reported_type;
    td_str before, after;
    if (td_str_cut(line, "**Exception Type:** ", NULL, &after)) {
        type->size = 0;
        td_buf_printf(type, "%.*s: ", TD_FMT(td_str_trim(after)));
        return TD_LITERAL("");
    }
    if (td_str_ends(td_buf_str(type), ": ") &&
        td_str_cut(line, "**Exception Message:** ", NULL, &after)) {
        td_buf_add(type, after);
        return td_buf_str(type);
    }
    if (console->open_printouts || !td_str_has(line, "' raised:") ||
        !td_str_cut(line, "backend='", &before, &after) ||
        td_str_has(before, "BackendCompilerFailed"))
        return line;
    type->size = 0;
    td_buf_printf(type, "BackendCompilerFailed: backend='%.*s", TD_FMT(after));
    return td_buf_str(type);
}

td_error *td_console_take_printed(td_console *console, td_str line)
{
    line = with_exception_type(console, line);
    td_str rest = line, prefix;
    td_printout *owner = find_owner(console, &rest);
    /* What starts behind a further prefix is another process's, or pytest's. */
    bool starts = find_start(rest, &prefix) &&
                  (!owner || td_str_has_any(prefix, "]|)|:") || td_str_starts(prefix, "E  "));
    size_t length = line.size - rest.size + prefix.size;
    if (starts && length <= TD_LAUNCHER_LIMIT) {
        TD_TRY(open_printout(console, td_str_head(line, length), &owner));
        rest = td_str_skip(line, length);
    } else if (!owner || owner->prefix.size == 0) {
        TD_TRY(take_unowned(console, line));
    }
    return owner ? add_line(console, owner, rest) : NULL;
}
