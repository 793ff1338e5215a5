#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    td_target target = cli_target(call);
    if (!target.path)
        return td_error_new(TD_ERR_USAGE, "report needs a file to write: add -o report.html");
    TD_TRY(cli_open(call, 0));
    td_filter filter = cli_filter(call);
    return td_report(call->dig, &filter, &target, &call->printer);
}

const cli_command cli_report = {
    .name = "report",
    .operands = "INPUT... -o FILE",
    .summary = "Write one HTML page that works offline",
    .examples = "trace/ -o report.html\n"
                "monday/ tuesday/ --rank 0 -o report.html",
    .options = OPTS_OUTPUT | OPTS_FILTER,
    .run = run,
};
