#include "cli/suggest.h"

enum { LONGEST_WORD = 31 };

typedef struct {
    td_str typed;
    const char *name; /* The closest so far, if any is close. */
    size_t slips;
} guess;

static bool is_same_letter(char typed, char letter)
{
    return typed == letter || (td_is_upper(typed) && typed - 'A' + 'a' == letter);
}

/* How many letters must be added, dropped, replaced or swapped to turn `a` into `b`. */
static size_t count_slips(td_str a, td_str b)
{
    size_t slips[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                slips[i][j] = i + j;
                continue;
            }
            size_t replaced = slips[i - 1][j - 1] + !is_same_letter(a.data[i - 1], b.data[j - 1]);
            size_t shifted = 1 + TD_MIN(slips[i - 1][j], slips[i][j - 1]);
            slips[i][j] = TD_MIN(replaced, shifted);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                slips[i][j] = TD_MIN(slips[i][j], slips[i - 2][j - 2] + 1);
        }
    }
    return slips[a.size][b.size];
}

static guess guess_for(td_str typed)
{
    typed = td_str_head(typed, LONGEST_WORD);
    return (guess){.typed = typed, .slips = 1 + (typed.size + 2) / 3};
}

/* A name cut short or drawn out, as "insp" or "reproduce", counts as one slip. */
static void consider(guess *best, const char *name)
{
    td_str known = td_str_head(td_str_of(name), LONGEST_WORD);
    size_t shared = TD_MIN(best->typed.size, known.size), slips = count_slips(best->typed, known);
    if (shared >= 3 && memcmp(best->typed.data, name, shared) == 0)
        slips = TD_MIN(slips, (size_t)1);
    if (slips < best->slips)
        *best = (guess){best->typed, name, slips};
}

td_error *cli_unknown_command(const char *word, const char *problem)
{
    guess best = guess_for(td_str_of(word));
    for (const cli_command *const *command = cli_commands; *command; command++)
        consider(&best, (*command)->name);
    consider(&best, "help");
    if (best.name)
        return td_error_new(TD_ERR_USAGE, "'%s' is %s; did you mean `torchdig %s`?", word, problem,
                            best.name);
    return td_error_new(TD_ERR_USAGE, "'%s' is %s; `torchdig --help` lists the commands", word,
                        problem);
}

static td_error *not_its_own(const cli_command *command, td_str spelt, int option)
{
    if (option == OPT_JSON)
        return td_error_new(TD_ERR_USAGE, "%s prints bytes as they are, never JSON", command->name);
    TD_AUTO(td_buf) takers = {0};
    for (const cli_command *const *other = cli_commands; *other; other++)
        if (cli_takes(*other, option))
            td_buf_printf(&takers, "%s%s", takers.size ? ", " : "", (*other)->name);
    return td_error_new(TD_ERR_USAGE, "%s has no option %.*s; it goes with %s", command->name,
                        TD_FMT(spelt), td_buf_cstr(&takers));
}

td_error *cli_unknown_option(const cli_command *command, const char *argument)
{
    td_str spelt = td_str_before(td_str_of(argument), "="), name = td_str_skip(spelt, 1);
    bool is_long = td_str_eat(&name, "-");
    guess best = guess_for(name);
    TD_AUTO(td_buf) completions = {0};
    for (int i = 0; i < OPT_COUNT; i++) {
        const cli_option *option = &cli_options[i];
        bool is_named = td_str_is(name, option->name) ||
                        (!is_long && name.size == 1 && name.data[0] == option->letter);
        if (is_named && !cli_takes(command, i))
            return not_its_own(command, spelt, i);
        if (is_named && is_long)
            return td_error_new(TD_ERR_USAGE, "--%s takes no value", option->name);
        if (!cli_takes(command, i) || name.size == 0)
            continue;
        consider(&best, option->name);
        if (td_str_equal(td_str_head(td_str_of(option->name), name.size), name))
            td_buf_printf(&completions, "%s--%s", completions.size ? " or " : "", option->name);
    }
    if (completions.size == 0 && best.name)
        td_buf_printf(&completions, "--%s", best.name);
    if (completions.size)
        return td_error_new(TD_ERR_USAGE, "%s has no option %.*s; did you mean %s?", command->name,
                            TD_FMT(spelt), td_buf_cstr(&completions));
    return td_error_new(TD_ERR_USAGE, "%s has no option %.*s; `torchdig %s --help` lists them",
                        command->name, TD_FMT(spelt), command->name);
}
