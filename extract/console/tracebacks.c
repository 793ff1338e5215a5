/* Tracebacks that Python or a framework printed, and the failures in them. */
#include "base/text.h"
#include "extract/console/state.h"
#include "extract/payload.h"

/* How many lines of a message are kept, since nothing marks its end; and how many tracebacks may be
 * on their way at once. */
enum { MESSAGE_LINES = 2000, OPEN_PRINTOUTS = 1024 };

static const char heading[] = "Traceback (most recent call last)";
static const char compile_errors[] =
    "BackendCompilerFailed|InductorError|InternalTorchDynamoError|TorchRuntimeError|Unsupported|"
    "LoweringException|CppCompileError|SubprocException|FailOnRecompileLimitHit";

static bool is_compile_error(td_str text, const td_traceback *traceback)
{
    td_str type = traceback->raised.type;
    if (type.size == 0 ||
        td_str_is_any(type, "ChildFailedError|KeyboardInterrupt|SystemExit|SignalException"))
        return false;
    return traceback->stage || td_str_is_any(type, compile_errors) ||
           td_str_starts_any(text, "torch._dynamo.exc.|torch._inductor.exc.");
}

static bool has_artifact(const td_compile *compile, const char *name)
{
    TD_EACH (artifact, compile->artifacts)
        if (td_same((*artifact)->name, name))
            return true;
    return false;
}

/* A traceback names no process. One whose last compile never got built is the likely one. */
static td_logger *find_logger(const td_console *console, int rank)
{
    td_logger *best = NULL;
    TD_EACH (entry, console->loggers.entries) {
        td_logger *logger = entry->value;
        if (!logger || !logger->latest || (rank >= 0 && logger->rank >= 0 && logger->rank != rank))
            continue;
        bool is_open = !logger->has_finished, best_is_open = best && !best->has_finished;
        if (!best || is_open > best_is_open ||
            (is_open == best_is_open && logger->latest_line > best->latest_line))
            best = logger;
    }
    return best;
}

static td_compile *find_compile(const td_logger *logger, const td_failure *failure)
{
    td_compile *compile = logger ? logger->latest : NULL;
    if (!compile || compile->status == TD_COMPILE_FAILED)
        return compile;
    /* Dynamo fails before it logs a graph, so a compile that has one is an earlier, healthy one. */
    if (td_same(failure->info.stage, "dynamo"))
        return has_artifact(compile, "dynamo_output_graph") || logger->has_finished ? NULL
                                                                                    : compile;
    for (size_t i = logger->compiles.entries.count;
         failure->is_backward && logger->has_finished && i > 0; i--) {
        td_compile *earlier = logger->compiles.entries.items[i - 1].value;
        if (earlier && has_artifact(earlier, "aot_backward_graph"))
            return earlier;
    }
    return compile;
}

td_error *td_console_add_failure(td_console *console, td_str text, int rank, uint64_t line,
                                 td_logger *logger, td_frame place)
{
    td_dig *dig = console->dig;
    td_traceback traceback = td_traceback_parse(text);
    if (traceback.raised.type.size == 0)
        return NULL;
    const char *by_wrapper = td_stage_of_wrapper(traceback.raised.type);
    bool is_telling =
        traceback.stage && !(td_same(traceback.stage, "dynamo") && !td_same(by_wrapper, "dynamo"));
    td_failure failure = {
        .info.rank = rank,
        .info.stage = is_telling && !td_same(by_wrapper, "inductor") ? traceback.stage : by_wrapper,
        .info.where =
            td_dig_place(dig, traceback.user_frame.file.size ? traceback.user_frame : place),
        .source = console->source,
        .is_backward = traceback.is_backward,
    };
    failure.compile = find_compile(logger ? logger : find_logger(console, rank), &failure);
    console->is_ours = true;
    size_t known = dig->failures.count;
    td_dig_add_failure(dig, failure, traceback.raised);
    return td_add_failing_command(dig, known, line);
}

static td_error *end_printout(td_console *console, td_printout *printout)
{
    printout->is_open = false;
    td_str text = td_buf_str(&printout->text);
    td_traceback traceback = td_traceback_parse(text);
    if (!is_compile_error(text, &traceback)) {
        td_str first_line = td_text_first_line(traceback.raised.message);
        if (traceback.raised.type.size && !td_str_is(traceback.raised.type, "ChildFailedError"))
            console->other_error = td_format(
                &console->arena, "It has an error from outside the compiler: %.*s: %s",
                TD_FMT(traceback.raised.type), td_text_clip(&console->arena, first_line, 200));
        text = td_buf_str(&printout->cause);
    }
    if (text.size == 0)
        return NULL;
    /* The last graph may still be waiting for the end of its message. */
    TD_TRY(td_console_end_messages(console));
    return td_console_add_failure(console, text, td_launcher_rank(td_buf_str(&printout->prefix)),
                                  printout->line, NULL, (td_frame){0});
}

td_error *td_console_end_printouts(td_console *console, const td_str *launcher)
{
    TD_EACH (each, console->printouts) {
        td_printout *printout = *each;
        td_str rest = launcher ? *launcher : TD_LITERAL("");
        bool is_same = td_launcher_prefix_eat(&rest, td_buf_str(&printout->prefix)) &&
                       rest.size == 0 &&
                       (launcher && launcher->size > 0) == (printout->prefix.size > 0);
        if (printout->is_open && (!launcher || (is_same && printout->has_exception)))
            TD_TRY(end_printout(console, printout));
    }
    return NULL;
}

/* The launcher's prefix, if the line is a traceback's first frame or a compile error by itself. */
static bool find_start(td_str line, td_str *prefix)
{
    td_frame frame;
    td_exception exception;
    if (td_str_cut(line, "  File \"", prefix, NULL) || td_str_cut(line, "File \"", prefix, NULL))
        return td_frame_parse(td_str_skip(line, prefix->size), &frame);
    *prefix = td_str_head(line, 0);
    if (td_frame_parse(line, &frame))
        return true;
    if (!td_str_cut(line, "torch._dynamo.exc.", prefix, NULL) &&
        !td_str_cut(line, "torch._inductor.exc.", prefix, NULL) &&
        !td_str_starts_any(line, "BackendCompilerFailed: |InductorError: "))
        return false;
    /* Not pytest's one-line summary, and not code or prose that mentions the class. */
    td_str rest = td_str_skip(line, prefix->size), before = td_str_trim_end(*prefix);
    return !td_str_has_any(before, "FAILED |ERROR test") && td_exception_parse(rest, &exception) &&
           exception.message.size &&
           (before.size == 0 || !td_is_lower(before.data[before.size - 1]));
}

static td_error *open_printout(td_console *console, td_str prefix, td_printout **out)
{
    td_printout *chosen = NULL;
    TD_EACH (printout, console->printouts)
        if (!chosen || (chosen->is_open &&
                        (!(*printout)->is_open || (*printout)->last_line < chosen->last_line)))
            chosen = *printout;
    if (!chosen || (chosen->is_open && console->printouts.count < OPEN_PRINTOUTS)) {
        chosen = TD_NEW(&console->arena, td_printout);
        if (!chosen)
            return td_error_no_memory();
        TD_PUSH(&console->arena, console->printouts, chosen);
        TD_TRY(td_checkpoint());
    }
    if (chosen->is_open)
        TD_TRY(end_printout(console, chosen));
    chosen->prefix.size = chosen->text.size = chosen->cause.size = chosen->message_lines = 0;
    td_buf_add(&chosen->prefix, prefix);
    chosen->line = console->line;
    chosen->is_open = true;
    chosen->has_exception = false;
    *out = chosen;
    return NULL;
}

/* A framework's own error may be chained to the compiler's, which is still the failure. */
static void chain(td_printout *printout)
{
    td_str text = td_buf_str(&printout->text);
    td_traceback traceback = td_traceback_parse(text);
    if (is_compile_error(text, &traceback)) {
        printout->cause.size = 0;
        td_buf_add(&printout->cause, text);
    }
    printout->text.size = printout->message_lines = 0;
    printout->has_exception = false;
}

static td_error *add_line(td_console *console, td_printout *printout, td_str line)
{
    bool is_chaining =
        td_str_starts_any(line, "During handling of the above|The above exception was the direct");
    bool is_heading = td_str_has(line, heading);
    bool in_worker = (is_chaining || is_heading) &&
                     td_str_has(td_buf_str(&printout->text), "in a subprocess") &&
                     !td_str_has(td_buf_str(&printout->text), "\nSet TORCH");
    td_exception exception;
    printout->last_line = console->line;
    if (is_chaining && !in_worker) {
        chain(printout);
        return NULL;
    }
    if (printout->has_exception &&
        ((is_heading && !in_worker) || ++printout->message_lines > MESSAGE_LINES ||
         td_str_starts_any(line, "Exception ignored|[W|[rank")))
        return end_printout(console, printout);
    printout->has_exception |= td_exception_parse(line, &exception);
    if (printout->text.size > TD_MIB(4))
        return end_printout(console, printout);
    td_buf_add(&printout->text, line);
    td_buf_putc(&printout->text, '\n');
    return NULL;
}

/* An empty prefix fits every line, so the longest prefix that fits says whose line it is. */
static td_printout *find_owner(const td_console *console, td_str *line)
{
    td_printout *owner = NULL;
    td_str whole = *line;
    TD_EACH (each, console->printouts) {
        td_printout *printout = *each;
        td_str rest = whole;
        if (!printout->is_open || !td_launcher_prefix_eat(&rest, td_buf_str(&printout->prefix)))
            continue;
        if (!owner || rest.size < line->size ||
            (rest.size == line->size && printout->last_line > owner->last_line)) {
            owner = printout;
            *line = rest;
        }
    }
    return owner;
}

td_error *td_console_take_printed(td_console *console, td_str line)
{
    td_str rest = line, prefix;
    td_printout *owner = find_owner(console, &rest);
    /* What starts behind a further prefix is another process's. */
    bool starts = find_start(owner ? rest : line, &prefix) &&
                  (!owner || td_str_trim(prefix).size) &&
                  (!owner || td_str_has_any(prefix, "]|)|:"));
    if (starts) {
        prefix = td_str_head(line, line.size - (owner ? rest.size : line.size) + prefix.size);
        TD_TRY(open_printout(console, prefix, &owner));
        rest = td_str_skip(line, prefix.size);
    }
    return owner ? add_line(console, owner, rest) : NULL;
}
