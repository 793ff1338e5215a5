/* `bundle`: the artifacts, a repro, a report and a README, masked, as one reproducible file. */
#include "analysis/failures.h"
#include "base/parallel.h"
#include "bundle/choose.h"
#include "bundle/pack.h"
#include "bundle/readme.h"
#include "bundle/search.h"
#include "bundle/summary.h"
#include "bundle/undecoded.h"
#include "extract/load.h"
#include "model/filter.h"
#include "report/report.h"
#include "repro/script.h"

/* The most that GitHub takes as an attachment. */
#define DEFAULT_MAX_SIZE UINT64_C(25000000)
#define REPORT_BUDGET TD_MIB(8)

typedef struct {
    td_dig *dig;
    const td_bundle_options *options;
    uint64_t limit;
    const td_reduction *reduction; /* NULL if none was asked for. */
    td_names messages; /* Of the dig's failures, which have masked ones while it is packed. */
    td_masker masker;
    td_contents contents;
} bundler;

static void bundler_cleanup(bundler *b)
{
    for (size_t i = 0; i < b->messages.count; i++)
        b->dig->model.failures.items[i]->message = b->messages.items[i];
    td_contents_cleanup(&b->contents);
    td_masker_cleanup(&b->masker);
}

/* A bundle does without a script that cannot be made, and says why. */
typedef struct {
    td_script script;
    td_error *why_not;
    td_script kernel; /* Without text unless a failure names one. */
} repro;

static void repro_cleanup(repro *r)
{
    td_script_cleanup(&r->script);
    td_script_cleanup(&r->kernel);
    td_error_free(r->why_not);
}

static td_repro_options repro_options(const td_bundle_options *options)
{
    const td_repro_options *given =
        options->reduce && options->reduce->repro ? options->reduce->repro : options->repro;
    td_repro_options chosen = given ? *given : (td_repro_options){0};
    chosen.filter = options->filter;
    return chosen;
}

static bool is_no_script(const td_error *error)
{
    return td_error_code(error) == TD_ERR_NO_ANSWER || td_error_is_damage(error);
}

/* Whoever reads the report can repeat Triton's compile without the reporter's GPU. */
static td_error *make_kernel_script(const bundler *b, td_script *script)
{
    TD_AUTO(td_arena) arena = {0};
    td_selection selection = td_select(&arena, &b->dig->model, &b->options->filter);
    const td_failure *failure = td_failure_with_kernel(&b->dig->model, selection.failures);
    if (!failure)
        return NULL;
    td_repro_options options = {.filter = b->options->filter,
                                .kernel = failure->kernel,
                                .no_gpu = failure->during != TD_DURING_RUN &&
                                          !td_str_starts(td_str_of(failure->kernel), "cpp_")};
    td_error *error = td_script_make(b->dig, &options, script);
    if (!error || !is_no_script(error))
        return error;
    td_error_free(error);
    return NULL;
}

static td_error *make_repro(const bundler *b, repro *r)
{
    repro_cleanup(r);
    *r = (repro){0};
    td_repro_options options = repro_options(b->options);
    options.python = NULL;
    td_error *error = td_script_make(b->dig, &options, &r->script);
    if (error && !is_no_script(error))
        return error;
    r->why_not = error;
    return make_kernel_script(b, &r->kernel);
}

static void add_repro_and_readme(bundler *b, repro *r)
{
    const char *name = r->why_not ? NULL : r->script.is_shell ? "repro.sh" : "repro.py";
    TD_AUTO(td_out) readme = {0};
    td_write_readme(&readme, &b->contents.selection, name, &r->script, td_error_message(r->why_not),
                    b->reduction, r->kernel.text.size > 0);
    td_contents_add_masked(&b->contents, &b->masker, "README.md", &readme.buf);
    if (name)
        td_contents_add_masked(&b->contents, &b->masker, name, &r->script.text);
    TD_AUTO(td_buf) small = {0};
    td_buf_puts(&small, b->reduction ? b->reduction->found.script : NULL);
    if (small.size)
        td_contents_add_masked(&b->contents, &b->masker, TD_SMALL_SCRIPT, &small);
    if (r->kernel.text.size)
        td_contents_add_masked(&b->contents, &b->masker, "kernel.py", &r->kernel.text);
}

/* Messages get wrapped and cut, after which a secret in one could no longer be told. */
static bool mask_messages(bundler *b)
{
    bool changed = false;
    TD_EACH (failure, b->dig->model.failures) {
        const char *original = (*failure)->message;
        TD_PUSH(&b->contents.arena, b->messages, original);
        if (td_memory_failed())
            break;
        (*failure)->message = td_masked_copy(&b->masker, &b->contents.arena, original);
        changed |= (*failure)->message != original;
    }
    return changed;
}

static td_error *start_masking(bundler *b, repro *r)
{
    TD_AUTO(td_buf) python = {0};
    if (!r->script.is_shell)
        td_buf_add(&python, td_buf_str(&r->script.text));
    td_buf_add(&python, td_buf_str(&r->kernel.text));
    TD_TRY(td_search_contents(&b->masker, &b->contents, b->options, td_buf_str(&python)));
    b->contents.masker = &b->masker;
    return mask_messages(b) ? make_repro(b, r) : NULL;
}

static void mask_for_report(const void *masker, char *text, size_t size)
{
    const td_masker *given = masker;
    if (given->is_prepared)
        td_blank_binary(text, size);
    td_mask_quoted(masker, text, size);
}

static td_error *add_report(bundler *b)
{
    td_report_request request = {
        .dig = b->dig,
        .selection = b->contents.selection,
        .filter = &b->options->filter,
        .budget = (size_t)TD_MIN(REPORT_BUDGET, b->limit),
        .mask = mask_for_report,
        .context = &b->masker,
    };
    /* The page would show a console log whole, with the lines of other compiles and ranks. */
    request.selection.artifacts = (td_artifacts){0};
    bool shows_consoles = !td_filter_is_set(request.filter);
    TD_EACH (item, b->contents.items)
        if (item->artifact && !item->omission && (shows_consoles || item->form != TD_FORM_CONSOLE))
            TD_PUSH(&b->contents.arena, request.selection.artifacts, (td_artifact *)item->artifact);
    TD_AUTO(td_buf) page = {0};
    TD_TRY(td_write_report(&request, td_buf_sink(&page)));
    td_contents_add_text(&b->contents, "report.html", td_buf_str(&page), TD_FORM_FINAL);
    return NULL;
}

typedef struct {
    td_sha256 hash;
    uint32_t crc;
} hashes;

static td_error *add_to_hashes(void *context, td_str bytes)
{
    hashes *h = context;
    td_sha256_add(&h->hash, bytes);
    h->crc = td_crc_add(h->crc, bytes);
    return NULL;
}

static td_error *hash_item(void *context, void *window, size_t task)
{
    td_contents *contents = context;
    td_item *item = &contents->items.items[task];
    if (item->omission || !item->artifact)
        return NULL;
    hashes h = {0};
    td_sha256_begin(&h.hash);
    TD_TRY(td_item_stream(contents, window, item, (td_sink){add_to_hashes, &h}, &item->changes));
    item->size = h.hash.size;
    item->digest = td_sha256_end(&h.hash);
    item->crc = h.crc;
    return NULL;
}

static td_error *gather(bundler *b)
{
    td_contents *contents = &b->contents;
    contents->dig = b->dig;
    contents->selection = td_select(&contents->arena, &b->dig->model, contents->filter);
    contents->line_filter =
        td_filter_by_ids(&contents->arena, contents->filter, &contents->selection);
    TD_TRY(td_choose_items(contents, b->dig, b->options));
    TD_AUTO(repro) r = {0};
    TD_TRY(make_repro(b, &r));
    if (!b->options->no_redact)
        TD_TRY(start_masking(b, &r));
    TD_TRY(td_choose_maskable(contents));
    if (contents->masker)
        TD_TRY(td_renew_checksums(contents));
    add_repro_and_readme(b, &r);
    TD_TRY(add_report(b));
    td_contents_add_unread(contents);
    td_tasks tasks = {contents->items.count, contents,  sizeof(td_window),
                      td_window_release,     hash_item, NULL};
    return td_dig_run(b->dig, "Hashing", tasks);
}

/* It takes minutes, so what would stop the bundle afterwards is refused first. */
static td_error *reduce(td_dig *dig, const td_bundle_options *options, const td_target *target,
                        td_reduction *out)
{
    TD_TRY(td_bundle_check_options(options, target));
    if (target->path) {
        TD_AUTO(td_staged) trial = {0};
        TD_TRY(td_staged_file(&trial, target));
    }
    td_repro_options chosen = repro_options(options);
    td_reduce_options wanted = *options->reduce;
    wanted.repro = &chosen;
    return td_reduction_try(dig, &wanted, out);
}

static td_error *bundle(td_dig *dig, const td_bundle_options *options,
                        const td_reduction *reduction, const td_target *target,
                        const td_printer *printer)
{
    /* What may be replaced is checked later, when the inputs can be told from it. */
    TD_TRY(td_bundle_check_options(options, &(td_target){.path = target->path}));
    uint64_t limit = options->max_size ? options->max_size : DEFAULT_MAX_SIZE;
    TD_AUTO(bundler) b = {dig, options, limit, reduction};
    b.contents.filter = &options->filter;
    TD_TRY(gather(&b));
    TD_AUTO(td_packer) packer = {&b.contents, &b.masker, *target, limit, options->dry_run};
    TD_TRY(td_pack(&packer));
    if (!options->dry_run)
        TD_TRY(td_staged_commit(&packer.file));
    return td_summarise_bundle(&b.contents, reduction, packer.path, packer.size, !options->dry_run,
                               printer);
}

td_error *td_bundle(td_dig *dig, const td_bundle_options *options, const td_target *target,
                    const td_printer *printer)
{
    static const td_bundle_options defaults;
    TD_TRY(td_dig_load(dig, TD_SKIP_ENTRIES | TD_SKIP_ARTIFACTS | TD_SKIP_CHECKSUMS |
                                TD_SKIP_COMPONENTS));
    options = options ? options : &defaults;
    TD_AUTO(td_reduction) reduction = {0};
    td_error *error = options->reduce ? reduce(dig, options, target, &reduction) : NULL;
    if (error)
        return td_conclude(error);
    do
        error = bundle(dig, options, options->reduce ? &reduction : NULL, target, printer);
    while (td_dig_drop_lost(dig, &error));
    return td_conclude(error);
}
