#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    TD_TRY(cli_open(call, TD_SKIP_ARTIFACTS | TD_SKIP_CHECKSUMS | TD_SKIP_COMPONENTS));
    return td_show(call->dig, &call->printer);
}

const cli_command cli_show = {
    .name = "show",
    .operands = "INPUT...",
    .summary = "Say what happened, failures first",
    .examples = "trace/\n"
                "--all rank_0.log.gz rank_1.log.gz\n"
                "--json bundle.tar.gz",
    .options = OPT(ALL),
    .run = run,
};
