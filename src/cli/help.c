#include "cli/cli.h"

static void print_overview(td_out *out)
{
    td_print(out, "torchdig reads what torch.compile and AOTInductor leave behind.\n\n"
                  "Usage: torchdig COMMAND [OPTION]... INPUT...\n"
                  "       torchdig INPUT...          (the same as show)\n\n"
                  "Commands:\n");
    for (const cli_command *const *command = cli_commands; *command; command++)
        td_print(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    td_print(out,
             "\nAn INPUT is a file, a folder, an archive, a bundle, or - for standard input.\n"
             "To get one, run your job with TORCH_TRACE=some/folder.\n"
             "\nExamples:\n"
             "  torchdig record -- python train.py    # run a job and bundle what it compiled\n"
             "  torchdig trace/                       # what happened?\n"
             "  torchdig repro trace/ -o repro.py     # a script that fails in the same way\n"
             "  torchdig why monday/ tuesday/         # why did Tuesday's run compile again?\n"
             "  torchdig bundle trace/                # one masked file for a bug report\n"
             "\n`torchdig COMMAND --help` has options and more examples.\n"
             "`torchdig --generate bash` prints completions; so do zsh and fish.\n");
}

static void print_command(td_out *out, const cli_command *command)
{
    td_print(out, "Usage: torchdig %s [OPTION]... %s\n%s.\n\nOptions:\n", command->name,
             command->operands, command->summary);
    for (int i = 0; i < OPT_COUNT; i++) {
        const cli_option *option = &cli_options[i];
        if (!cli_takes(command, i))
            continue;
        const char *letter = option->letter ? td_format(&out->scratch, "-%c,", option->letter) : "";
        const char *name =
            td_format(&out->scratch, "--%s %s", option->name, option->value ? option->value : "");
        td_print(out, "  %-3s %-19s %s\n", letter, name, option->help);
    }
    td_print(out, "\nExamples:\n");
    for (td_str rest = td_str_of(command->examples), line; td_str_next_line(&rest, &line);)
        td_print(out, "  torchdig %s %.*s\n", command->name, TD_FMT(line));
}

td_error *cli_help(const cli_command *command, FILE *file)
{
    td_printer printer = cli_printer(file);
    TD_AUTO(td_out) out = td_out_to(&printer);
    if (command)
        print_command(&out, command);
    else
        print_overview(&out);
    return td_out_finish(&out);
}
