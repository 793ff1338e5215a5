#include "bundle/learn.h"

#include "base/parallel.h"
#include "input/line_pieces.h"
#include "input/mapping.h"
#include "report/report.h"

typedef struct {
    td_masker *masker;
    const td_contents *contents;
} job;

/* Threads keep what they find until their turn, since masks are numbered in the order of discovery.
 */
typedef struct {
    td_mapping mapping;
    td_arena arena;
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
    if (s->found.count > 4 * (size_t)TD_MASKED_VALUE_LIMIT ||
        !td_table_first(&s->arena, &s->seen, both))
        return;
    both = td_str_copy(&s->arena, both);
    secret.value = td_str_skip(both, secret.context.size);
    secret.context = td_str_head(both, secret.context.size);
    TD_PUSH(&s->arena, s->found, secret);
}

static td_error *search_piece(void *finder, char *piece, size_t size)
{
    td_find_secrets(finder, (td_str){piece, size});
    return NULL;
}

static td_error *search_item(void *context, void *worker, size_t task)
{
    const td_item *item = &((const job *)context)->contents->items.items[task];
    searcher *s = worker;
    td_arena_cleanup(&s->arena);
    *s = (searcher){.mapping = s->mapping};
    td_secret_finder finder = {keep, s};
    td_find_secrets(&finder, td_str_of(item->path));

    /* What lies in an input as it is gets searched with that input. */
    const td_artifact *artifact = item->artifact;
    if (artifact &&
        (artifact->pieces.count ||
         (item->omission && artifact->holds_data && artifact->kind != TD_KIND_PICKLE) ||
         (!artifact->is_input && artifact->content.span.file == artifact->source->span.file &&
          artifact->content.span.file && artifact->content.span.file->path)))
        return NULL;
    if (item->form == TD_FORM_PICKLE) {
        TD_TRY(td_mapping_open(&s->mapping, item->content.span));
        td_find_secrets_in_pickle(&finder, s->mapping.bytes);
        return NULL;
    }
    if (!artifact) {
        td_find_secrets(&finder, item->text);
        return NULL;
    }
    TD_AUTO(td_line_pieces) pieces = {search_piece, &finder};
    TD_TRY(td_content_stream(&s->mapping.window, item->content, td_line_pieces_sink(&pieces)));
    return td_line_pieces_finish(&pieces);
}

static td_error *learn_found(void *context, void *worker, size_t task)
{
    (void)task;
    const searcher *s = worker;
    TD_EACH (secret, s->found)
        td_masker_learn(((const job *)context)->masker, *secret);
    return NULL;
}

static td_error *spare_piece(void *masker, char *piece, size_t size)
{
    td_masker_spare(masker, (td_str){piece, size});
    return NULL;
}

static bool is_code(td_kind kind)
{
    return kind == TD_KIND_RUNNABLE || kind == TD_KIND_GRAPH || kind == TD_KIND_OUTPUT_CODE ||
           kind == TD_KIND_KERNEL || kind == TD_KIND_AOTI_WRAPPER || kind == TD_KIND_AOTI_KERNEL;
}

static td_error *spare_names_in_code(td_masker *masker, const td_contents *contents)
{
    TD_AUTO(td_window) window = {0};
    TD_AUTO(td_line_pieces) pieces = {spare_piece, masker};
    td_masker_spare(masker, td_report_template());
    TD_EACH (item, contents->items) {
        if (!td_masker_has_words(masker))
            break;
        if (td_same(item->path, "repro.py"))
            td_masker_spare(masker, item->text);
        if (item->omission || !item->artifact || !is_code(item->artifact->kind))
            continue;
        TD_TRY(td_content_stream(&window, item->content, td_line_pieces_sink(&pieces)));
        TD_TRY(td_line_pieces_finish(&pieces));
    }
    return NULL;
}

td_error *td_learn_secrets(td_masker *masker, const td_contents *contents, const char *words)
{
    for (td_str rest = td_str_of(words), word; td_str_next(&rest, ",", &word);) {
        if (word.size < 2)
            return td_error_new(TD_ERR_USAGE, "'%.*s' is too short to mask", TD_FMT(word));
        td_masker_learn(masker, (td_secret){TD_SECRET_WORD, td_str_head(word, 0), word});
    }
    job j = {masker, contents};
    td_tasks tasks = {contents->items.count, &j,          sizeof(searcher),
                      searcher_cleanup,      search_item, learn_found};
    TD_TRY(td_tasks_run(&tasks, contents->dig->options.jobs));
    TD_TRY(td_masker_prepare(masker));
    TD_TRY(spare_names_in_code(masker, contents));
    return td_masker_prepare(masker);
}
