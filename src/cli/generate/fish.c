#include "cli/generate/generate.h"

static const char *quoted(td_out *out, const char *text) { return cli_escaped(out, text, "'\\"); }

static void print_option(td_out *out, const cli_command *command, int id)
{
    const cli_option *option = &cli_options[id];
    td_print(out, "complete -c torchdig -n '__torchdig_runs %s' -l %s", command->name,
             option->name);
    if (option->letter)
        td_print(out, " -s %c", option->letter);
    if (option->value)
        td_print(out, " %s", cli_names_file(id) ? "-r" : "-x");
    const char *choices = cli_choices(out, id);
    if (choices)
        td_print(out, " -a '(__fish_append ,%s)'", choices);
    td_print(out, " -d '%s'\n", quoted(out, option->help));
}

void cli_generate_fish(td_out *out)
{
    td_print(out, "# Completion of torchdig for fish.\n"
                  "function __torchdig_runs\n"
                  "    set -l words (commandline -opc)\n"
                  "    test \"$words[2]\" = \"$argv\"\n"
                  "end\n"
                  "complete -c torchdig -n __torchdig_runs -l help\n"
                  "complete -c torchdig -n __torchdig_runs -l version\n");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        td_print(
            out,
            "complete -c torchdig -n '__torchdig_runs || __torchdig_runs help' -a %s -d '%s'\n",
            (*command)->name, quoted(out, (*command)->summary));
        for (int i = 0; i < OPT_COUNT; i++)
            if (cli_takes(*command, i))
                print_option(out, *command, i);
    }
}
