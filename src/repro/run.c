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
    if (td_str_has(error.message, "No module named 'torch'"))
        return (td_trial){TD_OTHER_ERROR,
                          "this Python has no PyTorch; name one that has with --python"};
    td_str message = td_text_first_line(error.type.size ? error.message : output);
    const char *detail = td_format(arena, "%.*s%s%s", TD_FMT(error.type),
                                   error.type.size ? ": " : "", td_text_clip(arena, message, 200));
    return (td_trial){fits && WEXITSTATUS(status) == 1 ? TD_SAME_ERROR : TD_OTHER_ERROR, detail};
}

td_error *td_script_run(td_arena *arena, const td_script *script, const char *path,
                        const td_repro_options *options, td_trial *out)
{
    /* Never committed, so it goes away again. In this folder, --import finds the user's modules. */
    TD_AUTO(td_staged) temporary = {0};
    if (!path) {
        TD_TRY(td_staged_file(&temporary, &(td_target){.path = "repro.py", .force = true}));
        TD_TRY(td_write_all(temporary.fd, td_buf_str(&script->text), temporary.temporary));
        path = temporary.temporary;
    }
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
    *out = judge(arena, script, options->raw, status, td_buf_str(&output));
    return td_checkpoint();
}
