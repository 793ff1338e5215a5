#include "bundle/mask.h"

#include "base/buf.h"

/* A shorter value could be part of any hash or word, so it must stand by itself. */
enum { SHORTEST_ANYWHERE = 6 };

/* What readers of traces and manifests look for, so that nothing may be masked inside it. */
static const char format_words[] =
    "torchdig-bundle|format|version|versions|counters|failures|compiles|recompiles|graph_breaks|"
    "generated|artifacts|omitted|path|size|sha256|kind|name|compile|rank|forward|backward|stage|"
    "direction|type|message|where|folder|inputs|input|status|function|seconds|phase|stored|reason|"
    "holds_data|integrity|verified|mismatch|unchecked|origin|line|member|redacted|failed|other|"
    "incomplete|runnable|graph|guards|output_code|kernel|cache_key|pickle|binary|timeline|command|"
    "log|null|true|false|manifest.json|report.html|repro.py|README.md|SHA256SUMS|has_payload|str|"
    "frame_compile_id|attempt|stack|filename|encoding|dynamo_start|compilation_metrics|torch|"
    "chromium_event|describe_source|inductor";

/* Words of paths, logs and settings that people also have for user names or weak passwords. */
static const char common_words[] =
    "root|user|users|home|admin|guest|test|tests|demo|data|work|main|build|runner|ubuntu|default|"
    "pytorch|python|triton|cuda|cpu|gpu|conda|nvidia|neuron|vllm|model|models|train|trace|local|"
    "site|file|args|index|password|username|secret|example|debug|error|none|dev|app|lib|tmp|max|"
    "min|sum|add|mean|relu|linear|conv|norm|tensor|utils";

static bool is_distinctive(td_secret secret)
{
    if (secret.kind == TD_SECRET_WORD)
        return true;
    size_t shortest = td_str_all(secret.value, td_is_digit)    ? 12
                      : secret.kind == TD_SECRET_USER          ? 3
                      : td_str_all(secret.value, td_is_letter) ? 8
                                                               : 6;
    return (secret.value.size >= shortest || secret.kind == TD_SECRET_PRIVATE_KEY) &&
           !td_str_is_any(secret.value, common_words);
}

/* "xxxxx3": numbered in the order of discovery, so a mask says nothing about its value. A number
 * stays one, as JSON may hold it without quotes. */
static void write_mask(char *mask, td_str value, size_t number)
{
    memset(mask, td_str_all(value, td_is_digit) ? '9' : 'x', value.size);
    for (size_t at = value.size; number && at > 1; number /= 10)
        mask[--at] = (char)('0' + number % 10);
}

static const char *make_mask(td_masker *masker, td_str value)
{
    char *mask = td_arena_alloc(&masker->arena, value.size + 1, 1);
    if (mask)
        write_mask(mask, value, masker->values.entries.count);
    return mask;
}

void td_masker_learn(td_masker *masker, td_secret secret)
{
    td_entry *entry = masker->values.entries.count <= TD_MASKED_VALUE_LIMIT
                          ? td_table_entry(&masker->arena, &masker->values, secret.value)
                          : NULL;
    if (entry && !entry->value && (entry->value = TD_NEW(&masker->arena, td_masked)))
        *(td_masked *)entry->value = (td_masked){
            secret.kind, entry->key, make_mask(masker, secret.value), is_distinctive(secret)};
    if (entry && entry->value && secret.context.size)
        td_table_first(&masker->arena, &((td_masked *)entry->value)->contexts, secret.context);
}

static void add_pattern(td_masker *masker, td_masked *masked, td_str context, td_str value,
                        td_placement where)
{
    TD_AUTO(td_buf) text = {0};
    td_buf_add(&text, context);
    td_buf_add(&text, value);
    td_str copy = td_str_copy(&masker->arena, td_buf_str(&text));
    td_patterns_add(&masker->arena, &masker->patterns,
                    (td_pattern){copy, context.size, where, masked});
}

/* As it was given, and as acme, Acme and ACME. */
static void add_word_patterns(td_masker *masker, td_masked *masked)
{
    td_str word = masked->value, none = TD_LITERAL("");
    td_placement where = word.size >= SHORTEST_ANYWHERE ? TD_ANYWHERE
                         : word.size >= 4               ? TD_OUTSIDE_HASH
                                                        : TD_AS_WORD;
    add_pattern(masker, masked, none, word, where);
    const size_t capitals[] = {0, 1, word.size};
    for (size_t i = 0; i < TD_COUNT(capitals); i++) {
        td_str spelling = td_str_copy(&masker->arena, word);
        char *letters = (char *)spelling.data;
        for (size_t at = 0; at < spelling.size; at++)
            if (td_is_letter(letters[at]))
                letters[at] = (char)(at < capitals[i] ? letters[at] & ~0x20 : letters[at] | 0x20);
        add_pattern(masker, masked, none, spelling, where);
    }
}

static void add_patterns(td_masker *masker, td_masked *masked)
{
    td_str value = masked->value;
    bool is_short = value.size < SHORTEST_ANYWHERE, is_user = masked->kind == TD_SECRET_USER;
    if (masked->kind == TD_SECRET_WORD)
        add_word_patterns(masker, masked);
    else if (masked->everywhere)
        add_pattern(masker, masked, TD_LITERAL(""), value, is_short ? TD_AS_WORD : TD_ANYWHERE);
    if (masked->is_in_code || (is_user && masked->everywhere && is_short))
        add_pattern(masker, masked, TD_LITERAL("/"), value, TD_AS_FOLDER);
    TD_EACH (context, masked->contexts.entries)
        if (!masked->everywhere || is_short || is_user)
            add_pattern(masker, masked, context->key, value,
                        is_user ? TD_AS_WORD_END : TD_ANYWHERE);
}

td_error *td_masker_prepare(td_masker *masker)
{
    if (masker->values.entries.count > TD_MASKED_VALUE_LIMIT)
        return td_error_new(TD_ERR_LIMIT,
                            "the inputs hold more secrets and user names than the limit of %d",
                            TD_MASKED_VALUE_LIMIT);
    TD_TRY(td_checkpoint());
    masker->patterns.list.count = 0;
    TD_EACH (entry, masker->values.entries)
        add_patterns(masker, entry->value);
    td_patterns_index(&masker->arena, &masker->patterns);
    return td_checkpoint();
}

static bool replace_all(const td_masker *masker, char *text, size_t size, size_t shortest)
{
    td_search s = {&masker->patterns, {text, size}, shortest};
    while (td_search_next(&s))
        memcpy(text + s.at + s.found->context_size, ((const td_masked *)s.found->owner)->mask,
               s.size - s.found->context_size);
    return s.found != NULL;
}

bool td_mask_text(const td_masker *masker, char *text, size_t size)
{
    return replace_all(masker, text, size, 0);
}

bool td_mask_data(const td_masker *masker, char *data, size_t size)
{
    return replace_all(masker, data, size, strlen("/bob/"));
}

typedef struct {
    const td_masker *masker;
    bool changed;
} retelling;

static void mask_found(void *context, td_secret secret)
{
    retelling *r = context;
    const td_masked *known = td_table_get(&r->masker->values, secret.value);
    if (!known)
        return;
    memcpy((char *)secret.value.data, known->mask, secret.value.size);
    r->changed = true;
}

bool td_mask_retold(const td_masker *masker, char *text, size_t size)
{
    retelling r = {masker, td_mask_text(masker, text, size)};
    td_secret_finder finder = {mask_found, &r};
    td_find_secrets(&finder, (td_str){text, size});
    return r.changed;
}

const char *td_masked_copy(const td_masker *masker, td_arena *arena, const char *text)
{
    td_str copy = td_str_copy(arena, td_str_of(text));
    return td_mask_retold(masker, (char *)copy.data, copy.size) ? copy.data : text;
}

td_error *td_masker_spare_formats(td_masker *masker)
{
    for (td_search s = {&masker->patterns, td_str_of(format_words)}; td_search_next(&s);) {
        td_masked *masked = s.found->owner;
        if (masked->kind == TD_SECRET_WORD)
            return td_error_new(
                TD_ERR_USAGE,
                "'%s' cannot be masked, since traces and bundles use it themselves; "
                "give a longer text that holds it",
                masked->value.data);
        masked->everywhere = false;
    }
    return NULL;
}

/* A long random secret is no name in the code, even if it stands there. */
static bool may_be_word(const td_masked *masked)
{
    return masked->everywhere &&
           (masked->kind == TD_SECRET_USER ||
            (masked->kind != TD_SECRET_WORD && td_str_all(masked->value, td_is_letter) &&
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

/* Not a part of a path, and not in a comment or a string, unless that names a key or a setting. */
static bool is_name_in_code(td_str code, size_t at, size_t size)
{
    enum { LONGEST_LINE = 4096 };
    td_str before = td_str_tail(td_str_head(code, at), LONGEST_LINE),
           after = td_str_head(td_str_skip(code, at + size), LONGEST_LINE);
    td_str_rcut(before, "\n", NULL, &before);
    if (td_str_has_any(before, "# |// "))
        return false;
    while (before.size && is_in_path(before.data[before.size - 1]))
        before.size--;
    td_str_take(&after, is_in_path);
    if (td_str_ends_any(before, "/|\\") || td_str_starts_any(after, "/|\\"))
        return false;
    size_t quotes = 0;
    for (size_t i = 0; i < before.size; i++)
        quotes += before.data[i] == '\'' || before.data[i] == '"';
    td_str whole = td_str_skip(code, (size_t)(before.data + before.size - code.data));
    return quotes % 2 == 0 || td_str_starts_any(after, "':|\":") ||
           td_str_starts_any(whole, "torch.|aten.|triton_|TORCH");
}

/* As in "inductor_config[triton.cudagraphs]: False". */
static bool is_name_of_setting(td_str key, size_t at, size_t size)
{
    enum { LONGEST_SETTING = 128 };
    (void)size;
    td_str name;
    return td_str_rcut(td_str_tail(td_str_head(key, at), LONGEST_SETTING), "config[", NULL,
                       &name) &&
           (name.size == 0 || td_str_all(name, td_is_dotted));
}

static void spare(td_masker *masker, td_str code, bool (*is_name)(td_str, size_t, size_t))
{
    for (td_search s = {&masker->patterns, code}; td_search_next(&s);) {
        td_masked *masked = s.found->owner;
        if (s.found->context_size == 0 && may_be_word(masked) && is_name(code, s.at, s.size)) {
            masked->everywhere = false;
            masked->is_in_code = true;
        }
    }
}

void td_masker_spare(td_masker *masker, td_str code) { spare(masker, code, is_name_in_code); }

void td_masker_spare_settings(td_masker *masker, td_str cache_key)
{
    spare(masker, cache_key, is_name_of_setting);
}
