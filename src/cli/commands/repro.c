#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    TD_TRY(cli_open(call, TD_SKIP_CHECKSUMS));
    td_repro_options options = {.filter = cli_filter(call), .raw = call->options[OPT_RAW] != NULL};
    td_target target = cli_target(call);
    if (td_same(target.path, "-"))
        target.path = NULL;
    return td_repro(call->dig, &options, &target, &call->printer);
}

const cli_command cli_repro = {
    .name = "repro",
    .operands = "INPUT...",
    .summary = "Write a script that reproduces the failure",
    .examples = "trace/ -o repro.py\n"
                "trace/ --raw --compile 2/0 --rank 1",
    .options = OPTS_OUTPUT | OPTS_FILTER | OPT(RAW),
    .run = run,
};
