/* Turns a file, folder, archive or pipe into a list of named spans. */
#ifndef TD_INPUT_WALK_H
#define TD_INPUT_WALK_H

#include "input/span.h"

#define TD_ARCHIVE_DEPTH_LIMIT 4

/* How much of a stream is looked at before it is given up as unrecognised. */
#define TD_PROBE_LIMIT TD_MIB(4)

typedef struct td_extractor td_extractor;

typedef struct {
    const char *path; /* As the user would name it. */
    const char *name; /* Below the input, so the same wherever the input lies. Untrusted. */
    td_span span;     /* Without a file if the bytes were not kept. */
    const td_extractor *extractor; /* NULL if nothing claimed it. */
    const char *skipped;           /* Why it was not even looked at. */
    const char *damage;            /* What was wrong with the archive or compression around it. */
    size_t input;                  /* Which of the caller's inputs holds it. */
    bool is_named;                 /* The caller named this very file. */
    bool is_masked; /* It lies in a bundle, so it may differ from the hash in its name. */
} td_source;

typedef TD_VEC(td_source *) td_sources;

typedef struct {
    td_arena *arena;
    td_file *spool;
    /* Says who wants a file that begins with `head`. Without it every file is kept, and nothing
     * inside the input itself is unpacked. */
    const td_extractor *(*claim)(const char *path, td_str head, bool is_last_look);
    td_sources found;
} td_walk;

/* Whether the file has gone or changed its size since it was found, as files of a live cache do. */
bool td_source_has_changed(const td_source *source);

/* Appends to `found` in the order of names, whatever order a folder or archive has. Fails only if
 * `path` itself cannot be read, or the system fails. */
td_error *td_walk_input(td_walk *walk, const char *path);

#endif
