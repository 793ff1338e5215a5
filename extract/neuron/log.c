#include "extract/neuron/log.h"

#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "base/text.h"
#include "decode/shell.h"
#include "extract/payload.h"

enum { DEEPEST_PASS = 64 };

/* "2025-09-05T19:19:47Z USER 2007 [ModuleForkPass]: text" */
typedef struct {
    int64_t seconds;
    td_str level, pid, component, text;
} entry;

typedef struct {
    td_str name;
    double children;
} running_pass;

typedef TD_VEC(running_pass) pass_stack;

void td_neuron_log_cleanup(td_neuron_log *log) { td_arena_cleanup(&log->arena); }

static int64_t two_digits(td_str text, size_t at)
{
    return (text.data[at] - '0') * 10 + text.data[at + 1] - '0';
}

static bool parse_entry(td_str line, entry *out)
{
    enum { BEFORE_Z = 19 };
    size_t z = td_str_find(td_str_skip(line, BEFORE_Z), "Z ");
    for (; z != TD_NOT_FOUND; z = td_str_find(td_str_skip(line, BEFORE_Z), "Z ")) {
        td_str stamp = line = td_str_skip(line, z), rest = stamp;
        line = td_str_skip(line, 1);
        if (!td_str_eat_form(&rest, "9999-99-99T99:99:99Z "))
            continue;
        out->level = td_str_take(&rest, td_is_upper);
        out->pid = td_str_eat(&rest, " ") ? td_str_take(&rest, td_is_digit) : TD_LITERAL("");
        if (!out->pid.size || !td_str_eat(&rest, " [") ||
            !td_str_cut(rest, "]:", &out->component, &rest))
            continue;
        out->seconds =
            ((two_digits(stamp, 8) * 24 + two_digits(stamp, 11)) * 60 + two_digits(stamp, 14)) *
                60 +
            two_digits(stamp, 17);
        out->text = td_str_trim(rest);
        return true;
    }
    return false;
}

void td_neuron_gather_flags(td_dig *dig, const td_strs *words)
{
    TD_AUTO(td_arena) scratch = {0};
    td_table counts = {0};
    for (size_t i = 0; i < words->count; i++) {
        td_str name = words->items[i], value = TD_LITERAL("");
        if (!td_str_starts(name, "-"))
            continue;
        if (td_str_starts(name, "-O")) {
            value = td_str_skip(name, 2);
            name.size = 2;
        } else if (!td_str_cut(name, "=", &name, &value) && td_str_starts(name, "--") &&
                   i + 1 < words->count && !td_str_starts(words->items[i + 1], "-") &&
                   !td_str_has(words->items[i + 1], "/")) {
            value = words->items[++i];
        }
        int64_t count = td_table_add(&scratch, &counts, name, 1);
        if (!td_str_is_any(name, "--output|-o|--logfile|--verbose"))
            td_dig_gather_value(
                dig,
                td_str_of(td_format(&scratch, "flags[%.*s%s]", TD_FMT(name),
                                    count > 1 ? td_format(&scratch, " #%d", (int)count) : "")),
                value);
    }
}

/* A compile is one lookup. It has no key of its own, so its components' hash is one. */
static void end_compile(td_neuron_log *log)
{
    td_dig *dig = log->dig;
    if (!log->has_own_compile)
        return;
    td_sha256 hash;
    td_sha256_begin(&hash);
    td_neuron_gather_flags(dig, &log->words);
    TD_EACH (component, log->components) {
        td_dig_gather_value(dig, component->name, component->value);
        td_sha256_add(&hash, component->value);
    }
    TD_EACH (word, log->words)
        if (!td_str_has(*word, "/"))
            td_sha256_add(&hash, *word);
    td_sha256_digest digest = td_sha256_end(&hash);
    if (log->started && log->latest >= log->started)
        log->compile->seconds = (double)(log->latest - log->started);
    td_lookup lookup = {TD_CACHE_NEURON,
                        TD_STATE_UNKNOWN,
                        td_format(&dig->arena, "%.20s", digest.hex),
                        .seconds = log->compile->seconds,
                        .compile = log->compile,
                        .rank = -1,
                        .source = log->source};
    td_dig_add_lookup(dig, lookup);
    log->components.count = 0;
    log->names = (td_table){0};
    log->has_own_compile = false;
}

static td_error *add_command(td_neuron_log *log, const char *name, td_str command, uint64_t number)
{
    td_artifact artifact = {.name = name,
                            .kind = TD_KIND_COMMAND,
                            .compile = log->compile,
                            .rank = -1,
                            .source = log->source,
                            .line = number};
    return td_add_file(log->dig, artifact, command, td_format(&log->arena, "%s.txt", name));
}

static td_error *begin_compile(td_neuron_log *log, td_str command, uint64_t number)
{
    td_strs words = td_command_words(&log->arena, command);
    if (words.count < 2 || !td_str_is(words.items[1], "compile"))
        return NULL;
    log->is_neuron = true;
    if (log->compile && log->compile->is_stored)
        return add_command(log, "neuron_command", command, number);
    /* The wrapper prints the command before the compile, and again if it fails. */
    bool is_same = words.count == log->words.count;
    for (size_t i = 1; is_same && i < words.count; i++)
        is_same = td_str_equal(words.items[i], log->words.items[i]);
    if (is_same && !log->has_exited)
        return NULL;

    end_compile(log);
    log->compile = td_dig_add_compile(log->dig, log->source, NULL, -1, "neuron");
    if (!log->compile)
        return td_error_no_memory();
    TD_EACH (word, words)
        if (!log->compile->function && word > words.items + 1 && td_str_has(*word, "/") &&
            !td_str_starts(*word, "-"))
            log->compile->function = td_text_copy(&log->dig->arena, td_path_name(*word));
    log->words = words;
    log->started = log->latest;
    log->job = NULL;
    log->has_own_compile = true;
    log->has_exited = false;
    return add_command(log, "neuron_command", command, number);
}

static void add_component(td_neuron_log *log, const char *name, td_str value)
{
    if (td_table_first(&log->arena, &log->names, td_str_of(name)))
        TD_PUSH(&log->arena, log->components,
                (td_neuron_component){td_str_of(name), td_str_copy(&log->arena, value)});
}

static void read_versions(td_neuron_log *log, td_str text)
{
    static const char *const versions[][2] = {{"neuronx-cc", "Compiler version "},
                                              {"python", "Python version "},
                                              {"numpy", "NumPy version "}};
    td_str version;
    for (size_t i = 0; i < TD_COUNT(versions); i++) {
        if (!td_str_cut(text, versions[i][1], NULL, &version))
            continue;
        td_dig_set_version(log->dig, versions[i][0], td_str_before(version, " "));
        if (i == 0)
            add_component(log, "neuronx-cc", td_str_before(version, " "));
    }
}

/* A pass's own time is what the passes inside it leave. */
static void read_pass(td_neuron_log *log, const entry *e)
{
    td_str name = e->text, seconds;
    bool starts = td_str_eat(&name, "Running ") && td_str_all(name, td_is_dotted);
    if (!starts && !td_str_cut(e->text, " finished after ", &name, &seconds))
        return;
    td_entry *slot = td_table_entry(&log->arena, &log->passes, e->pid);
    if (slot && !slot->value)
        slot->value = TD_NEW(&log->arena, pass_stack);
    pass_stack *stack = slot ? slot->value : NULL;
    if (stack && starts && stack->count < DEEPEST_PASS)
        TD_PUSH(&log->arena, *stack, (running_pass){td_str_copy(&log->arena, name), 0});
    if (!stack || starts)
        return;

    double total = td_str_to_double(seconds) * 1e6, children = 0;
    size_t depth = stack->count;
    while (depth > 0 && !td_str_equal(stack->items[depth - 1].name, name))
        depth--;
    if (depth > 0) {
        children = stack->items[depth - 1].children;
        memmove(stack->items + depth - 1, stack->items + depth,
                (stack->count-- - depth) * sizeof *stack->items);
    }
    /* Forked passes run side by side, so the parent is the nearest one of another name. */
    for (depth = depth ? depth - 1 : stack->count;
         depth > 0 && td_str_equal(stack->items[depth - 1].name, name);)
        depth--;
    if (depth > 0 && total >= 0)
        stack->items[depth - 1].children += total;
    td_add_phase_time(td_table_entry(&log->dig->arena, &log->dig->phases, name), total - children);
}

static bool is_in_code(char c) { return td_is_upper(c) || c == '_'; }

/* "[NCC_ILLC059] message", or an older "[TEN404] message". */
static bool find_error(td_str text, td_exception *out)
{
    while (td_str_cut(text, "[", NULL, &text)) {
        td_str rest = text, letters = td_str_take(&rest, is_in_code);
        if (letters.size && (letters.size <= 3 || td_str_starts(letters, "NCC_")) &&
            td_str_eat_form(&rest, "999] ")) {
            *out =
                (td_exception){td_str_head(text, letters.size + 3),
                               td_str_trim(td_str_before(rest, " - Please open a support ticket"))};
            return true;
        }
    }
    return false;
}

static void add_failure(td_neuron_log *log, td_exception error)
{
    td_failure failure = {.info = {.rank = -1, .stage = "neuron", .where = log->job},
                          .compile = log->compile,
                          .source = log->source};
    td_dig_add_failure(log->dig, failure, error);
    log->is_neuron = true;
}

static void read_exit(td_neuron_log *log, td_str status)
{
    log->has_exited = true;
    if (!log->compile || log->compile->status == TD_COMPILE_FAILED)
        return;
    log->compile->status = TD_COMPILE_OK;
    log->compile->phase = NULL;
    if (!td_str_is(status, "0"))
        add_failure(log, (td_exception){
                             TD_LITERAL("NonZeroExit"),
                             td_str_of(td_format(
                                 &log->arena, "neuronx-cc exited with %.*s, and gave no error code",
                                 TD_FMT(status)))});
}

static td_error *read_entry(td_neuron_log *log, const entry *e, uint64_t number)
{
    td_str text = e->text, what, value;
    td_exception error;
    log->latest = e->seconds;
    if (td_str_is(e->component, "root") && td_str_has(td_str_before(text, " "), "neuronx-cc"))
        return begin_compile(log, text, number);
    if (td_str_eat(&text, "Replay this job by calling: "))
        return add_command(log, "replay_command", text, number);
    if (td_str_eat(&text, "Executing: ") || td_str_eat(&text, "Executing /"))
        return add_command(log, "tool_command",
                           td_str_tail(e->text, text.size + td_str_starts(e->text, "Executing /")),
                           number);

    if (td_str_starts(text, "NeuronX Compiler version")) {
        read_versions(log, text);
        log->is_neuron = true;
    } else if (td_str_eat(&text, "IR signature: ") && td_str_cut(text, " for ", &value, &what)) {
        add_component(log, td_format(&log->arena, "signature[%.*s]", TD_FMT(what)), value);
    } else if (td_str_eat(&text, "Starting job job.")) {
        log->job = td_format(&log->dig->arena, "job %.*s", TD_FMT(td_str_before(text, ".")));
    } else if (td_str_eat(&text, "Subcommand returned with exitcode=")) {
        read_exit(log, text);
    } else if (td_str_cut(text, "ru_maxrss:", NULL, &value)) {
        uint64_t megabytes = 0;
        value = td_str_trim(value);
        td_str_eat_u64(&value, &megabytes);
        log->peak_megabytes = TD_MAX(log->peak_megabytes, megabytes);
    } else if (td_str_is_any(e->level, "ERROR|USER|CRITICAL") && find_error(text, &error)) {
        add_failure(log, error);
    } else {
        read_pass(log, e);
    }
    return NULL;
}

static td_error *read_wrapper_line(td_neuron_log *log, td_str line, uint64_t number)
{
    td_str command, rest = line;
    td_exception error;
    bool has_failed = td_str_cut(line, "Failed compilation with ", NULL, &command) &&
                      td_str_cut(command, "]: ", &command, &rest);
    command.size += has_failed;
    if (has_failed || td_str_cut(line, "Call compiler with cmd: ", NULL, &command))
        TD_TRY(begin_compile(log, command, number));
    log->awaits_error |= has_failed;
    if ((log->awaits_error || td_str_has_any(line, "[ERROR] [NCC_|[INTERNAL_ERROR] [NCC_")) &&
        find_error(rest, &error)) {
        add_failure(log, error);
        log->awaits_error = false;
    } else if (log->awaits_error && td_str_trim(rest).size) {
        log->last_words = td_text_clip(&log->arena, td_str_trim(rest), 400);
    }
    return NULL;
}

td_error *td_neuron_log_take(td_neuron_log *log, td_str line, uint64_t number)
{
    entry e;
    if (parse_entry(line, &e))
        return read_entry(log, &e, number);
    if (log->awaits_error || td_str_has_any(line, "neuronx-cc|[NCC_"))
        return read_wrapper_line(log, line, number);
    return NULL;
}

bool td_neuron_log_finish(td_neuron_log *log)
{
    td_compile *compile = log->compile;
    if (log->awaits_error && compile && compile->status != TD_COMPILE_FAILED)
        add_failure(log, (td_exception){TD_LITERAL("NonZeroExit"), td_str_of(log->last_words)});
    if (log->has_own_compile && log->job && !log->has_exited && compile &&
        compile->status == TD_COMPILE_OK) {
        compile->status = TD_COMPILE_INCOMPLETE;
        compile->phase = log->job;
    }
    end_compile(log);
    if (log->is_neuron && log->peak_megabytes)
        td_dig_remark(log->dig, log->source,
                      td_format(&log->arena, "neuronx-cc's peak memory was %" PRIu64 " MB.",
                                log->peak_megabytes));
    return log->is_neuron;
}
