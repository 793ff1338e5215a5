/*
 * User names in paths:
 *
 *     /home/NAME   C:\Users\NAME   /global/homes/n/NAME   /home1/01234/NAME   torchinductor_NAME
 */
#include "secrets/finders.h"

/* Large sites put a folder between a root and its users: the name's first letters, or a number. */
typedef enum {
    SHARD_OPTIONAL,
    SHARD_OF_ANY_LETTER, /* Also optional, and a single letter is never the user. */
    SHARD_REQUIRED,      /* Without one, what follows need not be a user. */
} sharding;

/* A number may follow each, as in "home12". */
static const struct {
    const char *name;
    sharding shard;
} roots[] = {
    {"home", SHARD_OPTIONAL},  {"nethome", SHARD_OPTIONAL},    {"users", SHARD_OPTIONAL},
    {"Users", SHARD_OPTIONAL}, {"homes", SHARD_OF_ANY_LETTER}, {"user", SHARD_REQUIRED},
    {"u", SHARD_REQUIRED},     {"sd", SHARD_REQUIRED},         {"scratch", SHARD_REQUIRED},
    {"work", SHARD_REQUIRED},
};

static const char *const shared_folders[] = {"cache", "Shared", "Public", NULL};

/* Of the folders that tools name after the user. */
static const char *const folder_prefixes[] = {"torchinductor_", "pytest-of-", NULL};

static bool is_in_user(char c) { return td_is_in_host(c) || c == '@' || (unsigned char)c >= 0x80; }
static bool is_in_windows_user(char c) { return is_in_user(c) || c == ' '; }

/* JSON spells the letters beyond ASCII as escapes. */
static td_str take_user(td_str *text, bool (*accept)(char))
{
    const char *start = text->data;
    for (;;) {
        td_str_take(text, accept);
        td_str escape = *text;
        if (!td_str_take(&escape, td_is_backslash).size || !td_str_eat(&escape, "u") ||
            !td_has_hex_at(escape, 0, 4) || (td_str_starts(escape, "00") && escape.data[2] < 'a'))
            return (td_str){start, (size_t)(text->data - start)};
        *text = td_str_skip(escape, 4);
    }
}

/* `start` is where the context begins, and `rest` where the name does. */
static void find_user(td_secret_finder *finder, const char *start, td_str rest)
{
    td_skip_colours(&rest);
    td_str near = td_str_head(rest, TD_LONGEST_SECRET_NAME), spaced = near;
    td_str name = take_user(&near, is_in_user), full_name = take_user(&spaced, is_in_windows_user);
    if (td_str_starts(spaced, "\\") && *start == '\\' && !td_str_ends(full_name, " "))
        name = full_name;
    /* A path that was cut short would give half a name. */
    if (td_str_ends(name, "...") || name.size == TD_LONGEST_SECRET_NAME)
        return;
    while (td_str_eat_end(&name, "."))
        continue;
    if (name.size && name.data[0] != '.' && !td_is_mask(name) &&
        !td_matches_word(name, td_str_is, shared_folders))
        td_report_secret(finder, TD_SECRET_USER, start, name);
}

/* In \"torchinductor_worker_logpath\", a setting, the backslash only escapes a quote. */
static bool continues_path(td_str rest)
{
    return td_str_take(&rest, td_is_path_separator).size && !td_is_quote(td_str_at(rest, 0));
}

static bool eat_shard(td_str *path, sharding kind)
{
    td_str next = *path, shard = td_str_take(&next, td_is_alphanumeric);
    if (!td_str_take(&next, td_is_path_separator).size || !td_is_letter(td_str_at(next, 0)))
        return false;
    bool is_initial = shard.size && shard.size <= 2 &&
                      (td_str_equal(td_str_head(next, shard.size), shard) ||
                       (kind == SHARD_OF_ANY_LETTER && shard.size == 1));
    /* Under a scratch folder, a number without a leading zero is more often a job's. */
    bool is_number = shard.size == 5 && td_str_all(shard, td_is_digit) &&
                     (kind != SHARD_REQUIRED || shard.data[0] == '0');
    if (is_initial || is_number)
        *path = next;
    return is_initial || is_number;
}

static void find_user_below_root(td_secret_finder *finder, const td_word *word)
{
    td_str number = word->text, name = td_str_take(&number, td_is_letter), path = word->after;
    if ((number.size && !td_str_all(number, td_is_digit)) ||
        !td_str_take(&path, td_is_path_separator).size)
        return;
    for (size_t i = 0; i < TD_COUNT(roots); i++)
        if (td_str_is(name, roots[i].name) &&
            (eat_shard(&path, roots[i].shard) || roots[i].shard != SHARD_REQUIRED))
            find_user(finder, word->text.data - 1, path);
}

void td_find_user_name(td_secret_finder *finder, const td_word *word)
{
    bool follows_separator = word->before.size && td_is_path_separator(word->text.data[-1]);
    if (!follows_separator && !continues_path(word->after))
        return;
    td_str rest = {word->text.data, word->text.size + word->after.size};
    if (td_eat_word(&rest, folder_prefixes))
        find_user(finder, word->text.data, rest);
    else if (follows_separator)
        find_user_below_root(finder, word);
}
