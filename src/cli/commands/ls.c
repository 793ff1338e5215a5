#include "cli/cli.h"
#include "model/filter.h"

static bool lists_any(const td_dig *dig, const td_filter *filter)
{
    TD_EACH (artifact, dig->artifacts)
        if (td_filter_passes_artifact(filter, *artifact))
            return true;
    return false;
}

static td_error *run(cli_call *call)
{
    TD_TRY(cli_open(call, TD_SKIP_COMPONENTS));
    td_filter filter = cli_filter(call);
    TD_TRY(td_list(call->dig, &filter, &call->printer));
    if (!call->printer.json && td_filter_is_set(&filter) && !lists_any(call->dig, &filter))
        cli_say("no artifact fits the filter; `torchdig ls` without it lists them");
    return NULL;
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
