#include "cli/generate/generate.h"

/* Unescaped, roff turns these into typography that cannot be pasted into a shell. */
static void print_literal(td_out *out, td_str text)
{
    static const char special[] = "-'`~^\\";
    static const char *const escapes[] = {"\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha", "\\e"};
    for (size_t i = 0; i < text.size; i++) {
        const char *found = strchr(special, text.data[i]);
        td_out_bytes(out, found ? td_str_of(escapes[found - special]) : (td_str){text.data + i, 1});
    }
}

static void print_between(td_out *out, const char *before, const char *text, const char *after)
{
    td_print(out, "%s", before);
    print_literal(out, td_str_of(text));
    td_print(out, "%s", after);
}

static void print_options(td_out *out, uint64_t options)
{
    for (int i = 0; i < OPT_COUNT; i++) {
        const cli_option *option = &cli_options[i];
        if (!(options >> i & 1))
            continue;
        td_print(out, ".TP\n");
        if (option->letter)
            td_print(out, "\\fB\\-%c\\fR, ", option->letter);
        print_between(out, "\\fB\\-\\-", option->name, "\\fR");
        if (option->value)
            print_between(out, " \\fI", option->value, "\\fR");
        print_between(out, "\n\\&", option->help, "\n");
        const char *choices = cli_choices(out, i);
        if (choices)
            print_between(out, ".br\nAny of:", choices, "\n");
    }
}

static void print_command(td_out *out, const cli_command *command)
{
    print_between(out, ".SS ", command->name, " ");
    print_between(out, "", command->operands, "\n");
    print_between(out, "\\&", command->summary, ".\n");
    print_options(out, command->options);
    td_print(out, ".PP\n.EX\n");
    for (td_str rest = td_str_of(command->examples), line; td_str_next_line(&rest, &line);) {
        print_between(out, "torchdig ", command->name, " ");
        print_literal(out, line);
        td_print(out, "\n");
    }
    td_print(out, ".EE\n");
}

static const char opening[] =
    ".nr HY 0\n.nh\n.ad l\n"
    ".SH NAME\n"
    "torchdig \\- read what torch.compile and AOTInductor leave behind\n"
    ".SH SYNOPSIS\n"
    "\\fBtorchdig\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]... \\fIINPUT\\fR...\n.br\n"
    "\\fBtorchdig\\fR \\fIINPUT\\fR... (the same as \\fBshow\\fR)\n.br\n"
    "\\fBtorchdig \\-\\-version\\fR\n.br\n"
    "\\fBtorchdig \\-\\-generate\\fR man|bash|zsh|fish\n"
    ".SH DESCRIPTION\n"
    "torchdig says what failed in a compile, writes a script that reproduces it, explains cache\n"
    "misses and packs a bundle for a bug report.\n"
    "It needs no Python, PyTorch or GPU, and runs nothing that it reads without\n"
    "\\fB\\-\\-run\\fR.\n.PP\n"
    "An \\fIINPUT\\fR is a file, a folder, an archive, a bundle, or \\- for standard input.\n"
    "To get one, run your job with \\fBTORCH_TRACE\\fR=some/folder.\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nThe command did its job, also when the log holds a failure.\n"
    ".TP\n1\nThe answer is no: damage was found, no repro can be made, or\n"
    "\\fB\\-\\-fail\\-on\\fR matched.\n"
    ".TP\n2\nWrong usage, no readable input, or the output could not be written.\n"
    ".PP\n\\fBrecord\\fR exits as its job did.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".TP\n.B TMPDIR\nHolds piped and compressed inputs while they are read.\n";

void cli_generate_man(td_out *out)
{
    td_print(out, ".TH TORCHDIG 1 \"\" \"torchdig %s\"\n%s", td_version(), opening);
    td_print(out, ".SH OPTIONS\nThese are common to the commands.\n");
    print_options(out, OPTS_EVERYWHERE);
    td_print(out, ".SH COMMANDS\n");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command(out, *command);
    td_print(out, "%s", closing);
}
