#include "bundle/tar.h"

#include <archive.h>
#include <archive_entry.h>

#include "bundle/compress.h"

/* 1980-01-02: GNU tar warns about the epoch, and zip cannot go back further. */
enum { FIXED_TIME = 315619200 };

typedef struct {
    struct archive *archive;
    struct archive_entry *entry;
    td_compressor gzip;
    bool is_abandoned;
    td_error *sink_error;
    td_window window;
    uint64_t size; /* Of the item so far, and its CRC. */
    uint32_t crc;
} tar;

static void tar_cleanup(tar *t)
{
    t->is_abandoned = true; /* Freeing an unfinished archive would flush it. */
    archive_write_free(t->archive);
    archive_entry_free(t->entry);
    td_compressor_cleanup(&t->gzip);
    td_error_free(t->sink_error);
    td_window_cleanup(&t->window);
}

static la_ssize_t pass_on(struct archive *archive, void *context, const void *bytes, size_t size)
{
    (void)archive;
    tar *t = context;
    if (!t->is_abandoned && !t->sink_error)
        t->sink_error = td_compressor_add(&t->gzip, (td_str){bytes, size});
    /* libarchive leaks its buffers after a failed write, so it is never told of one. */
    return (la_ssize_t)size;
}

static td_error *check(tar *t, bool failed)
{
    td_error *error = t->sink_error;
    t->sink_error = NULL;
    if (error || !failed)
        return error;
    const char *message = archive_error_string(t->archive);
    return message ? td_error_new(TD_ERR_IO, "packing the bundle: %s", message)
                   : td_error_no_memory();
}

static td_error *write_data(void *context, td_str bytes)
{
    tar *t = context;
    t->size += bytes.size;
    t->crc = td_crc_add(t->crc, bytes);
    return check(t, bytes.size && archive_write_data(t->archive, bytes.data, bytes.size) < 0);
}

static td_error *write_item(tar *t, const td_contents *contents, const char *top_folder,
                            const td_item *item)
{
    TD_AUTO(td_buf) path = {0};
    td_buf_printf(&path, "%s/%s", top_folder, item->path);
    archive_entry_clear(t->entry);
    archive_entry_set_pathname(t->entry, td_buf_cstr(&path));
    archive_entry_set_mode(t->entry, AE_IFREG | 0644);
    archive_entry_set_mtime(t->entry, FIXED_TIME, 0);
    archive_entry_set_size(t->entry, (la_int64_t)item->size);
    TD_TRY(check(t, archive_write_header(t->archive, t->entry) != ARCHIVE_OK));

    td_changes changes;
    t->size = t->crc = 0;
    TD_TRY(td_item_stream(contents, &t->window, item, (td_sink){write_data, t}, &changes));
    if (item->artifact && (t->size != item->size || t->crc != item->crc))
        return td_error_new(TD_ERR_IO, "%s changed while it was being packed", item->path);
    return NULL;
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(const td_item *const *)a)->path, (*(const td_item *const *)b)->path);
}

td_error *td_write_tar(const td_contents *contents, const char *top_folder, td_sink sink)
{
    TD_AUTO(td_arena) arena = {0};
    TD_VEC(const td_item *) sorted = {0};
    TD_EACH (item, contents->items)
        if (!item->omission)
            TD_PUSH(&arena, sorted, item);
    TD_SORT(sorted, by_path);

    TD_AUTO(tar) t = {
        archive_write_new(), archive_entry_new(), {sink, contents->dig->options.jobs}};
    if (!t.archive || !t.entry)
        return td_error_no_memory();
    TD_TRY(check(&t, archive_write_set_format_pax_restricted(t.archive) ||
                         archive_write_set_bytes_in_last_block(t.archive, 1) ||
                         archive_write_open(t.archive, &t, NULL, pass_on, NULL)));
    td_error *error = NULL;
    for (size_t i = 0; i < sorted.count && !error; i++) {
        td_dig_progress(contents->dig, "Packing", i, sorted.count);
        error = write_item(&t, contents, top_folder, sorted.items[i]);
    }
    td_dig_progress(contents->dig, "Packing", 1, 1);
    TD_TRY(error);
    TD_TRY(check(&t, archive_write_close(t.archive) != ARCHIVE_OK));
    return td_compressor_finish(&t.gzip);
}
