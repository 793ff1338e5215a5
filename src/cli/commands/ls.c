#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    TD_TRY(cli_open(call, TD_SKIP_COMPONENTS));
    td_filter filter = cli_filter(call);
    return td_list(call->dig, &filter, &call->printer);
}

const cli_command cli_ls = {
    .name = "ls",
    .operands = "INPUT...",
    .summary = "List the graphs, code and other artifacts",
    .examples = "trace/\n"
                "trace/ --kind kernel --compile 2/0 --rank 0",
    .options = OPTS_FILTER,
    .run = run,
};
