/*
 * Starts torchdig_reduce and listens to it; its main.py lists the events. Every result is whole, so
 * the process can be killed at any time, and its candidates then die with it.
 */
#include "reduce/reduction.h"

#include <math.h>
#include <unistd.h>

#include "base/text.h"
#include "reduce/workspace.h"
#include "repro/run.h"

#define NO_PYTORCH "ModuleNotFoundError: No module named 'torch'"
#define ENTRY "import sys; sys.path[0] = sys.argv[1]; import torchdig_reduce.main as m; m.main()"

enum { DETAIL_WIDTH = 400 };

typedef struct {
    const td_reduce_options *options;
    const char *python;
    td_sink keep;
    td_reduction *out;
    td_buf line;   /* The start of one that has not ended. */
    td_buf errors; /* The end of all else that Python printed. */
} listener;

static void listener_cleanup(listener *l)
{
    td_buf_cleanup(&l->line);
    td_buf_cleanup(&l->errors);
}

void td_reduction_cleanup(td_reduction *reduction)
{
    td_arena_cleanup(&reduction->arena);
    td_arena_cleanup(&reduction->found.arena);
    td_script_cleanup(&reduction->whole);
}

static void tell(const listener *l, const td_reduce_progress *progress)
{
    if (l->options->progress)
        l->options->progress(l->options->progress_context, progress);
}

static void on_progress(const listener *l, const td_json *event)
{
    int ops = td_json_index(event, "ops"), runs = td_json_index(event, "runs");
    l->out->runs = TD_MAX(runs, 0);
    l->out->seconds = fmax(td_json_number(event, "seconds"), 0);
    tell(l, &(td_reduce_progress){td_json_string(event, "task"), (size_t)TD_MAX(ops, 0),
                                  (size_t)l->out->runs, l->out->seconds});
}

static void on_note(const listener *l, td_str note)
{
    const char *copy = td_text_copy(&l->out->arena, note);
    TD_PUSH(&l->out->arena, l->out->notes, copy);
    tell(l, &(td_reduce_progress){.note = copy});
}

static td_error *on_trouble(const listener *l, const char *trouble)
{
    if (td_same(trouble, NO_PYTORCH))
        return td_error_new(TD_ERR_IO, "%s has no PyTorch; name a Python that has with --python",
                            l->python);
    return td_error_new(TD_ERR_IO, "%s cannot start the script: %s", l->python, trouble);
}

/* A line such as Triton's "at 1:0:" only leads up to the cause, in which the judge has found the
 * log's. */
static void name_cause(td_reduction *out)
{
    const td_failure *logged = out->whole.subject.failure;
    td_str error = td_str_of(out->found.error);
    if (logged && logged->cause && td_str_ends(error, ":") && !td_str_has(error, logged->cause))
        out->found.error = td_format(&out->found.arena, "%.*s\n%s", TD_FMT(error), logged->cause);
}

/* A line that is no event, such as a launcher's greeting, means nothing. */
static td_error *on_line(listener *l, td_str line)
{
    TD_AUTO(td_json) *event = td_json_parse(line);
    const td_json *progress = td_json_get(event, "progress");
    if (td_json_string(progress, "task"))
        on_progress(l, progress);
    if (td_json_string(event, "note"))
        on_note(l, td_str_of(td_json_string(event, "note")));
    l->out->did_not_reproduce = td_json_string(event, "refusal");
    if (l->out->did_not_reproduce)
        return td_error_new(TD_ERR_NO_ANSWER, "%s", td_json_string(event, "refusal"));
    if (td_json_string(event, "trouble"))
        return on_trouble(l, td_json_string(event, "trouble"));
    bool is_result = td_findings_read(td_json_get(event, "result"), &l->out->found);
    if (is_result)
        name_cause(l->out);
    TD_TRY(td_checkpoint());
    return is_result && l->keep.write
               ? l->keep.write(l->keep.context, td_str_of(l->out->found.script))
               : NULL;
}

static td_error *on_output(void *context, td_str bytes)
{
    listener *l = context;
    for (td_str end; td_str_cut(bytes, "\n", &end, &bytes); l->line.size = 0) {
        td_buf_add(&l->line, end);
        TD_TRY(on_line(l, td_buf_str(&l->line)));
    }
    td_buf_add(&l->line, bytes);
    return NULL;
}

static td_names environment_in(td_arena *arena, const char *folder)
{
    td_names variables = {0};
    for (char **each = environ; *each; each++)
        if (!td_str_starts(td_str_of(*each), "TMPDIR=") &&
            !td_str_starts(td_str_of(*each), "TORCH_TRACE="))
            TD_PUSH(arena, variables, *each);
    TD_PUSH(arena, variables, td_format(arena, "TMPDIR=%s", folder));
    TD_PUSH(arena, variables, NULL);
    return variables;
}

static td_error *explain_early_end(const listener *l, const td_deadline *deadline)
{
    td_reduction *out = l->out;
    if (deadline->has_passed && !out->found.script)
        return td_error_new(TD_ERR_NO_ANSWER,
                            "the whole graph had not failed after %g s; allow more with --timeout, "
                            "or take that for the failure with --hang",
                            deadline->seconds);
    td_str last_line = td_str_trim(td_buf_str(&l->errors));
    td_str_rcut(last_line, "\n", NULL, &last_line);
    const char *why = deadline->has_passed
                          ? td_format(&out->arena, "--timeout allows %g s", deadline->seconds)
                          : td_format(&out->arena, "%s ended%s%s", l->python,
                                      last_line.size ? " with " : " without a word",
                                      td_text_clip(&out->arena, last_line, DETAIL_WIDTH));
    if (!out->found.script)
        return td_error_new(TD_ERR_IO, "nothing was run: %s", why);
    out->seconds = deadline->has_passed ? deadline->seconds : out->seconds;
    on_note(l, td_str_of(td_format(&out->arena, "Stopped early, since %s.", why)));
    return NULL;
}

static td_error *run_python(listener *l, const char *folder, double timeout)
{
    td_names environment = environment_in(&l->out->arena, folder);
    TD_TRY(td_checkpoint());
    td_deadline deadline = {timeout > 0 ? timeout : INFINITY};
    td_child child = {.arguments = (const char *[]){l->python, "-c", ENTRY, folder, NULL},
                      .environment = environment.items,
                      .output = {on_output, l},
                      .errors = td_buf_tail_sink(&l->errors),
                      .advice = TD_PYTHON_ADVICE,
                      .deadline = &deadline};
    int status;
    td_error *error = td_child_run(&child, &status);
    tell(l, &(td_reduce_progress){0});
    TD_TRY(error);
    return l->out->found.is_finished ? NULL : explain_early_end(l, &deadline);
}

td_error *td_reduction_run(td_dig *dig, const td_reduce_options *options, td_sink keep,
                           td_reduction *out)
{
    td_repro_options repro = options->repro ? *options->repro : (td_repro_options){0};
    if (repro.kernel)
        return td_error_new(TD_ERR_USAGE, "a script of one kernel has no graph to reduce");
    if (repro.raw)
        return td_error_new(TD_ERR_USAGE, "PyTorch's own script cannot be reduced");
    TD_AUTO(listener) l = {options, repro.python ? repro.python : "python3", keep, out};
    repro.python = NULL;
    TD_TRY(td_script_make(dig, &repro, &out->whole));
    if (out->whole.is_shell)
        return td_error_new(TD_ERR_NO_ANSWER, "a Neuron compile has no graph that can be reduced");
    for (td_str rest = td_buf_str(&out->whole.cautions), line; td_str_next_line(&rest, &line);)
        on_note(&l, line);

    TD_AUTO(td_staged) folder = {0};
    TD_TRY(td_workspace_make(dig, &out->whole, options, &folder));
    return run_python(&l, folder.temporary, repro.timeout);
}

td_error *td_reduction_try(td_dig *dig, const td_reduce_options *options, td_reduction *out)
{
    td_error *error = td_reduction_run(dig, options, (td_sink){0}, out);
    if (td_error_code(error) != TD_ERR_NO_ANSWER)
        return error;
    TD_AUTO(td_error) *cause = td_error_wrap(error, "nothing was reduced");
    TD_TRY(td_checkpoint());
    on_note(&(listener){options, .out = out}, td_str_of(td_error_message(cause)));
    return NULL;
}
