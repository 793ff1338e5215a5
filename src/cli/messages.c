/* Errors and warnings, on standard error. */
#include <stdlib.h>
#include <unistd.h>

#include "base/wrap.h"
#include "cli/cli.h"

enum { WARNING_ROWS = 5 };

td_printer cli_printer(FILE *file)
{
    bool terminal = isatty(fileno(file));
    bool unwanted = td_str_of(getenv("NO_COLOR")).size || td_same(getenv("TERM"), "dumb");
    return (td_printer){.file = file, .terminal = terminal, .colour = terminal && !unwanted};
}

/* Only a terminal gets it wrapped, so that a saved message can be searched for. */
static void print_message(td_out *out, td_style style, const char *label, const char *message)
{
    td_print_styled(out, style, "%s", label);
    if (!out->printer.terminal) {
        td_print(out, " %s\n", message);
        return;
    }
    td_str rest = td_str_of(td_format(&out->scratch, " %s", message)), line;
    for (size_t column = strlen(label); td_str_next_line(&rest, &line); column = 0)
        td_print_wrapped(out, TD_PLAIN, column, 2, line);
}

void cli_say(const char *message)
{
    td_printer printer = cli_printer(stderr);
    TD_AUTO(td_out) out = td_out_to(&printer);
    print_message(&out, TD_PLAIN, "torchdig:", message);
    TD_AUTO(td_error) *unprinted = td_conclude(td_out_finish(&out));
    if (td_error_code(unprinted) == TD_ERR_NO_MEMORY)
        (void)fputs("torchdig: out of memory\n", stderr);
}

void cli_print_error(const td_error *error) { cli_say(td_error_message(error)); }

td_error *cli_print_warnings(cli_call *call)
{
    td_printer printer = cli_printer(stderr);
    printer.all = call->printer.all;
    TD_AUTO(td_out) out = td_out_to(&printer);
    size_t first = call->warnings_printed;
    while (td_dig_warning(call->dig, call->warnings_printed))
        call->warnings_printed++;
    size_t count = call->warnings_printed - first;
    size_t rows = td_out_rows(&out, count, WARNING_ROWS);
    for (size_t i = 0; i < rows; i++) {
        const td_warning *warning = td_dig_warning(call->dig, first + i);
        print_message(&out, TD_YELLOW, "warning:",
                      td_format(&out.scratch, "%s: %s", warning->where, warning->message));
    }
    if (rows < count)
        td_print(&out, "... and %zu more warnings (`torchdig show --all` lists them)\n",
                 count - rows);
    td_error_free(td_out_finish(&out)); /* A closed standard error is no reason to stop. */
    return td_checkpoint();
}
