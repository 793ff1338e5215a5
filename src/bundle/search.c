#include "bundle/search.h"

#include "base/parallel.h"
#include "binary/pyc.h"
#include "input/line_pieces.h"
#include "input/mapping.h"
#include "model/lost.h"

#define PART_SIZE TD_MIB(2)

/* What one task searches: an item, or some records of a large trace. */
typedef struct {
    td_item *item;
    td_content content;
} part;

typedef struct {
    td_masker *masker;
    td_arena arena;
    td_table searched_inputs; /* By their paths. */
    TD_VEC(part) parts;
    td_secret_finder previous; /* As the part before left it. */
} job;

static void job_cleanup(job *j) { td_arena_cleanup(&j->arena); }

/* Threads keep their finds until their turn, since masks are numbered in the order of discovery. */
typedef struct {
    td_mapping mapping;
    td_arena arena;
    td_secret_finder finder;
    td_table seen;
    TD_VEC(td_secret) found;
} searcher;

static void searcher_cleanup(void *worker)
{
    searcher *s = worker;
    td_mapping_cleanup(&s->mapping);
    td_arena_cleanup(&s->arena);
}

static void keep(void *worker, td_secret secret)
{
    searcher *s = worker;
    td_str both = {secret.context.data, secret.context.size + secret.value.size};
    if (!td_table_first(&s->arena, &s->seen, both))
        return;
    both = td_str_copy(&s->arena, both);
    secret.value = td_str_skip(both, secret.context.size);
    secret.context = td_str_head(both, secret.context.size);
    TD_PUSH(&s->arena, s->found, secret);
}

static td_error *search_piece(void *finder, td_str piece)
{
    td_find_secrets(finder, piece);
    return NULL;
}

/* String by string, since the lengths and type codes between them look like letters. */
static bool search_pyc(td_secret_finder *finder, td_str bytes)
{
    TD_AUTO(td_arena) arena = {0};
    td_pyc pyc = {0};
    TD_AUTO(td_error) *damage = td_pyc_decode(&arena, bytes, &pyc);
    TD_VEC(const td_value *) queue = {0};
    td_table seen = {0};
    TD_PUSH(&arena, queue, pyc.code);
    for (size_t i = 0; i < queue.count; i++) {
        const td_value *value = queue.items[i];
        if (!value || !td_table_first(&arena, &seen, td_value_identity(&value)))
            continue;
        td_find_secrets(finder, td_value_text(value));
        TD_PUSH(&arena, queue, value->state);
        TD_EACH (item, value->items)
            TD_PUSH(&arena, queue, *item);
    }
    return !damage && pyc.code;
}

/* A sound blob is searched entry by entry, and weights that stay out not at all. */
static bool is_searched(const td_item *item)
{
    const td_artifact *artifact = item->artifact;
    if (td_same(artifact->name, "cache_blob") && artifact->integrity == TD_VERIFIED)
        return false;
    return !item->omission || !artifact->holds_data || item->form == TD_FORM_PICKLE;
}

/* What lies in an input as it is gets searched with that input. */
static bool is_searched_with_input(const job *j, const td_item *item)
{
    const td_artifact *artifact = item->artifact;
    return !artifact->is_input && item->form != TD_FORM_PICKLE &&
           (artifact->pieces.count ||
            (item->content.span.file == artifact->source->span.file && item->content.span.file &&
             item->content.span.file->path &&
             td_table_find(&j->searched_inputs, td_str_of(artifact->source->path))));
}

static td_error *search_text(searcher *s, td_content text)
{
    TD_AUTO(td_line_pieces) pieces = {search_piece, &s->finder};
    TD_TRY(td_content_stream(&s->mapping.window, text, td_line_pieces_sink(&pieces)));
    return td_line_pieces_finish(&pieces);
}

static td_error *search_part(void *context, void *worker, size_t task)
{
    const job *j = context;
    td_item *item = j->parts.items[task].item;
    searcher *s = worker;
    td_arena_cleanup(&s->arena);
    *s = (searcher){.mapping = s->mapping, .finder = {keep, s}};
    td_find_secrets(&s->finder, td_str_of(item->path));
    td_find_secrets(&s->finder, td_str_of(item->artifact->source->name));
    if (!is_searched(item) || is_searched_with_input(j, item))
        return NULL;

    bool is_pyc = td_same(item->artifact->name, "pyc");
    bool is_mapped = is_pyc || item->form == TD_FORM_PICKLE;
    td_error *error = is_mapped ? td_mapping_open(&s->mapping, item->content.span) : NULL;
    if (td_error_code(error) == TD_ERR_LIMIT) {
        td_error_free(error);
        if (!item->omission)
            item->omission = "too large to mask within ulimit -v (kept with --no-redact)";
        return NULL;
    }
    if (error)
        return td_error_wrap(error, "%s", item->path);
    if (item->form == TD_FORM_PICKLE) {
        td_find_secrets_in_pickle(&s->finder, s->mapping.bytes);
        return NULL;
    }
    if (is_pyc && search_pyc(&s->finder, s->mapping.bytes))
        return NULL;
    return search_text(s, j->parts.items[task].content);
}

static td_error *add_found(void *context, void *worker, size_t task)
{
    job *j = context;
    searcher *s = worker;
    const part *p = &j->parts.items[task];
    /* Only now is it known whether the part began in the middle of a private key. */
    if (task && p[-1].item == p->item && j->previous.key_lines_left) {
        s->finder = j->previous;
        s->finder.user = s;
        TD_TRY(search_text(s, p->content));
    }
    j->previous = s->finder;
    TD_EACH (secret, s->found)
        td_masker_add(j->masker, *secret);
    return NULL;
}

/* Moves `at` past the line that it is in, and past the payload lines that follow. */
static td_error *skip_to_record(td_window *window, td_span log, uint64_t *at)
{
    td_str line;
    TD_TRY(td_window_line(window, log, *at, &line));
    do {
        *at += line.size;
        TD_TRY(td_window_line(window, log, *at, &line));
    } while (td_str_starts(line, "\t"));
    return NULL;
}

static td_error *add_parts(job *j, td_item *item)
{
    TD_AUTO(td_window) window = {0};
    td_content rest = item->content;
    while (item->form == TD_FORM_TRACE && is_searched(item) && rest.span.size > 2 * PART_SIZE) {
        uint64_t end = PART_SIZE;
        TD_TRY(skip_to_record(&window, rest.span, &end));
        TD_PUSH(&j->arena, j->parts, (part){item, {td_span_part(rest.span, 0, end), rest.form}});
        rest.span = td_span_part(rest.span, end, rest.span.size);
    }
    TD_PUSH(&j->arena, j->parts, (part){item, rest});
    return td_checkpoint();
}

static td_error *exempt_code(void *masker, td_str piece)
{
    td_masker_exempt_code(masker, piece);
    return NULL;
}

static td_error *exempt_settings(void *masker, td_str piece)
{
    td_masker_exempt_settings(masker, piece);
    return NULL;
}

static td_error *exempt_names_in_code(td_masker *masker, const td_contents *contents)
{
    TD_AUTO(td_window) window = {0};
    TD_AUTO(td_line_pieces) pieces = {exempt_code, masker};
    TD_EACH (item, contents->items) {
        if (!td_masker_has_words(masker))
            break;
        bool is_key = item->artifact->kind == TD_KIND_CACHE_KEY;
        if (item->omission || !(is_key || td_kind_is_code(item->artifact->kind)))
            continue;
        pieces.take = is_key ? exempt_settings : exempt_code;
        TD_TRY(td_content_stream(&window, item->content, td_line_pieces_sink(&pieces)));
        TD_TRY(td_line_pieces_finish(&pieces));
    }
    return NULL;
}

static void add_secret(void *masker, td_secret secret) { td_masker_add(masker, secret); }

td_error *td_masker_add_words(td_masker *masker, const char *words)
{
    for (td_str rest = td_str_of(words), word; td_str_next(&rest, ",", &word);) {
        word = td_str_trim(word);
        if (word.size < 2)
            return td_error_new(TD_ERR_USAGE, "'%.*s' is too short to mask", TD_FMT(word));
        td_masker_add(masker, (td_secret){TD_SECRET_WORD, td_str_head(word, 0), word});
    }
    return NULL;
}

/* These come last, so that the masks of the inputs' own secrets do not depend on them. */
static void add_environment(td_masker *masker, const char *const *environment)
{
    size_t first = masker->values.entries.count;
    for (; environment && *environment; environment++)
        td_find_secrets_in_variable(&(td_secret_finder){add_secret, masker},
                                    td_str_of(*environment));
    for (size_t i = first; i < masker->values.entries.count; i++) {
        td_masked *masked = masker->values.entries.items[i].value;
        if (masked)
            masked->is_from_environment = true;
    }
}

td_error *td_search_contents(td_masker *masker, td_contents *contents,
                             const td_bundle_options *options, td_str script)
{
    TD_TRY(td_masker_add_words(masker, options->mask));
    TD_AUTO(job) j = {masker};
    TD_EACH (item, contents->items)
        if (item->artifact->is_input && is_searched(item))
            td_table_first(&j.arena, &j.searched_inputs, td_str_of(item->artifact->source->path));
    TD_EACH (item, contents->items)
        TD_TRY(add_parts(&j, item));
    td_tasks tasks = {j.parts.count,    &j,          sizeof(searcher),
                      searcher_cleanup, search_part, add_found};
    TD_TRY(td_dig_run(contents->dig, "Looking for secrets", tasks));
    /* A message may have been put together from lines that a log had split. */
    TD_EACH (failure, contents->selection.failures) {
        td_find_secrets(&(td_secret_finder){add_secret, masker}, td_str_of((*failure)->message));
        td_find_secrets(&(td_secret_finder){add_secret, masker}, td_str_of((*failure)->frames));
    }
    TD_EACH (source, contents->dig->sources)
        if (td_why_unread(contents->dig, *source))
            td_find_secrets(&(td_secret_finder){add_secret, masker}, td_str_of((*source)->name));
    add_environment(masker, options->environment);

    TD_TRY(td_masker_prepare(masker));
    TD_TRY(td_masker_exempt_formats(masker));
    td_masker_exempt_code(masker, script);
    TD_TRY(exempt_names_in_code(masker, contents));
    return td_masker_prepare(masker);
}
