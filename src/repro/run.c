/*
 * The script's judge writes its verdict to the file that TORCHDIG_VERDICT names:
 *
 *     {"outcome": "same error", "error": "CppCompileError: C++ compile error\n..."}
 *
 * A comparison with eager adds lines to the file that TORCHDIG_REPORT names as it goes.
 * All that is decided here is what to say if Python never got that far.
 */
#include "repro/run.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "base/staged.h"
#include "base/text.h"
#include "base/words.h"
#include "text/error_message.h"

#define VERDICT_VARIABLE "TORCHDIG_VERDICT="
#define REPORT_VARIABLE "TORCHDIG_REPORT="

enum { DETAIL_WIDTH = 240 };

const char *const td_outcome_names[] = {"same error", "other error", "no error", "hang"};

static td_error *save(td_arena *arena, td_staged *folder, const char *name, const td_buf *text,
                      const char **path)
{
    *path = td_format(arena, "%s/%s", folder->temporary, name);
    int fd;
    TD_TRY(td_staged_create(folder, name, &fd));
    td_error *error = td_write_all(fd, td_buf_str(text), *path);
    close(fd);
    return error;
}

static td_names environment_with(td_arena *arena, const char *verdict_path, const char *report_path)
{
    td_names variables = {0};
    for (char **each = environ; *each; each++)
        if (!td_str_starts(td_str_of(*each), VERDICT_VARIABLE) &&
            !td_str_starts(td_str_of(*each), REPORT_VARIABLE))
            TD_PUSH(arena, variables, *each);
    TD_PUSH(arena, variables, td_format(arena, VERDICT_VARIABLE "%s", verdict_path));
    TD_PUSH(arena, variables, td_format(arena, REPORT_VARIABLE "%s", report_path));
    TD_PUSH(arena, variables, NULL);
    return variables;
}

/* Appends nothing if the script left no such file. */
static void read_file(const char *path, td_buf *out)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char bytes[TD_KIB(4)];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        td_buf_add(out, (td_str){bytes, size});
    (void)fclose(file);
}

static td_names read_report(td_arena *arena, const char *path)
{
    TD_AUTO(td_buf) text = {0};
    read_file(path, &text);
    td_names lines = {0};
    for (td_str rest = td_buf_str(&text), line; td_str_next_line(&rest, &line);)
        TD_PUSH(arena, lines, td_format(arena, "%.*s", TD_FMT(line)));
    return lines;
}

/* Triton's first line is only a position, such as "at 1:0:". */
static const char *in_one_line(td_arena *arena, td_str error)
{
    td_str line = td_text_first_line(error), type, message;
    if (!td_str_cut(error, ": ", &type, &message) || type.size >= line.size ||
        !td_is_triton_position(td_text_first_line(message)))
        return td_text_clip(arena, line, DETAIL_WIDTH);
    td_str cause = td_text_first_line(td_message_cause(message));
    const char *said = td_format(arena, "%.*s: %.*s", TD_FMT(type), TD_FMT(cause));
    return td_text_clip(arena, cause.size ? td_str_of(said) : line, DETAIL_WIDTH);
}

/* False if the judge left none. */
static bool read_verdict(td_arena *arena, const char *path, td_verdict *out)
{
    TD_AUTO(td_buf) text = {0};
    read_file(path, &text);
    TD_AUTO(td_json) *verdict = td_json_parse(td_buf_str(&text));
    int outcome =
        td_name_index(td_outcome_names, TD_HANG, td_str_of(td_json_string(verdict, "outcome")));
    if (outcome < 0)
        return false;
    td_str error = td_str_of(td_json_string(verdict, "error"));
    *out = (td_verdict){(td_outcome)outcome, in_one_line(arena, error)};
    return true;
}

static td_verdict without_judge(td_arena *arena, int status, td_str output)
{
    if (WIFSIGNALED(status))
        return (td_verdict){TD_OTHER_ERROR,
                            td_format(arena, "Python was killed by signal %d (%s)",
                                      WTERMSIG(status), strsignal(WTERMSIG(status)))};
    if (WEXITSTATUS(status) == 0)
        return (td_verdict){TD_NO_ERROR, ""};
    td_str last_line = td_str_trim(output);
    td_str_rcut(last_line, "\n", NULL, &last_line);
    return (td_verdict){TD_OTHER_ERROR,
                        last_line.size
                            ? td_text_clip(arena, last_line, DETAIL_WIDTH)
                            : td_format(arena, "Python exited with %d", WEXITSTATUS(status))};
}

td_error *td_script_run(td_arena *arena, const td_script *script, const char *path,
                        const td_repro_options *options, td_verdict *out)
{
    /* A folder of its own, since Python imports from beside a script. It is never committed. */
    TD_AUTO(td_staged) folder = {0};
    td_target target = {td_format(arena, "%s/torchdig-run", td_temporary_folder()), .force = true};
    TD_TRY(td_staged_folder(&folder, &target));
    if (!path)
        TD_TRY(save(arena, &folder, "repro.py", &script->text, &path));
    const char *arguments[] = {options->python, "--", path, NULL, NULL};
    if (script->judge.size) {
        arguments[3] = path;
        TD_TRY(save(arena, &folder, "judge.py", &script->judge, &arguments[2]));
    }
    const char *verdict = td_format(arena, "%s/verdict.json", folder.temporary);
    const char *report = td_format(arena, "%s/report.txt", folder.temporary);
    td_names environment = environment_with(arena, verdict, report);
    TD_TRY(td_checkpoint());

    TD_AUTO(td_buf) output = {0};
    td_deadline deadline = {options->timeout > 0 ? options->timeout : TD_DEFAULT_TIMEOUT_SECONDS};
    td_child child = {.arguments = arguments,
                      .environment = environment.items,
                      .output = td_buf_tail_sink(&output),
                      .errors = td_buf_tail_sink(&output),
                      .advice = TD_PYTHON_ADVICE,
                      .deadline = &deadline};
    int status = 0;
    TD_TRY(td_child_run(&child, &status));
    if (!read_verdict(arena, verdict, out))
        *out = deadline.has_passed
                   ? (td_verdict){TD_HANG,
                                  td_format(arena, "stopped after %g s; --timeout allows more",
                                            deadline.seconds)}
                   : without_judge(arena, status, td_buf_str(&output));
    out->report = read_report(arena, report);
    if (td_same(out->detail, "ModuleNotFoundError: No module named 'torch'"))
        return td_error_new(TD_ERR_USAGE, "%s has no PyTorch; name a Python that has with --python",
                            options->python);
    return td_checkpoint();
}
