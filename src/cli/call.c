/* From arguments to the library's options. */
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/wrap.h"
#include "cli/suggest.h"

enum { FIRST_LONG_OPTION = 256, WARNING_ROWS = 5 };

static int option_of(int code)
{
    for (int i = 0; i < OPT_COUNT; i++)
        if (code == FIRST_LONG_OPTION + i || (code && code == cli_options[i].letter))
            return i;
    return -1;
}

static td_error *refuse(const cli_command *command, int code, const char *argument)
{
    if (code == ':')
        return td_error_new(TD_ERR_USAGE, "%s needs a value: %s", argument,
                            cli_options[option_of(optopt)].help);
    char letter[] = {'-', (char)optopt, '\0'};
    bool is_letter = optopt != 0 && optopt < FIRST_LONG_OPTION;
    return cli_unknown_option(command, is_letter ? letter : argument);
}

/* getopt would take "-force" for "-f -o rce". */
static td_error *refuse_single_dashes(const cli_command *command, char **arguments)
{
    for (; *arguments && !td_same(*arguments, "--"); arguments++) {
        td_str name = td_str_before(td_str_of(*arguments), "=");
        bool is_option = td_str_eat(&name, "-");
        if (!is_option && command->takes_command)
            break;
        for (int i = 0; is_option && i < OPT_COUNT; i++)
            if (td_str_is(name, cli_options[i].name))
                return cli_unknown_option(command, *arguments);
    }
    return NULL;
}

static td_error *missing_operand(const cli_command *command)
{
    return td_error_new(TD_ERR_USAGE, "usage: torchdig %s %s\nFor example: torchdig %s %.*s",
                        command->name, command->operands, command->name,
                        TD_FMT(td_str_before(td_str_of(command->examples), "\n")));
}

td_error *cli_parse(const cli_command *command, int argc, char **argv, cli_call *call)
{
    TD_TRY(refuse_single_dashes(command, argv + 1));
    struct option longs[OPT_COUNT + 1] = {0};
    char letters[2 * OPT_COUNT + 3] = "+:";
    for (int i = 0, count = 0, length = 2; i < OPT_COUNT; i++) {
        const cli_option *option = &cli_options[i];
        if (!cli_takes(command, i))
            continue;
        longs[count++] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_LONG_OPTION + i};
        if (option->letter)
            letters[length++] = option->letter;
        if (option->letter && option->value)
            letters[length++] = ':';
    }

    const char *shorts = command->takes_command ? letters : letters + 1;
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        int option = option_of(code);
        if (option < 0)
            return refuse(command, code, argv[optind - 1]);
        const char **value = &call->options[option];
        bool is_list = optarg && td_str_ends(td_str_of(cli_options[option].value), "S");
        *value = is_list && *value ? td_format(&call->arena, "%s,%s", *value, optarg)
                                   : td_str_of(optarg).data;
    }
    call->operands = (const char *const *)argv + optind;
    call->operand_count = (size_t)(argc - optind);
    call->printer = cli_printer(stdout);
    call->printer.json = call->options[OPT_JSON] != NULL;
    call->printer.all = call->options[OPT_ALL] != NULL;
    if (call->operand_count == 0 && !call->options[OPT_HELP])
        return missing_operand(command);
    if (td_same(call->options[OPT_OUTPUT], "-") && command != &cli_repro)
        return td_error_new(TD_ERR_USAGE, "%s cannot write to standard output; give -o a name",
                            command->name);
    const char *jobs = call->options[OPT_JOBS];
    if (jobs && td_str_to_index(td_str_of(jobs)) < 1)
        return td_error_new(TD_ERR_USAGE, "--jobs takes a number from 1, not '%s'", jobs);
    return td_checkpoint();
}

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

td_error *cli_open(cli_call *call, unsigned skip)
{
    const char *jobs = call->options[OPT_JOBS];
    int threads = jobs ? td_str_to_index(td_str_of(jobs)) : 0;
    td_read_options options = {.skip = skip, .jobs = (unsigned)threads};
    if (isatty(STDERR_FILENO) && !td_same(getenv("TERM"), "dumb")) {
        options.progress = cli_progress_show;
        options.progress_context = &call->progress;
    }
    TD_TRY(td_dig_open(&call->dig, call->operands, call->operand_count, &options));
    return cli_print_warnings(call);
}

td_filter cli_filter(const cli_call *call)
{
    return (td_filter){
        .kind = call->options[OPT_KIND],
        .compile = call->options[OPT_COMPILE],
        .rank = call->options[OPT_RANK],
    };
}

td_target cli_target(const cli_call *call)
{
    const char *path = call->options[OPT_OUTPUT];
    return (td_target){.path = path, .force = call->options[OPT_FORCE] != NULL};
}
