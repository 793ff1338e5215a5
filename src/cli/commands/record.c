#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/staged.h"
#include "cli/job.h"
#include "cli/reducing.h"

typedef struct {
    const char *folder, *trace, *console;
    bool is_in_use; /* By a process that still runs. */
} recording;

/* A job may take hours, so a mistake in the options must show before it starts. */
static td_error *check_early(const td_bundle_options *options, const td_target *target)
{
    TD_TRY(td_bundle_check_options(options, target));
    TD_AUTO(td_staged) trial = {0};
    return target->path ? td_staged_file(&trial, target) : NULL;
}

static td_error *prepare(td_arena *arena, recording *r)
{
    const char *parent = td_temporary_folder();
    char absolute[PATH_MAX]; /* The job may change its folder. */
    TD_AUTO(td_buf) name = {0};
    if (!realpath(parent, absolute))
        return td_error_system(errno, "creating a folder in %s", parent);
    td_buf_printf(&name, "%s/torchdig-XXXXXX", absolute);
    td_buf_cstr(&name);
    TD_TRY(td_checkpoint());
    if (!mkdtemp(name.data))
        return td_error_system(errno, "creating a folder in %s", parent);

    r->folder = td_format(arena, "%s", name.data);
    r->trace = td_format(arena, "%s/trace", name.data);
    r->console = td_format(arena, "%s/console.log", name.data);
    if (mkdir(r->trace, 0700) != 0 || setenv("TORCH_TRACE", r->trace, 1) != 0 ||
        setenv("PYTHONUNBUFFERED", "1", 1) != 0)
        return td_error_system(errno, "preparing %s", r->trace);
    return td_checkpoint();
}

/* Removes the folder, unless the job left a trace in it. */
static bool discard(const recording *r)
{
    if (rmdir(r->trace) != 0)
        return false;
    unlink(r->console);
    return rmdir(r->folder) == 0;
}

static void say(const char *text, const char *folder)
{
    td_printer printer = cli_printer(stderr);
    TD_AUTO(td_out) out = td_out_to(&printer);
    td_print(&out, "%s%s\n", text, folder);
    td_error_free(td_out_finish(&out));
}

/* Leaves `call->dig` NULL if the job compiled nothing. */
static td_error *open_recording(cli_call *call, const recording *r)
{
    call->operands = &r->folder;
    call->operand_count = 1;
    td_error *error = cli_open(call, 0);
    call->operands = NULL;
    if (error && td_error_code(error) != TD_ERR_UNRECOGNISED)
        return error;
    td_error_free(error);
    if (!call->dig)
        return NULL;
    const td_compile_info *compile;
    const td_lookup_info *lookup;
    TD_TRY(td_dig_get_compile(call->dig, 0, &compile));
    TD_TRY(td_dig_get_lookup(call->dig, 0, &lookup));
    if (!compile && !lookup && !td_dig_failure(call->dig, 0)) {
        td_dig_close(call->dig);
        call->dig = NULL;
    }
    return NULL;
}

/* Trouble of our own is told, but never hides that the job failed. */
static void note_trouble(cli_call *call, td_error *error)
{
    error = td_conclude(error);
    if (error) {
        cli_print_error(error);
        call->status = call->status ? call->status : EXIT_TROUBLE;
    }
    td_error_free(error);
}

static td_error *show_and_bundle(cli_call *call, const td_bundle_options *options,
                                 const td_target *target)
{
    td_printer printer = cli_printer(stderr);
    printer.json = call->printer.json;
    if (!printer.json) {
        say("\ntorchdig: the job has ended. This is what it compiled.\n", "");
        td_show_options shown = {.will_bundle = true, .will_reduce = options->reduce != NULL};
        /* The bundle matters more than a terminal. */
        td_error_free(td_show_with(call->dig, &shown, &printer, NULL));
        say("", "");
    }
    td_error *error = td_bundle(call->dig, options, target, &printer);
    if (!options->reduce || !error || td_error_code(error) == TD_ERR_INTERRUPTED)
        return error;
    td_bundle_options unreduced = *options; /* The job is not run again for a wrong --python. */
    unreduced.reduce = NULL;
    note_trouble(call, error);
    return td_bundle(call->dig, &unreduced, target, &printer);
}

static void tell_folder(const recording *r, bool is_empty)
{
    if (r->is_in_use)
        say("A process of the job still runs, and goes on recording, unmasked, into ", r->folder);
    else if (!(is_empty && discard(r)))
        say("The trace and the console text are kept, unmasked, in ", r->folder);
}

static void conclude(cli_call *call, const recording *r, const td_bundle_options *options,
                     const td_target *target)
{
    td_error *error = open_recording(call, r);
    bool is_empty = !error && !call->dig;
    if (call->printer.json) /* Then the result is the last thing printed. */
        tell_folder(r, is_empty);
    if (is_empty)
        say("torchdig: nothing was compiled, so there is no bundle", "");
    else
        note_trouble(call, error ? error : show_and_bundle(call, options, target));
    if (!call->printer.json)
        tell_folder(r, is_empty);
}

static bool is_python(const char *program)
{
    td_str name = td_str_of(program);
    td_str_rcut(name, "/", NULL, &name);
    return td_str_starts(name, "python");
}

static td_error *run(cli_call *call)
{
    td_bundle_options options;
    cli_reducing reducing;
    TD_TRY(cli_bundle_options(call, &reducing, &options));
    if (!reducing.repro.python && is_python(call->operands[0]))
        reducing.repro.python = call->operands[0];
    td_target target = cli_target(call);
    TD_TRY(check_early(&options, &target));
    recording r = {"", "", ""};
    TD_TRY(prepare(&call->arena, &r));

    options.environment = (const char *const *)environ;
    cli_job job = {.trace = r.trace};
    td_error *error = cli_job_run(&job, call->operands, r.console);
    call->status = job.status;
    r.is_in_use = job.runs_on;
    note_trouble(call, error);
    if (job.has_started)
        conclude(call, &r, &options, &target);
    else
        discard(&r);
    return NULL;
}

const cli_command cli_record = {
    .name = "record",
    .operands = "-- COMMAND...",
    .summary = "Run a job with tracing on, and bundle the result",
    .examples = "-- python train.py\n"
                "--reduce -- python train.py\n"
                "-o bug.tar.gz -- torchrun --nproc-per-node 2 train.py",
    .options = OPTS_BUNDLE | OPT(REDUCE) | OPTS_REDUCE | OPT(COMPILE) | OPT(RANK),
    .takes_command = true,
    .run = run,
};
