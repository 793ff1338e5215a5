#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    TD_TRY(cli_open(call, TD_SKIP_ARTIFACTS | TD_SKIP_CHECKSUMS));
    td_filter filter = cli_filter(call);
    return td_why(call->dig, &filter, &call->printer);
}

const cli_command cli_why = {
    .name = "why",
    .operands = "INPUT...",
    .summary = "Explain each cache miss of the last input",
    .examples = "monday/ tuesday/\n"
                "old_cache/ new_cache/\n"
                "trace/ --rank 1 --all",
    .options = OPT(COMPILE) | OPT(RANK) | OPT(ALL),
    .run = run,
};
