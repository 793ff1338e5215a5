/* What goes into a bundle or an extracted folder, and the two files that describe it. */
#ifndef TD_BUNDLE_CONTENTS_H
#define TD_BUNDLE_CONTENTS_H

#include "base/hash.h"
#include "model/model.h"

typedef struct {
    const char *path;
    const td_artifact *artifact; /* NULL for a file that torchdig wrote, whose bytes are `text`. */
    td_str text;
    uint64_t size;
    td_sha256_digest digest;
} td_item;

typedef struct {
    td_dig *dig;
    const td_filter *filter;
    td_arena arena;
    TD_VEC(td_item) items;
} td_contents;

static inline void td_contents_cleanup(td_contents *contents)
{
    td_arena_cleanup(&contents->arena);
}

/* Adds the artifacts that pass the filter. Their sizes and digests are still to be found. */
td_error *td_contents_add_artifacts(td_contents *contents);
void td_contents_add_text(td_contents *contents, const char *path, td_str text);

td_error *td_item_stream(td_window *window, const td_item *item, td_sink sink);

td_error *td_write_manifest(const td_contents *contents, td_sink sink);

/* In the form that `sha256sum -c` reads. */
td_error *td_write_sums(const td_contents *contents, td_sink sink);

#endif
