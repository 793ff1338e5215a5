#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    td_target target = cli_target(call);
    if (!target.path)
        return td_error_new(TD_ERR_USAGE, "extract needs a folder to write: add -o DIR");
    TD_TRY(cli_open(call, TD_SKIP_COMPONENTS));
    td_filter filter = cli_filter(call);
    return td_extract(call->dig, &filter, &target, &call->printer);
}

const cli_command cli_extract = {
    .name = "extract",
    .operands = "INPUT... -o DIR",
    .summary = "Write every artifact into a folder, byte for byte",
    .examples = "trace/ -o out\n"
                "trace/ --kind output_code,kernel -o code",
    .options = OPTS_OUTPUT | OPTS_FILTER,
    .run = run,
};
