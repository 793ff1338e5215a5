/* `bundle`: the artifacts, a repro, a report and a README, masked, as one reproducible file. */
#include <inttypes.h>

#include "base/parallel.h"
#include "base/staged.h"
#include "bundle/choose.h"
#include "bundle/learn.h"
#include "bundle/readme.h"
#include "bundle/summary.h"
#include "bundle/tar.h"
#include "model/filter.h"
#include "report/report.h"
#include "repro/script.h"

/* The most that GitHub takes as an attachment. */
#define DEFAULT_MAX_SIZE UINT64_C(25000000)
#define REPORT_BUDGET TD_MIB(8)

typedef struct {
    td_dig *dig;
    const td_bundle_options *options;
    td_target target;
    uint64_t limit;
    td_dig narrowed;
    td_masker masker;
    td_contents contents;

    td_staged file;
    uint64_t size;
} packer;

static void packer_cleanup(packer *p)
{
    td_staged_cleanup(&p->file);
    td_contents_cleanup(&p->contents);
    td_masker_cleanup(&p->masker);
}

static td_error *add_repro_and_readme(packer *p)
{
    td_repro_options options = {.filter = p->options->filter};
    TD_AUTO(td_script) script = {0};
    td_error *error = td_script_make(p->dig, &options, &script);
    if (error && td_error_code(error) != TD_ERR_NO_ANSWER && !td_error_is_damage(error))
        return error;
    TD_AUTO(td_error) *no_script = error;
    const char *name = script.is_shell ? "repro.sh" : "repro.py";
    TD_AUTO(td_out) readme = {0};
    td_write_readme(&readme, &p->narrowed, no_script ? NULL : name, td_error_message(no_script));
    td_contents_add_text(&p->contents, "README.md", td_buf_str(&readme.buf), TD_FORM_PLAIN);
    if (!no_script)
        td_contents_add_text(&p->contents, name, td_buf_str(&script.text), TD_FORM_PLAIN);
    return NULL;
}

static void mask_for_report(const void *masker, char *text, size_t size)
{
    td_mask_text(masker, text, size);
}

static td_error *add_report(packer *p)
{
    td_report_request request = {
        .dig = &p->narrowed,
        .filter = &p->options->filter,
        .budget = (size_t)TD_MIN(REPORT_BUDGET, p->limit),
        .mask = mask_for_report,
        .context = &p->masker,
    };
    TD_EACH (item, p->contents.items)
        if (item->artifact && !item->omission)
            TD_PUSH(&p->contents.arena, request.artifacts, (td_artifact *)item->artifact);
    TD_AUTO(td_buf) page = {0};
    TD_TRY(td_write_report(&request, td_buf_sink(&page)));
    td_contents_add_text(&p->contents, "report.html", td_buf_str(&page), TD_FORM_PLAIN);
    return NULL;
}

static td_error *hash_item(void *context, void *window, size_t task)
{
    td_contents *contents = context;
    td_item *item = &contents->items.items[task];
    if (item->omission)
        return NULL;
    td_sha256 hash;
    TD_TRY(td_item_stream(contents, window, item, td_sha256_begin(&hash), &item->is_masked));
    item->size = hash.size;
    item->digest = td_sha256_end(&hash);
    return NULL;
}

static void release_window(void *window) { td_window_cleanup(window); }

static td_error *gather(packer *p)
{
    td_contents *contents = &p->contents;
    TD_TRY(td_filter_check(contents->filter));
    p->narrowed = td_narrow_dig(&contents->arena, p->dig, contents->filter);
    contents->dig = &p->narrowed;
    TD_TRY(td_choose_items(contents, p->dig, p->options));
    TD_TRY(add_repro_and_readme(p));
    if (!p->options->no_redact) {
        TD_TRY(td_learn_secrets(&p->masker, contents, p->options->mask));
        contents->masker = &p->masker;
    }
    TD_TRY(td_choose_maskable(contents));
    TD_TRY(add_report(p));
    td_tasks tasks = {contents->items.count, contents,  sizeof(td_window),
                      release_window,        hash_item, NULL};
    return td_tasks_run(&tasks, p->dig->options.jobs);
}

/* The manifest holds the digest of everything else, so its own names the bundle. */
static td_error *add_descriptions(packer *p, const char **name)
{
    TD_AUTO(td_buf) text = {0};
    TD_TRY(td_write_manifest(&p->contents, td_buf_sink(&text)));
    td_mask_text(&p->masker, text.data, text.size);
    td_contents_add_text(&p->contents, "manifest.json", td_buf_str(&text), TD_FORM_FINAL);
    td_sha256_digest digest = td_sha256_of(td_buf_str(&text));
    *name = td_format(&p->contents.arena, "torchdig-%.8s", digest.hex);

    text.size = 0;
    TD_TRY(td_write_sums(&p->contents, td_buf_sink(&text)));
    td_contents_add_text(&p->contents, "SHA256SUMS", td_buf_str(&text), TD_FORM_FINAL);
    return td_checkpoint();
}

static td_error *write_within_limit(void *context, td_str bytes)
{
    packer *p = context;
    p->size += bytes.size;
    if (p->size / 2 > p->limit) /* Far enough past it to tell by how much to shrink. */
        return td_error_new(TD_ERR_LIMIT, "too large");
    return p->options->dry_run || p->size > p->limit
               ? td_checkpoint()
               : td_write_all(p->file.fd, bytes, p->file.path);
}

/* Leaves the bundle staged and `*path` set. Whether it fits shows in its size. */
static td_error *attempt(packer *p, const char **path)
{
    td_staged_cleanup(&p->file);
    p->file = (td_staged){0};
    p->size = 0;
    const char *name = NULL;
    TD_TRY(add_descriptions(p, &name));
    td_target target = p->target;
    *path = target.path =
        target.path ? target.path : td_format(&p->contents.arena, "%s.tar.gz", name);
    if (!p->options->dry_run) {
        TD_TRY(td_dig_protect_inputs(p->dig, target.path));
        TD_TRY(td_staged_file(&p->file, &target));
    }
    td_error *error = td_write_tar(&p->contents, name, (td_sink){write_within_limit, p});
    if (td_error_code(error) != TD_ERR_LIMIT || p->size <= p->limit)
        return error;
    td_error_free(error);
    return NULL;
}

/* Only packing tells the size, since members compress together; so each try corrects the last. */
static td_error *pack(packer *p, const char **path)
{
    size_t undescribed = p->contents.items.count;
    TD_TRY(attempt(p, path));
    td_ranking *ranking = NULL;
    for (uint64_t budget = p->limit - p->limit / 32; p->size > p->limit;) {
        p->contents.items.count = undescribed;
        if (!ranking)
            TD_TRY(td_rank_items(&p->contents, p->limit, &ranking));
        uint64_t spent = td_choose_within(&p->contents, ranking, budget);
        TD_TRY(attempt(p, path));
        if (p->size > p->limit && spent == 0)
            return td_error_new(TD_ERR_LIMIT,
                                "the README, the repro and the manifest alone take %" PRIu64
                                " bytes or more, and --max-size allows %" PRIu64,
                                p->size, p->limit);
        if (p->size > p->limit)
            budget = spent - TD_MIN(spent, p->size - p->limit + spent / 16);
    }
    return NULL;
}

static td_error *bundle(td_dig *dig, const td_bundle_options *options, const td_target *target,
                        const td_printer *printer)
{
    if (options->no_redact && options->mask)
        return td_error_new(TD_ERR_USAGE,
                            "--no-redact masks nothing, so it cannot be combined with --mask");
    TD_AUTO(packer) p = {dig, options, *target,
                         options->max_size ? options->max_size : DEFAULT_MAX_SIZE};
    p.contents.filter = &options->filter;
    const char *path = NULL;
    TD_TRY(gather(&p));
    TD_TRY(pack(&p, &path));
    if (!options->dry_run)
        TD_TRY(td_staged_commit(&p.file));
    return td_summarise_bundle(&p.contents, path, p.size, !options->dry_run, printer);
}

td_error *td_bundle(td_dig *dig, const td_bundle_options *options, const td_target *target,
                    const td_printer *printer)
{
    static const td_bundle_options defaults;
    return td_conclude(bundle(dig, options ? options : &defaults, target, printer));
}
