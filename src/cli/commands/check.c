#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    call->warnings_printed = SIZE_MAX; /* They are among the problems. */
    TD_TRY(cli_open(call, TD_SKIP_ARTIFACTS | TD_SKIP_COMPONENTS | TD_SKIP_ENTRIES));
    bool healthy = false;
    TD_TRY(td_check(call->dig, &call->printer, &healthy));
    call->status = healthy ? EXIT_DONE : EXIT_NO;
    return NULL;
}

const cli_command cli_check = {
    .name = "check",
    .operands = "INPUT...",
    .summary = "Name the damaged files in a cache, and change nothing",
    .examples = "/tmp/torchinductor_$USER\n"
                "~/.triton/cache model.pt2 --json",
    .options = OPT(ALL),
    .run = run,
};
