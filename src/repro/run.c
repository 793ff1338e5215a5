#include "repro/run.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"
#include "base/staged.h"
#include "base/text.h"

#define KEPT_OUTPUT TD_MIB(1)

const char *const td_outcome_names[] = {"same error", "other error", "no error"};

static td_error *keep_tail(void *context, td_str bytes)
{
    td_buf *tail = context;
    if (tail->size > 2 * KEPT_OUTPUT) {
        memmove(tail->data, tail->data + tail->size - KEPT_OUTPUT, KEPT_OUTPUT);
        tail->size = KEPT_OUTPUT;
    }
    td_buf_add(tail, bytes);
    return NULL;
}

static td_trial judge(td_arena *arena, const td_script *script, bool raw, int status, td_str output)
{
    const td_failure *failure = script->subject.failure;
    if (WIFSIGNALED(status))
        return (td_trial){TD_OTHER_ERROR,
                          td_format(arena, "Python was killed: %s", strsignal(WTERMSIG(status)))};
    if (WEXITSTATUS(status) == 0)
        return (td_trial){TD_NO_ERROR, ""};

    /* Python also exits with 1 on a syntax error, so the status alone proves nothing. */
    td_exception error = td_exception_unwrap(td_traceback_parse(output).raised);
    bool fits =
        failure ? td_str_is(error.type, failure->info.type) : !raw && td_str_has(output, "judged");
    td_str message = td_text_first_line(error.type.size ? error.message : output);
    const char *detail = td_format(arena, "%.*s%s%s", TD_FMT(error.type),
                                   error.type.size ? ": " : "", td_text_clip(arena, message, 200));
    return (td_trial){fits && WEXITSTATUS(status) == 1 ? TD_SAME_ERROR : TD_OTHER_ERROR, detail};
}

/* In a folder of its own, since Python imports from beside a script. Never committed, it goes
 * again. */
static td_error *save_for_now(td_arena *arena, const td_script *script, td_staged *folder,
                              const char **path)
{
    td_target target = {td_format(arena, "%s/torchdig-run", td_temporary_folder()), .force = true};
    TD_TRY(td_staged_folder(folder, &target));
    *path = td_format(arena, "%s/repro.py", folder->temporary);
    int fd;
    TD_TRY(td_staged_create(folder, "repro.py", &fd));
    td_error *error = td_write_all(fd, td_buf_str(&script->text), *path);
    close(fd);
    return error;
}

td_error *td_script_run(td_arena *arena, const td_script *script, const char *path,
                        const td_repro_options *options, td_trial *out)
{
    TD_AUTO(td_staged) folder = {0};
    if (!path)
        TD_TRY(save_for_now(arena, script, &folder, &path));
    const char *const arguments[] = {options->python, "--", path, NULL};
    TD_AUTO(td_buf) output = {0};
    td_child child = {
        .arguments = arguments, .output = {keep_tail, &output}, .errors = {keep_tail, &output}};
    int status = 0;
    td_error *error = td_child_run(&child, &status);
    if (td_error_code(error) == TD_ERR_IO) {
        TD_AUTO(td_error) *cause = error;
        return td_error_new(TD_ERR_IO, "%s; name a Python that has PyTorch with --python",
                            td_error_message(cause));
    }
    TD_TRY(error);
    if (status && td_str_has(td_buf_str(&output), "ModuleNotFoundError: No module named 'torch'"))
        return td_error_new(TD_ERR_USAGE, "%s has no PyTorch; name a Python that has with --python",
                            options->python);
    *out = judge(arena, script, options->raw, status, td_buf_str(&output));
    return td_checkpoint();
}
