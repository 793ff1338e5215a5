#include "decode/secrets.h"

#include "decode/cache_names.h"

enum { LONGEST_VALUE = 4096, LONGEST_NAME = 64, KEY_LINES = 200 };

const char *const td_secret_kind_names[] = {
    "token", "secret value", "URL password", "private key line", "user name", "word"};

static bool is_letter(char c) { return td_is_lower(c) || td_is_upper(c); }
static bool is_alphanumeric(char c) { return is_letter(c) || td_is_digit(c); }
static bool is_in_name(char c) { return td_is_word(c) || c == '-'; }
static bool is_in_jwt(char c) { return is_in_name(c) || c == '.'; }
static bool is_in_key_id(char c) { return td_is_upper(c) || td_is_digit(c); }
static bool is_base64(char c) { return is_alphanumeric(c) || c == '+' || c == '/' || c == '='; }
static bool is_separator(char c) { return c == '/' || c == '\\'; }
static bool is_blank(char c) { return c == ' ' || c == '\t'; }

static bool has_any(td_str text, bool (*wanted)(char))
{
    for (size_t i = 0; i < text.size; i++)
        if (wanted(text.data[i]))
            return true;
    return false;
}

/* A long identifier with the same start has neither digits nor capitals. */
static td_str known_token_at(td_str text)
{
    static const struct {
        const char *starts;
        bool (*accept)(char);
        size_t shortest;
    } shapes[] = {
        {"hf_|api_org_|ghp_|gho_|ghu_|ghs_|ghr_|npm_|gsk_|r8_|sk_live_|rk_live_|dapi",
         is_alphanumeric, 30},
        {"github_pat_|wandb_v1_|pypi-AgE|nvapi-|dckr_pat_|xai-|ya29.", is_in_name, 30},
        {"sk-|glpat-|xoxb-|xoxp-|xoxa-|xoxs-|xoxr-|xapp-", is_in_name, 20},
        {"AIza", is_in_name, 35},
        {"AKIA|ASIA", is_in_key_id, 16},
        {"eyJ", is_in_jwt, 40},
    };
    for (size_t i = 0; i < TD_COUNT(shapes); i++) {
        for (td_str starts = td_str_of(shapes[i].starts), start;
             td_str_next(&starts, "|", &start);) {
            if (!td_str_equal(td_str_head(text, start.size), start))
                continue;
            td_str rest = td_str_head(td_str_skip(text, start.size), LONGEST_VALUE);
            td_str body = td_str_take(&rest, shapes[i].accept);
            bool is_too_long = shapes[i].accept == is_in_key_id && body.size > shapes[i].shortest;
            if (body.size >= shapes[i].shortest && !is_too_long &&
                !td_is_cache_hash(td_str_head(text, start.size + body.size), "") &&
                (has_any(body, td_is_digit) || has_any(body, td_is_upper)))
                return td_str_head(text, start.size + body.size);
        }
    }
    return TD_LITERAL("");
}

/* The first three bytes of every shape above, so that most words cost one search. */
static bool may_start_token(td_str text)
{
    static const char starts[] = " hf_ api ghp gho ghu ghs ghr npm gsk r8_ sk_ rk_ dap git wan pyp "
                                 "nva dck xai ya2 sk- glp xox xap AIz AKI ASI eyJ";
    const char word[] = {' ', td_str_at(text, 0), td_str_at(text, 1), td_str_at(text, 2)};
    return memmem(starts, sizeof starts, word, sizeof word) != NULL;
}

typedef enum { NAME_PLAIN, NAME_DOUBTFUL, NAME_SECRET } name_kind;

/* In machine learning a "token" or a "key" is usually just that. */
static name_kind kind_of_name(td_str name)
{
    char letters[LONGEST_NAME];
    td_str tail = td_str_tail(name, sizeof letters), plain = {letters, 0};
    for (size_t i = 0; i < tail.size; i++)
        if (is_letter(tail.data[i]))
            letters[plain.size++] = (char)(tail.data[i] | 0x20);
    bool is_variable = !has_any(name, td_is_lower);
    if (td_str_ends_any(
            plain,
            "secret|secretkey|password|passwd|passphrase|apikey|accesskey|privatekey|accountkey|"
            "licensekey|authtoken|accesstoken|apitoken|refreshtoken|sessiontoken|hftoken|hubtoken"))
        return NAME_SECRET;
    if (td_str_ends(plain, "token") && is_variable &&
        !td_str_ends_any(plain, "eostoken|bostoken|padtoken|pertoken"))
        return NAME_SECRET;
    if (td_str_ends_any(plain, "token|credential|credentials|authorization|bearer|auth") ||
        (is_variable && td_str_ends_any(name, "_KEY|_PASS|_PWD|_PAT") &&
         !td_str_has(name, "CACHE_KEY")))
        return NAME_DOUBTFUL;
    return NAME_PLAIN;
}

static bool is_placeholder(td_str value)
{
    return td_str_is_any(value, "None|null|True|False|true|false|Bearer|Basic|token") ||
           td_str_starts_any(value, "xx|**|$|<|{|%|[|(|Sym(") || td_str_all(value, td_is_space) ||
           (td_str_has(td_str_head(value, 12), "[") && td_str_has(value, "]"));
}

bool td_is_named_secret(td_str name, td_str value)
{
    name_kind kind = name.size <= LONGEST_NAME && value.size >= 3 ? kind_of_name(name) : NAME_PLAIN;
    if (kind == NAME_PLAIN || is_placeholder(value) || value.size > LONGEST_VALUE ||
        td_str_has(value, "\n") || td_is_cache_hash(td_str_skip(value, 1), ""))
        return false;
    return kind == NAME_SECRET ||
           (value.size >= 12 && has_any(value, td_is_digit) && has_any(value, is_letter) &&
            !td_str_has_any(value, " |(|[") && !td_str_starts(value, "/"));
}

static bool is_after_name(char c) { return c == '\'' || c == '"' || c == ']' || c == '\\'; }
static bool is_bare(char c)
{
    return (unsigned char)c > ' ' && c != 0x7F && !strchr("'\"\\,;&)}", c);
}
static bool is_quoted(char c)
{
    return (unsigned char)c >= ' ' && c != '\'' && c != '"' && c != '\\';
}
static bool is_backslash(char c) { return c == '\\'; }

/* NAME=value, "name": "value", ['NAME'] = 'value', --name value and Bearer value. */
static void find_named(td_secret_finder *finder, td_str name, td_str rest)
{
    td_str_take(&rest, is_after_name);
    bool is_spaced = td_str_take(&rest, is_blank).size;
    bool is_assigned = td_str_eat(&rest, "=") || td_str_eat(&rest, ":");
    if (is_assigned ? td_str_starts(rest, "=")
                    : !is_spaced || !(td_str_starts(name, "--") || td_str_is(name, "Bearer")))
        return;
    td_str_take(&rest, is_blank);
    td_str_take(&rest, is_backslash);
    bool has_quote = td_str_eat(&rest, "'") || td_str_eat(&rest, "\"");
    if (!td_str_eat(&rest, "Bearer ") && !td_str_eat(&rest, "Basic "))
        td_str_eat(&rest, "token ");
    td_str context = {name.data, (size_t)(rest.data - name.data)};
    rest = td_str_head(rest, LONGEST_VALUE);
    td_str value = td_str_take(&rest, has_quote ? is_quoted : is_bare);
    /* Code passes secrets on by name: login(password=self.password), secret = torch.ops.f(x). */
    bool is_code = !has_quote && has_any(name, td_is_lower) && !td_str_starts(name, "--") &&
                   (td_str_has_any(value, "(|[") || td_str_has(context, " = ") ||
                    (td_str_all(value, td_is_dotted) && !has_any(value, td_is_digit) &&
                     td_str_has(context, "=")));
    if (!is_code && !td_str_starts(value, "--") && td_is_named_secret(name, value))
        finder->found(finder->user, (td_secret){TD_SECRET_NAMED, context, value});
}

static bool is_in_authority(char c) { return (unsigned char)c > ' ' && !strchr("/'\"\\<>", c); }

/* After "://": user:password@host, or token@host. */
static void find_url_password(td_secret_finder *finder, td_str rest)
{
    td_str login, user, password, near = td_str_head(rest, LONGEST_VALUE);
    if (!td_str_rcut(td_str_take(&near, is_in_authority), "@", &login, NULL))
        return;
    if (!td_str_cut(login, ":", &user, &password))
        password = login.size >= 20 ? login : TD_LITERAL("");
    td_str context = {rest.data - 3, login.size - password.size + 3};
    if (password.size && !is_placeholder(password))
        finder->found(finder->user, (td_secret){TD_SECRET_URL_PASSWORD, context, password});
}

static bool is_in_user(char c)
{
    return is_in_jwt(c) || c == '@' || (unsigned char)c >= 0xA0 || (c & 0xC0) == 0x80;
}
static bool is_in_windows_user(char c) { return is_in_user(c) || c == ' '; }

/* `start` is where the context begins, and `rest` where the name does. */
static void find_user(td_secret_finder *finder, const char *start, td_str rest)
{
    td_str context = {start, (size_t)(rest.data - start)}, near = td_str_head(rest, LONGEST_NAME),
           spaced = near;
    td_str name = td_str_take(&near, is_in_user),
           full_name = td_str_take(&spaced, is_in_windows_user);
    if (td_str_starts(spaced, "\\") && *start == '\\')
        name = full_name;
    /* A path that was cut short would teach half a name. */
    if (td_str_ends(name, "...") || name.size == LONGEST_NAME)
        return;
    while (td_str_eat_end(&name, "."))
        continue;
    if (name.size && name.data[0] != '.' && !td_str_starts(name, "xx") &&
        !td_str_is_any(name, "cache|Shared|Public"))
        finder->found(finder->user, (td_secret){TD_SECRET_USER, context, name});
}

/* Each line of a key is the last run of base64 before a line's end, real or escaped. */
static void find_key_lines(td_secret_finder *finder, td_str text)
{
    while (finder->key_lines_left && text.size) {
        td_str run = td_str_take(&text, is_base64);
        char next = td_str_at(text, 0);
        bool ends_line = !next || strchr("\r\n\\'\"", next) || td_str_starts(text, " -----END");
        if (run.size >= 40 ||
            (ends_line && run.size >= 4 && (run.size >= 16 || !td_str_all(run, td_is_lower))))
            finder->found(finder->user,
                          (td_secret){TD_SECRET_PRIVATE_KEY, td_str_head(run, 0), run});
        if (td_str_starts(text, "-----END"))
            finder->key_lines_left = 0;
        else if (next == '\n' || td_str_starts(text, "\\n"))
            finder->key_lines_left--;
        td_str_take(&text, is_backslash);
        text = td_str_skip(text, 1);
    }
}

static void examine_word(td_secret_finder *finder, td_str text, td_str word, td_str rest)
{
    bool follows_separator = word.data > text.data && is_separator(word.data[-1]);
    bool is_folder = follows_separator || is_separator(td_str_at(rest, 0));
    char last = (char)(word.data[word.size - 1] | 0x20);
    td_str from_word = {word.data, word.size + rest.size}, after = from_word, token;
    if (follows_separator && word.size <= 5 && td_str_is_any(word, "home|users|Users") &&
        td_str_take(&rest, is_separator).size)
        find_user(finder, word.data - 1, rest);
    else if (is_folder &&
             (td_str_eat(&after, "torchinductor_") || td_str_eat(&after, "pytest-of-")))
        find_user(finder, word.data - follows_separator, after);
    else if (td_str_starts(rest, "://"))
        find_url_password(finder, td_str_skip(rest, 3));
    else if (rest.size + word.size >= 20 && may_start_token(from_word) &&
             (token = known_token_at(from_word)).size)
        finder->found(finder->user, (td_secret){TD_SECRET_TOKEN, td_str_head(word, 0), token});
    else if (td_str_is(word, "PRIVATE") && td_str_starts(rest, " KEY") &&
             td_str_has(td_str_tail(td_str_head(text, (size_t)(word.data - text.data)), 24),
                        "BEGIN ")) {
        finder->key_lines_left = KEY_LINES;
        td_str_cut(td_str_head(rest, TD_KIB(64)), "-----", NULL, &rest);
        find_key_lines(finder, rest);
    } else if (word.size >= 4 && strchr("tydenslhr", last) && kind_of_name(word) != NAME_PLAIN)
        find_named(finder, word, rest);
}

void td_find_secrets(td_secret_finder *finder, td_str text)
{
    find_key_lines(finder, text);
    for (td_str rest = text; rest.size;) {
        td_str word = td_str_take(&rest, is_in_name);
        if (word.size == 0) {
            rest = td_str_skip(rest, 1);
            continue;
        }
        examine_word(finder, text, word, rest);
        /* In "\nhf_...", the n belongs to the escape; in "\torchinductor_", the t does not. */
        if (word.size > 1 && word.data > text.data && word.data[-1] == '\\' &&
            strchr("nrt", word.data[0]))
            examine_word(finder, text, td_str_skip(word, 1), rest);
    }
}
