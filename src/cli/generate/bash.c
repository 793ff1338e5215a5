#include "cli/generate/generate.h"

/* Readline completes file names whenever the function offers nothing, unless told otherwise. */
static const char opening[] =
    "# Completion of torchdig for bash.\n"
    "_torchdig() {\n"
    "    local word=$2 option=$3 options= choices=\n"
    "    # Bash splits --kind=graph into three words.\n"
    "    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n";

static const char closing[] =
    "    if [[ $choices ]]; then\n"
    "        compopt +o default\n"
    "        local last=${word##*,}\n"
    "        mapfile -t COMPREPLY < <(compgen -P \"${word%\"$last\"}\" -W \"$choices\" -- "
    "\"$last\")\n"
    "    elif [[ $word == -* ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n"
    "    elif ((COMP_CWORD == 1)); then\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"$commands\" -- \"$word\")\n"
    "    fi\n"
    "}\n"
    "complete -o default -F _torchdig torchdig\n";

static void print_commands(td_out *out)
{
    td_print(out, "    local commands='help");
    for (const cli_command *const *command = cli_commands; *command; command++)
        td_print(out, " %s", (*command)->name);
    td_print(out, "'\n    case ${COMP_WORDS[1]} in\n");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        td_print(out, "    %s) options='", (*command)->name);
        for (int i = 0; i < OPT_COUNT; i++)
            if (cli_takes(*command, i))
                td_print(out, " --%s", cli_options[i].name);
        td_print(out, "' ;;\n");
    }
    td_print(out, "    help) choices=$commands ;;\n"
                  "    -*) options='--help --version' ;;\n"
                  "    esac\n");
}

static void print_values(td_out *out)
{
    td_print(out, "    case $option in\n");
    for (int i = 0; i < OPT_COUNT; i++) {
        const cli_option *option = &cli_options[i];
        if (!option->value || cli_names_file(i))
            continue;
        td_print(out, "    --%s", option->name);
        if (option->letter)
            td_print(out, " | -%c", option->letter);
        const char *choices = cli_choices(out, i);
        if (choices)
            td_print(out, ") choices='%s' ;;\n", choices);
        else
            td_print(out, ") compopt +o default; return ;;\n");
    }
    td_print(out, "    esac\n");
}

void cli_generate_bash(td_out *out)
{
    td_print(out, "%s", opening);
    print_commands(out);
    print_values(out);
    td_print(out, "%s", closing);
}
