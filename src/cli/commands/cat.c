#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    const char *path = call->operand_count > 1 ? call->operands[--call->operand_count] : NULL;
    TD_TRY(cli_open(call, TD_SKIP_COMPONENTS | TD_SKIP_CHECKSUMS));
    td_filter filter = cli_filter(call);
    return td_cat(call->dig, &filter, path, &call->printer);
}

const cli_command cli_cat = {
    .name = "cat",
    .operands = "INPUT... PATH",
    .summary = "Print one artifact",
    .examples = "trace/ 2_0/fx_graph_runnable.py\n"
                "trace/ --compile 2/0 output_code.py",
    .options = OPTS_FILTER,
    .lacks_json = true,
    .run = run,
};
