#include "cli/cli.h"

static td_error *run(cli_call *call)
{
    if (call->operand_count > 1)
        return td_error_new(TD_ERR_USAGE, "inspect takes one file at a time");
    td_inspect_options options = {
        .get = call->options[OPT_GET],
        .source = call->options[OPT_SOURCE],
    };
    return td_inspect(call->operands[0], &options, &call->printer);
}

const cli_command cli_inspect = {
    .name = "inspect",
    .operands = "FILE",
    .summary = "Decode a pickle, checkpoint, .pyc, ELF, .pt2, cache blob or NEFF",
    .examples = "checkpoint.pt\n"
                "compile_fx_inner_0.pkl --get globals\n"
                "debug.cpython-312.pyc --source debug.py",
    .options = OPT(GET) | OPT(SOURCE) | OPT(ALL),
    .run = run,
};
