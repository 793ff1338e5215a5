/* Errors for a mistyped command line, each with what was probably meant. */
#ifndef TD_CLI_SUGGEST_H
#define TD_CLI_SUGGEST_H

#include "cli/cli.h"

/* `word` was given for a command. `problem` is what is wrong with it, such as "not a command". */
td_error *cli_unknown_command(const char *word, const char *problem);

/* `argument` is an option that `command` does not take as it stands, such as "--jsno=1" or "-x". */
td_error *cli_unknown_option(const cli_command *command, const char *argument);

#endif
