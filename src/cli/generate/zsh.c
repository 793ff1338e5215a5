#include "cli/generate/generate.h"

static const char *quoted(td_out *out, const char *text)
{
    return cli_escaped(out, text, "\"$`\\");
}

static const char *value_of(td_out *out, int option)
{
    const char *name = cli_options[option].value;
    const char *choices = cli_choices(out, option);
    if (!name)
        return "";
    if (choices)
        return td_format(&out->scratch, ":%s:_sequence compadd -%s", name, choices);
    return td_format(&out->scratch, ":%s:%s", name, cli_names_file(option) ? "_files" : " ");
}

static void print_command(td_out *out, const cli_command *command)
{
    td_print(out, "    %s)\n        _arguments -s -S \\\n", command->name);
    for (int i = 0; i < OPT_COUNT; i++) {
        const cli_option *option = &cli_options[i];
        if (!cli_takes(command, i))
            continue;
        const char *help = quoted(out, cli_escaped(out, option->help, "[]"));
        const char *value = value_of(out, i);
        td_print(out, "            \"*--%s%s[%s]%s\" \\\n", option->name, option->value ? "=" : "",
                 help, value);
        if (option->letter)
            td_print(out, "            \"*-%c%s[%s]%s\" \\\n", option->letter,
                     option->value ? "+" : "", help, value);
    }
    td_print(out, "            '%s'\n        ;;\n",
             command->takes_command ? "(-)*:::command:_normal" : "*:input:_files");
}

void cli_generate_zsh(td_out *out)
{
    td_print(out, "#compdef torchdig\n"
                  "local -a subcommands=(\n");
    for (const cli_command *const *command = cli_commands; *command; command++)
        td_print(out, "    \"%s:%s\"\n", (*command)->name, quoted(out, (*command)->summary));
    td_print(out,
             ")\n"
             "if ((CURRENT == 2)); then\n"
             "    _describe command subcommands || _arguments --help --version '*:input:_files'\n"
             "    return\n"
             "fi\n"
             "shift words\n"
             "((CURRENT--))\n"
             "case $words[1] in\n");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command(out, *command);
    td_print(out, "    help) _describe command subcommands ;;\n"
                  "    *) _files ;;\n"
                  "esac\n");
}
