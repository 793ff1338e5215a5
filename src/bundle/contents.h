/* What goes into a bundle or an extracted folder, and the two files that describe it. */
#ifndef TD_BUNDLE_CONTENTS_H
#define TD_BUNDLE_CONTENTS_H

#include "base/hash.h"
#include "base/out.h"
#include "bundle/masking.h"
#include "model/filter.h"

/* What has to be respected when an item's bytes are changed. */
typedef enum {
    TD_FORM_PLAIN,
    TD_FORM_TRACE,
    TD_FORM_CONSOLE,
    TD_FORM_PICKLE,
    TD_FORM_DATA,
    TD_FORM_FINAL, /* Written by torchdig, and masked as it was written. */
} td_form;

/* The MD5 that a trace's header has to claim once its payload is masked. */
typedef struct {
    uint64_t offset; /* Of the digits, in the trace's file. */
    td_md5_digest digest;
} td_checksum;

typedef TD_VEC(td_checksum) td_checksums;

typedef struct {
    const char *path;
    const td_artifact *artifact; /* NULL for a file that torchdig wrote, whose bytes are `text`. */
    td_content content;
    td_str text;
    td_checksums *checksums; /* NULL if none changes. */
    const char *omission;    /* Why it is left out; NULL if it goes in. */
    td_form form;
    bool is_unlisted; /* Another item that is left out has the same path, that of a folder. */

    /* Known once it has been streamed. */
    td_changes changes;
    uint64_t size;
    td_sha256_digest digest;
    uint32_t crc; /* Tells that an artifact is still the same, far more quickly than the digest. */
} td_item;

typedef struct {
    const td_dig *dig;
    const td_filter *filter;
    td_selection selection;  /* What passes it. */
    td_filter line_filter;   /* The same, for the lines of logs. */
    const td_masker *masker; /* NULL for none. */
    td_arena arena;
    TD_VEC(td_item) items;
} td_contents;

static inline void td_contents_cleanup(td_contents *contents)
{
    td_arena_cleanup(&contents->arena);
}

static inline td_item td_item_of(const td_artifact *artifact)
{
    return (td_item){artifact->path, artifact, artifact->content};
}

/* Copies `text`, and finds its size and digest as it stands. */
void td_contents_add_text(td_contents *contents, const char *path, td_str text, td_form form);

/* The same for a text that torchdig wrote, which is masked in place first. */
void td_contents_add_masked(td_contents *contents, const td_masker *masker, const char *path,
                            td_buf *text);

/* Lists the files that were found and could not be read, as items that are left out. */
void td_contents_add_unread(td_contents *contents);

/* Finds the checksums of all traces. Call it once the masker is set, before they are streamed. */
td_error *td_renew_checksums(td_contents *contents);

td_error *td_item_stream(const td_contents *contents, td_window *window, const td_item *item,
                         td_sink sink, td_changes *changes);

void td_put_omissions(td_out *out, const td_contents *contents);
td_error *td_write_manifest(const td_contents *contents, td_sink sink);

/* In the form that `sha256sum -c` reads. */
td_error *td_write_sums(const td_contents *contents, td_sink sink);

#endif
