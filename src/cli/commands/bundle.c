#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    TD_TRY(cli_open(call, 0));
    td_bundle_options options = {.filter = cli_filter(call)};
    td_target target = cli_target(call);
    return td_bundle(call->dig, &options, &target, &call->printer);
}

const cli_command cli_bundle = {
    .name = "bundle",
    .operands = "INPUT...",
    .summary = "Pack a reproducible .tar.gz for a bug report",
    .examples = "trace/\n"
                "trace/ -o report.tar.gz",
    .options = OPTS_OUTPUT | OPT(COMPILE) | OPT(RANK),
    .run = run,
};
