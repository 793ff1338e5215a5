#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    if (call->operand_count > 1)
        return td_error_new(TD_ERR_USAGE, "verify takes one bundle at a time");
    bool intact = false;
    TD_TRY(td_verify(call->operands[0], &call->printer, &intact));
    call->status = intact ? EXIT_DONE : EXIT_NO;
    return NULL;
}

const cli_command cli_verify = {
    .name = "verify",
    .operands = "BUNDLE",
    .summary = "Check a bundle or an extracted folder against its manifest",
    .examples = "report.tar.gz\n"
                "out/",
    .run = run,
};
