/* `bundle`: the artifacts, a repro and a README as one reproducible file. */
#include "base/json_out.h"
#include "base/parallel.h"
#include "base/staged.h"
#include "base/text.h"
#include "bundle/readme.h"
#include "bundle/tar.h"
#include "repro/script.h"

static td_error *hash_item(void *context, void *window, size_t task)
{
    td_item *item = &((td_contents *)context)->items.items[task];
    td_sha256 hash;
    TD_TRY(td_item_stream(window, item, td_sha256_begin(&hash)));
    item->size = hash.size;
    item->digest = td_sha256_end(&hash);
    return NULL;
}

static void release_window(void *window) { td_window_cleanup(window); }

static td_error *add_repro_and_readme(td_contents *contents)
{
    td_repro_options options = {.filter = *contents->filter};
    TD_AUTO(td_script) script = {0};
    td_error *error = td_script_make(contents->dig, &options, &script);
    if (error && td_error_code(error) != TD_ERR_NO_ANSWER && !td_error_is_damage(error))
        return error;
    TD_AUTO(td_error) *no_script = error;
    const char *name = script.is_shell ? "repro.sh" : "repro.py";
    if (!no_script)
        td_contents_add_text(contents, name, td_buf_str(&script.text));

    TD_AUTO(td_out) readme = {0};
    td_write_readme(&readme, contents->dig, no_script ? NULL : name, td_error_message(no_script));
    td_contents_add_text(contents, "README.md", td_buf_str(&readme.buf));
    return NULL;
}

/* The manifest holds the digest of everything else, so its own names the bundle. */
static td_error *add_descriptions(td_contents *contents, const char **name)
{
    TD_AUTO(td_buf) text = {0};
    TD_TRY(td_write_manifest(contents, td_buf_sink(&text)));
    td_contents_add_text(contents, "manifest.json", td_buf_str(&text));
    td_sha256_digest digest = td_sha256_of(td_buf_str(&text));
    *name = td_format(&contents->arena, "torchdig-%.8s", digest.hex);

    text.size = 0;
    TD_TRY(td_write_sums(contents, td_buf_sink(&text)));
    td_contents_add_text(contents, "SHA256SUMS", td_buf_str(&text));
    return NULL;
}

static td_error *report(const td_contents *contents, const char *path, const td_printer *printer)
{
    TD_AUTO(td_out) out = td_out_to(printer);
    if (printer->json) {
        td_put_document(&out);
        td_put_string(&out, "path", path);
        td_put_uint(&out, "files", contents->items.count);
        td_put_object_end(&out);
    } else {
        td_print(&out, "Wrote %s with %zu files.\n", path, contents->items.count);
    }
    return td_out_finish(&out);
}

static td_error *bundle(td_dig *dig, const td_bundle_options *options, td_target target,
                        const td_printer *printer)
{
    TD_AUTO(td_contents) contents = {.dig = dig, .filter = &options->filter};
    TD_TRY(td_contents_add_artifacts(&contents));
    td_tasks tasks = {contents.items.count, &contents, sizeof(td_window),
                      release_window,       hash_item, NULL};
    TD_TRY(td_tasks_run(&tasks, dig->options.jobs));
    TD_TRY(add_repro_and_readme(&contents));
    const char *name = NULL;
    TD_TRY(add_descriptions(&contents, &name));

    if (!target.path)
        target.path = td_format(&contents.arena, "%s.tar.gz", name);
    TD_TRY(td_dig_protect_inputs(dig, target.path));
    TD_AUTO(td_staged) file = {0};
    TD_TRY(td_staged_file(&file, &target));
    TD_TRY(td_write_tar(&contents, name, td_staged_sink(&file)));
    TD_TRY(td_staged_commit(&file));
    return report(&contents, target.path, printer);
}

td_error *td_bundle(td_dig *dig, const td_bundle_options *options, const td_target *target,
                    const td_printer *printer)
{
    static const td_bundle_options defaults;
    return td_conclude(bundle(dig, options ? options : &defaults, *target, printer));
}
