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
static bool is_backslash(char c) { return c == '\\'; }
static bool is_quote(char c) { return c == '\'' || c == '"'; }
static bool is_in_mask(char c) { return c == 'x'; }

static bool has_any(td_str text, bool (*wanted)(char))
{
    for (size_t i = 0; i < text.size; i++)
        if (wanted(text.data[i]))
            return true;
    return false;
}

static void report(td_secret_finder *finder, td_secret_kind kind, const char *start, td_str value)
{
    td_str context = {start, (size_t)(value.data - start)};
    finder->found(finder->user, (td_secret){kind, context, value});
}

static bool is_in_colour(char c) { return td_is_digit(c) || c == ';'; }

/* Removes a terminal's colour code, raw or escaped. */
static bool eat_colour(td_str *text)
{
    td_str rest = td_str_head(*text, 40);
    bool is_escaped = td_str_take(&rest, is_backslash).size;
    if (is_escaped ? !td_str_eat(&rest, "u001b[") && !td_str_eat(&rest, "x1b[") &&
                         !td_str_eat(&rest, "033[")
                   : !td_str_eat(&rest, "\x1b["))
        return false;
    td_str_take(&rest, is_in_colour);
    if (!td_str_eat(&rest, "m") && !td_str_eat(&rest, "K"))
        return false;
    *text = td_str_skip(*text, (size_t)(rest.data - text->data));
    return true;
}

/* Whether there was more to skip than colours. */
static bool skip(td_str *text, bool (*accept)(char))
{
    bool skipped = false;
    for (;;) {
        if (eat_colour(text))
            continue;
        if (!accept(td_str_at(*text, 0)))
            return skipped;
        *text = td_str_skip(*text, 1);
        skipped = true;
    }
}

static bool is_nothing(char c) { return (void)c, false; }
static bool is_any_hex(char c) { return td_is_hex(c) || (c >= 'A' && c <= 'F'); }

static bool has_hex_at(td_str text, size_t at, size_t count)
{
    return text.size >= at + count && td_str_all((td_str){text.data + at, count}, is_any_hex);
}

size_t td_escape_size(td_str text)
{
    td_str rest = text;
    char first = td_str_at(text, 0), second = td_str_at(text, 1);
    if (first == '%')
        return has_hex_at(text, 1, 2) ? 3 : 0;
    if (first != '\\' && first != '\x1b')
        return 0;
    if (eat_colour(&rest))
        return text.size - rest.size;
    if (second == 'u' && has_hex_at(text, 2, 4))
        return 6;
    if (second == 'x' && has_hex_at(text, 2, 2))
        return 4;
    return second == 'n' || second == 'r' || second == 't' ? 2 : 0;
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

/* A token may be the end of a longer name, as in "run-hf_...". */
static void find_token(td_secret_finder *finder, td_str word, td_str rest)
{
    enum { SHORTEST_TOKEN = 20 };
    if (word.size < SHORTEST_TOKEN &&
        !(td_str_starts(rest, ".") && td_str_starts_any(word, "ya29|eyJ")))
        return;
    for (size_t at = 0; at < TD_MIN(word.size, LONGEST_NAME); at++) {
        td_str from = {word.data + at, word.size + rest.size - at};
        if ((at && is_alphanumeric(from.data[-1])) || !may_start_token(from))
            continue;
        td_str token = known_token_at(from);
        if (token.size) {
            report(finder, TD_SECRET_TOKEN, token.data, token);
            return;
        }
    }
}

/* How random a value must look to be a secret, by the name that holds it. */
typedef enum { NAME_PLAIN, NAME_DOUBTFUL, NAME_LIKELY, NAME_SECRET } name_kind;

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
    if (td_str_ends(plain, "token"))
        return td_str_ends_any(plain, "eostoken|bostoken|padtoken|unktoken|masktoken|pertoken")
                   ? NAME_PLAIN
               : is_variable || td_str_is(name, "--token") ? NAME_LIKELY
                                                           : NAME_DOUBTFUL;
    if (td_str_ends_any(plain, "credential|credentials|authorization|bearer|auth|cookie|"
                               "amzsignature|googsignature|subscriptionkey") ||
        (is_variable && td_str_ends_any(name, "_KEY|_PASS|_PWD|_PAT") &&
         !td_str_has(name, "CACHE_KEY")))
        return td_str_ends_any(name, "DB_PASS|SQL_PASS|SMTP_PASS|REDIS_PASS|PROXY_PASS|MYSQL_PWD")
                   ? NAME_SECRET
                   : NAME_DOUBTFUL;
    return NAME_PLAIN;
}

static bool is_mask(td_str value)
{
    return td_str_take(&value, is_in_mask).size && (!value.size || td_str_all(value, td_is_digit));
}

static bool is_in_variable(char c) { return is_in_key_id(c) || c == '_' || c == '%'; }

static bool is_type(td_str value)
{
    td_str sizes = value;
    td_str_take(&sizes, td_is_dotted);
    return td_str_is_any(
               value, "str|bytes|int|bool|SecretStr|Tensor|torch.Tensor|constexpr|tl.constexpr") ||
           (td_str_starts(sizes, "[") &&
            (td_str_ends(sizes, "]") || td_str_has_any(sizes, "][|, ")));
}

/* A constant, a type, a template's slot or a mask. */
static bool is_placeholder(td_str value)
{
    return td_str_is_any(value, "None|null|True|False|true|false|Bearer|Basic|token|%s") ||
           td_str_starts_any(value, "**|${|$(|%(|<|{|[|(|Sym(") || is_mask(value) ||
           (td_str_starts_any(value, "$|%") && td_str_all(td_str_skip(value, 1), is_in_variable)) ||
           td_str_all(value, td_is_space) || is_type(value);
}

static bool is_in_words(char c) { return is_letter(c) || c == '_' || c == '.'; }

static bool is_secret_value(name_kind kind, td_str value)
{
    if (kind == NAME_PLAIN || value.size < 3 || value.size > LONGEST_VALUE ||
        is_placeholder(value) || td_str_has(value, "\n") ||
        td_is_cache_hash(td_str_skip(value, 1), ""))
        return false;
    if (kind == NAME_SECRET)
        return true;
    if (!has_any(value, is_letter) || td_str_has(value, " ") || td_str_starts(value, "/"))
        return false;
    return kind == NAME_LIKELY
               ? value.size >= 8 &&
                     !(td_str_all(value, is_in_words) && td_str_has_any(value, "_|."))
               : value.size >= 12 && has_any(value, td_is_digit) && !td_str_has_any(value, "(|[");
}

bool td_is_named_secret(td_str name, td_str value)
{
    return name.size <= LONGEST_NAME && is_secret_value(kind_of_name(name), value);
}

static bool is_after_name(char c) { return is_quote(c) || c == ']' || c == '\\'; }
static bool is_visible(char c) { return (unsigned char)c > ' ' && c != 0x7F; }
static bool is_unescaped(char c) { return !is_quote(c) && c != '\\'; }
static bool is_closer(char c) { return c && strchr(",;&)}]", c); }

/* A comma and its like end a value only if a space or the next setting follows. */
static td_str bare_value(td_str text)
{
    size_t size = 0;
    for (char c; is_visible(c = td_str_at(text, size)) && is_unescaped(c); size++) {
        if (!is_closer(c) || (c == ']' && td_str_has(td_str_head(text, size), "[")))
            continue;
        td_str after = td_str_skip(text, size);
        td_str_take(&after, is_closer);
        td_str_take(&after, is_in_jwt);
        if (after.data == text.data + size + 1
                ? !is_visible(td_str_at(after, 0)) || !is_unescaped(after.data[0])
                : is_closer(td_str_at(text, size + 1)) || td_str_starts_any(after, "=|:"))
            break;
    }
    return td_str_head(text, size);
}

/* Up to the quote that is escaped as the opening one was. It never ends inside an escape. */
static td_str quoted_value(td_str text, char quote, size_t backslashes)
{
    for (td_str rest = text;; rest = td_str_skip(rest, 1)) {
        td_str value = td_str_head(text, (size_t)(rest.data - text.data));
        size_t run = td_str_take(&rest, is_backslash).size;
        char c = td_str_at(rest, 0);
        if (c == quote && run <= backslashes)
            return value;
        if ((unsigned char)c < ' ' || (run && c == 'n')) /* It was cut, or a colour follows. */
            return td_str_head(value, td_str_take(&text, is_unescaped).size);
    }
}

/* Code passes secrets on by name: login(password=self.password), SECRET = os.getenv("S"). */
static bool is_code(td_str name, td_str context, td_str value, char next)
{
    if (td_str_starts(name, "--") || td_str_is(name, "Bearer"))
        return td_str_starts(value, "--");
    td_str after = value;
    td_str_take(&after, td_is_dotted);
    bool is_spaced = td_str_has(context, " = "), is_lower = has_any(name, td_is_lower);
    if (td_str_starts_any(after, "(|["))
        return is_spaced || is_lower || td_str_has(value, ".");
    if (after.size || td_is_digit(td_str_at(value, 0)))
        return false;
    return (is_spaced && (is_lower || !has_any(value, td_is_digit))) ||
           td_str_starts_any(value, "self.|args.|os.|torch.|tl.") || td_str_equal(name, value) ||
           (is_lower && !has_any(value, td_is_digit) && td_str_has(context, "=") &&
            (next == ',' || next == ')'));
}

/* NAME=value, "name": "value", ['NAME'] = 'value', ('NAME', 'value'), --name value, Bearer value.
 */
static bool eat_assignment(td_str name, td_str *rest)
{
    bool is_flag = td_str_starts(name, "--"), was_quoted = skip(rest, is_after_name),
         is_spaced = skip(rest, is_blank);
    if (td_str_eat(rest, "=") || td_str_eat(rest, ":"))
        return !td_str_starts_any(*rest, "=|:");
    if (!was_quoted || !td_str_eat(rest, ","))
        return is_spaced && (is_flag || td_str_is(name, "Bearer"));
    td_str next = *rest;
    skip(&next, is_blank);
    skip(&next, is_after_name);
    bool is_next_name = td_str_all(td_str_take(&next, td_is_word), is_in_variable);
    return is_flag || (!has_any(name, td_is_lower) && !is_next_name);
}

/* Each way of escaping spells a value differently, but the stretches between escapes stay. */
static void report_stretches(td_secret_finder *finder, td_str value)
{
    for (td_str rest = value; rest.size;) {
        td_str stretch = td_str_take(&rest, is_unescaped);
        if (stretch.size >= 6 && stretch.size < value.size)
            report(finder, TD_SECRET_NAMED, stretch.data, stretch);
        rest = td_str_skip(rest, TD_MAX(td_escape_size(rest), 1));
    }
}

static void find_named(td_secret_finder *finder, td_str name, name_kind kind, td_str rest)
{
    rest = td_str_head(rest, LONGEST_VALUE);
    if (!eat_assignment(name, &rest))
        return;
    skip(&rest, is_blank);
    if (td_str_starts_any(rest, "b'|b\"|b\\"))
        rest = td_str_skip(rest, 1);
    size_t backslashes = td_str_take(&rest, is_backslash).size;
    char quote = td_str_at(rest, 0);
    if (backslashes && !is_quote(quote))
        return;
    rest = td_str_skip(rest, is_quote(quote));
    skip(&rest, is_nothing);
    if (td_str_eat(&rest, "Bearer ") || td_str_eat(&rest, "Basic ") ||
        td_str_eat(&rest, "token ") || td_str_eat(&rest, "Token "))
        kind = TD_MAX(kind, NAME_LIKELY);
    td_str context = {name.data, (size_t)(rest.data - name.data)};
    td_str value = is_quote(quote) ? quoted_value(rest, quote, backslashes) : bare_value(rest);
    /* In f("password: ", x), the quote closes a string. */
    bool is_false = is_quote(quote) ? td_str_starts_any(value, ", |)| + ")
                                    : is_code(name, context, value, td_str_at(rest, value.size));
    if (is_false || !is_secret_value(kind, value))
        return;
    report(finder, TD_SECRET_NAMED, name.data, value);
    report_stretches(finder, value);
}

static bool is_in_authority(char c) { return is_visible(c) && !strchr("/'\"\\<>", c); }

/* After "://": user:password@host, or token@host. */
static void find_url_password(td_secret_finder *finder, td_str rest)
{
    td_str login, password, near = td_str_head(rest, LONGEST_VALUE);
    if (!td_str_rcut(td_str_take(&near, is_in_authority), "@", &login, NULL))
        return;
    if (!td_str_cut(login, ":", NULL, &password) || password.size == 0)
        password = login.size >= 20 ? td_str_before(login, ":") : TD_LITERAL("");
    if (password.size && !is_placeholder(password))
        report(finder, TD_SECRET_URL_PASSWORD, rest.data - strlen("://"), password);
}

static bool is_in_user(char c) { return is_in_jwt(c) || c == '@' || (unsigned char)c >= 0x80; }
static bool is_in_windows_user(char c) { return is_in_user(c) || c == ' '; }

/* JSON spells the letters beyond ASCII as escapes. */
static td_str take_user(td_str *text, bool (*accept)(char))
{
    const char *start = text->data;
    for (;;) {
        td_str_take(text, accept);
        td_str escape = *text;
        if (!td_str_take(&escape, is_backslash).size || !td_str_eat(&escape, "u") ||
            !has_hex_at(escape, 0, 4) || (td_str_starts(escape, "00") && escape.data[2] < 'a'))
            return (td_str){start, (size_t)(text->data - start)};
        *text = td_str_skip(escape, 4);
    }
}

/* `start` is where the context begins, and `rest` where the name does. */
static void find_user(td_secret_finder *finder, const char *start, td_str rest)
{
    skip(&rest, is_nothing);
    td_str near = td_str_head(rest, LONGEST_NAME), spaced = near;
    td_str name = take_user(&near, is_in_user), full_name = take_user(&spaced, is_in_windows_user);
    if (td_str_starts(spaced, "\\") && *start == '\\' && !td_str_ends(full_name, " "))
        name = full_name;
    /* A path that was cut short would teach half a name. */
    if (td_str_ends(name, "...") || name.size == LONGEST_NAME)
        return;
    while (td_str_eat_end(&name, "."))
        continue;
    if (name.size && name.data[0] != '.' && !is_mask(name) &&
        !td_str_is_any(name, "cache|Shared|Public"))
        report(finder, TD_SECRET_USER, start, name);
}

static bool is_mixed(td_str text)
{
    return has_any(text, td_is_upper) && has_any(text, td_is_lower);
}

/* A key's lines are long runs of base64, and then a short one. Other lines may lie between them,
 * and the key may have been cut, so hashes and words must not count. */
static void find_key_lines(td_secret_finder *finder, td_str text)
{
    while (finder->key_lines_left && text.size) {
        td_str run = td_str_take(&text, is_base64);
        char next = td_str_at(text, 0);
        bool ends_line =
            !next || strchr("\r\n\\", next) || td_str_starts_any(text, " -----END|-----END");
        bool is_long = run.size >= 40 && is_mixed(run);
        bool is_last = finder->follows_key_line && ends_line && run.size && run.size % 4 == 0 &&
                       (is_mixed(run) || td_str_ends(run, "="));
        if (is_long || is_last)
            report(finder, TD_SECRET_PRIVATE_KEY, run.data, run);
        if (is_long || (ends_line && run.size))
            finder->follows_key_line = is_long;
        if (td_str_starts(text, "-----END"))
            finder->key_lines_left = 0;
        else if (next == '\n' || td_str_starts(text, "\\n"))
            finder->key_lines_left--;
        text = td_str_skip(text, TD_MAX(td_escape_size(text), 1));
    }
}

static bool begins_key(td_str before, td_str word, td_str rest)
{
    return td_str_is(word, "PRIVATE") && td_str_starts(rest, " KEY") &&
           td_str_has(td_str_tail(before, 24), "BEGIN ");
}

/* A quick test, by the last letters of the names that kind_of_name() knows. */
static bool may_be_name(td_str word, td_str rest)
{
    char next = td_str_at(rest, 0);
    return word.size >= 4 && word.size <= LONGEST_NAME && next && strchr("=: \t'\"\\\x1b", next) &&
           strchr("tydenslhr", word.data[word.size - 1] | 0x20);
}

/* In \"torchinductor_worker_logpath\", a setting, the backslash only escapes a quote. */
static bool continues_path(td_str rest)
{
    return td_str_take(&rest, is_separator).size && !is_quote(td_str_at(rest, 0));
}

static void examine_word(td_secret_finder *finder, td_str before, td_str word, td_str rest)
{
    bool follows_separator = before.size && is_separator(word.data[-1]);
    td_str after = {word.data, word.size + rest.size};
    find_token(finder, word, rest);
    if (follows_separator && word.size <= 7 && is_separator(td_str_at(rest, 0)) &&
        td_str_is_any(word, "home|homes|home1|home2|nethome|users|Users")) {
        td_str_take(&rest, is_separator);
        find_user(finder, word.data - 1, rest);
    } else if ((td_str_eat(&after, "torchinductor_") || td_str_eat(&after, "pytest-of-")) &&
               (follows_separator || continues_path(rest))) {
        find_user(finder, word.data, after);
    } else if (td_str_starts(rest, "://")) {
        find_url_password(finder, td_str_skip(rest, strlen("://")));
    } else if (begins_key(before, word, rest)) {
        *finder = (td_secret_finder){finder->found, finder->user, KEY_LINES};
        td_str_cut(td_str_head(rest, TD_KIB(64)), "-----", NULL, &rest);
        find_key_lines(finder, rest);
    } else if (may_be_name(word, rest)) {
        name_kind kind = kind_of_name(word);
        if (kind != NAME_PLAIN)
            find_named(finder, word, kind, rest);
    }
}

void td_find_secrets(td_secret_finder *finder, td_str text)
{
    find_key_lines(finder, text);
    for (td_str rest = text; rest.size;) {
        td_str before = td_str_head(text, text.size - rest.size);
        td_str word = td_str_take(&rest, is_in_name);
        if (word.size) {
            examine_word(finder, before, word, rest);
            continue;
        }
        /* In "\nhf_...", the n belongs to the escape; in "\torchinductor_", the t does not. */
        size_t escape = td_str_starts(rest, "\\torchinductor_") ? 0 : td_escape_size(rest);
        rest = td_str_skip(rest, TD_MAX(escape, 1));
    }
}
