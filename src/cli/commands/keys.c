#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    TD_TRY(cli_open(call, TD_SKIP_ARTIFACTS | TD_SKIP_CHECKSUMS));
    td_keys_options options = {
        .filter = cli_filter(call),
        .key = call->options[OPT_KEY],
        .component = call->options[OPT_COMPONENT],
        .fail_on = call->options[OPT_FAIL_ON],
    };
    size_t unwanted = 0;
    TD_TRY(td_keys(call->dig, &options, &call->printer, &unwanted));
    call->status = unwanted ? EXIT_NO : EXIT_DONE;
    return NULL;
}

const cli_command cli_keys = {
    .name = "keys",
    .operands = "INPUT...",
    .summary = "List cache lookups, and flag what makes keys unstable",
    .examples = "trace/ --key fxa5cd\n"
                "monday/ tuesday/ --component 'inductor_config*fusion'\n"
                "trace/ --fail-on miss,bypass",
    .options = OPT(COMPILE) | OPT(RANK) | OPT(KEY) | OPT(COMPONENT) | OPT(FAIL_ON) | OPT(ALL),
    .run = run,
};
