#include "bundle/mask.h"

#include "base/buf.h"

/* A shorter value could be part of any hash or word, so it must stand by itself. */
enum { SHORTEST_ANYWHERE = 6, SHORTEST_CLIPPED = 6 };

/* Words of paths, logs and manifests that people also have for user names or weak passwords. */
static const char common_words[] =
    "root|user|users|home|admin|guest|test|tests|demo|data|work|main|build|runner|ubuntu|default|"
    "torch|pytorch|python|triton|inductor|dynamo|cuda|conda|nvidia|neuron|vllm|model|models|train|"
    "trace|cache|local|site|code|graph|kernel|input|inputs|output|name|line|rank|frame|file|path|"
    "size|kind|type|args|stack|index|format|version|origin|member|compile|stage|message|where|"
    "folder|status|reason|other|binary|command|pickle|guards|report|repro|password|secret|example|"
    "debug|error|none|null|true|false";

struct td_pattern {
    td_str text;
    size_t context_size;
    td_masked *masked;
    struct td_pattern *next; /* No longer than this one. */
};

typedef struct td_pattern pattern;

static bool is_letter(char c) { return td_is_lower(c) || td_is_upper(c); }
static bool is_alphanumeric(char c) { return is_letter(c) || td_is_digit(c); }

static bool is_distinctive(td_secret secret)
{
    if (secret.kind == TD_SECRET_WORD)
        return true;
    size_t shortest = td_str_all(secret.value, td_is_digit) ? 12
                      : secret.kind == TD_SECRET_USER       ? 3
                      : td_str_all(secret.value, is_letter) ? 8
                                                            : 6;
    return (secret.value.size >= shortest || secret.kind == TD_SECRET_PRIVATE_KEY) &&
           !td_str_is_any(secret.value, common_words);
}

/* "xxxxx3": numbered in the order of discovery, so a mask says nothing about its value. */
static const char *make_mask(td_masker *masker, size_t size)
{
    char *mask = td_arena_alloc(&masker->arena, size + 1, 1);
    if (!mask)
        return NULL;
    memset(mask, 'x', size);
    for (size_t number = masker->values.entries.count, at = size; number && at > 1; number /= 10)
        mask[--at] = (char)('0' + number % 10);
    return mask;
}

void td_masker_learn(td_masker *masker, td_secret secret)
{
    td_entry *entry = masker->values.entries.count <= TD_MASKED_VALUE_LIMIT
                          ? td_table_entry(&masker->arena, &masker->values, secret.value)
                          : NULL;
    if (entry && !entry->value && (entry->value = TD_NEW(&masker->arena, td_masked)))
        *(td_masked *)entry->value = (td_masked){
            secret.kind, entry->key, make_mask(masker, secret.value.size), is_distinctive(secret)};
    if (entry && entry->value && secret.context.size)
        td_table_first(&masker->arena, &((td_masked *)entry->value)->contexts, secret.context);
}

static size_t chain_of(const char *text)
{
    return (size_t)(uint8_t)text[0] << 8 | (uint8_t)text[1];
}

static void add_pattern(td_masker *masker, td_masked *masked, td_str context)
{
    TD_AUTO(td_buf) text = {0};
    td_buf_add(&text, context);
    td_buf_add(&text, masked->value);
    pattern *added = TD_NEW(&masker->arena, pattern);
    td_str copy = td_str_copy(&masker->arena, td_buf_str(&text));
    if (!added || copy.size < 2)
        return;
    pattern **link = &masker->patterns[chain_of(copy.data)];
    while (*link && (*link)->text.size > copy.size)
        link = &(*link)->next;
    *added = (pattern){copy, context.size, masked, *link};
    *link = added;
}

td_error *td_masker_prepare(td_masker *masker)
{
    if (masker->values.entries.count > TD_MASKED_VALUE_LIMIT)
        return td_error_new(TD_ERR_LIMIT,
                            "the inputs hold more secrets and user names than the limit of %d",
                            TD_MASKED_VALUE_LIMIT);
    if (masker->values.entries.count)
        masker->patterns = td_arena_alloc(&masker->arena, UINT16_MAX + 1, sizeof *masker->patterns);
    TD_TRY(td_checkpoint());
    TD_EACH (entry, masker->values.entries) {
        td_masked *masked = entry->value;
        if (masked->everywhere)
            add_pattern(masker, masked, TD_LITERAL(""));
        TD_EACH (context, masked->contexts.entries)
            if (!masked->everywhere || masked->value.size < SHORTEST_ANYWHERE)
                add_pattern(masker, masked, context->key);
    }
    return td_checkpoint();
}

static bool stands_alone(td_str text, size_t at, size_t size)
{
    bool follows_escape = at >= 2 && text.data[at - 2] == '\\';
    return (at == 0 || follows_escape || !is_alphanumeric(text.data[at - 1])) &&
           !is_alphanumeric(td_str_at(text, at + size));
}

/* How many bytes at `at` are the pattern's; 0 if it is not there. A report may have cut it short.
 */
static size_t match(const pattern *p, td_str text, size_t at)
{
    td_str here = td_str_head(td_str_skip(text, at), p->text.size);
    size_t same = 2;
    while (same < here.size && here.data[same] == p->text.data[same])
        same++;
    if (same < p->text.size)
        return same >= p->context_size + SHORTEST_CLIPPED &&
                       td_str_starts(td_str_skip(text, at + same), "...")
                   ? same
                   : 0;
    if (p->context_size)
        return is_alphanumeric(td_str_at(text, at + same)) && p->masked->kind == TD_SECRET_USER
                   ? 0
                   : same;
    return same >= SHORTEST_ANYWHERE || stands_alone(text, at, same) ? same : 0;
}

/* The next occurrence from `*at` on, whose place and size are then set. */
static const pattern *find(const td_masker *masker, td_str text, size_t *at, size_t *size)
{
    for (size_t i = *at; masker->patterns && i + 1 < text.size; i++) {
        for (const pattern *p = masker->patterns[chain_of(text.data + i)]; p; p = p->next) {
            if ((*size = match(p, text, i))) {
                *at = i;
                return p;
            }
        }
    }
    return NULL;
}

bool td_mask_text(const td_masker *masker, char *text, size_t size)
{
    size_t at = 0, found_size = 0;
    for (const pattern *p; (p = find(masker, (td_str){text, size}, &at, &found_size));
         at += found_size)
        memcpy(text + at + p->context_size, p->masked->mask, found_size - p->context_size);
    return at > 0;
}

/* A long random secret is no name in the code, even if it stands there. */
static bool may_be_word(const td_masked *masked)
{
    return masked->everywhere &&
           (masked->kind == TD_SECRET_USER ||
            (masked->kind != TD_SECRET_WORD && td_str_all(masked->value, is_letter) &&
             masked->value.size < 20));
}

bool td_masker_has_words(const td_masker *masker)
{
    TD_EACH (entry, masker->values.entries)
        if (entry->value && may_be_word(entry->value))
            return true;
    return false;
}

static bool is_in_path(char c) { return td_is_dotted(c) || c == '-' || c == '@'; }

/* Not a part of a path, and not inside a string or a comment. */
static bool is_name_in_code(td_str code, size_t at, size_t size)
{
    enum { LONGEST_LINE = 4096 };
    td_str before = td_str_tail(td_str_head(code, at), LONGEST_LINE),
           after = td_str_head(td_str_skip(code, at + size), LONGEST_LINE);
    td_str_rcut(before, "\n", NULL, &before);
    size_t quotes = 0;
    for (size_t i = 0; i < before.size; i++)
        quotes += before.data[i] == '\'' || before.data[i] == '"';
    if (quotes % 2 || td_str_has_any(before, "# |// "))
        return false;
    while (before.size && is_in_path(before.data[before.size - 1]))
        before.size--;
    td_str_take(&after, is_in_path);
    return !td_str_ends_any(before, "/|\\") && !td_str_starts_any(after, "/|\\");
}

void td_masker_spare(td_masker *masker, td_str code)
{
    size_t at = 0, size = 0;
    for (const pattern *p; (p = find(masker, code, &at, &size)); at += size)
        if (p->context_size == 0 && may_be_word(p->masked) && is_name_in_code(code, at, size))
            p->masked->everywhere = false;
}
