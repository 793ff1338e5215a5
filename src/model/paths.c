/*
 * Gives artifacts their paths. No name from an input reaches a file system any other way.
 *
 *     rank_1/2_0/output_code.py
 *     rank_1/2_0/backward/kernels/triton_poi_fused_0.py
 *     rank_1/2_0/attempt_0/dynamo_output_graph.py      of an attempt that was discarded
 */
#include <inttypes.h>

#include "model/dig.h"

enum { LONGEST_NAME = 200, LONGEST_PATH = 1000 };

typedef struct {
    td_arena *paths;
    td_arena arena;
    td_buf path;    /* The one that is being made. */
    td_table taken; /* An entry's number counts how often its path was asked for. */
} namer;

static void namer_cleanup(namer *n)
{
    td_buf_cleanup(&n->path);
    td_arena_cleanup(&n->arena);
}

/* What a path's entry points to. */
static const char is_file, is_folder;

static void add_safe_name(td_buf *path, td_str name)
{
    name = td_str_tail(name, LONGEST_NAME);
    bool only_dots = td_is_one_of(name, TD_WORDS(".", ".."));
    char safe[LONGEST_NAME];
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        bool stays = td_is_word(c) || c == '+' || (c == '.' && !only_dots) || (c == '-' && i > 0);
        safe[i] = (char)(stays ? c : '_');
    }
    td_buf_add(path, name.size ? (td_str){safe, name.size} : TD_LITERAL("_"));
}

/* Appends `name`, with a number before its extension if that is needed to make it new. */
static const char *claim(namer *n, td_buf *path, td_str name, const char *as, bool may_share)
{
    size_t base = path->size;
    td_str stem = name, extension = {0};
    if (as == &is_file && td_str_rcut(name, ".", &stem, NULL))
        extension = td_str_skip(name, stem.size);
    add_safe_name(path, name);
    td_entry *entry = td_table_entry(&n->arena, &n->taken, td_buf_str(path));

    for (int64_t number = may_share || !entry ? 1 : entry->number++; entry; number++) {
        if (!entry->value || (may_share && entry->value == as)) {
            entry->value = (void *)as;
            entry->number = TD_MAX(entry->number, 1);
            return entry->key.data;
        }
        path->size = base;
        add_safe_name(path, stem);
        td_buf_printf(path, ".%" PRId64, number + 1);
        if (extension.size)
            add_safe_name(path, td_str_head(extension, 20));
        if (td_memory_failed()) /* The name did not change, and would be tried for ever. */
            break;
        entry = td_table_entry(&n->arena, &n->taken, td_buf_str(path));
    }
    return "";
}

static const char *claim_path(namer *n, const char *folder, td_str wanted, const char *as)
{
    td_buf *path = &n->path;
    path->size = 0;
    td_buf_puts(path, folder);
    if (path->size)
        td_buf_putc(path, '/');
    td_str parents = td_path_parent(wanted);
    for (td_str parent; path->size < LONGEST_PATH && td_str_next(&parents, "/", &parent);) {
        if (parent.size == 0)
            continue;
        claim(n, path, parent, &is_folder, true);
        td_buf_putc(path, '/');
    }
    return td_str_copy(n->paths, td_str_of(claim(n, path, td_path_name(wanted), as, false))).data;
}

static void name_folder(td_buf *folder, const td_compile *compile)
{
    if (compile->rank >= 0)
        td_buf_printf(folder, "rank_%d/", compile->rank);
    if (compile->label)
        td_buf_puts(folder, compile->label);
    for (const char *c = compile->id ? compile->id : "no_id"; !compile->label && *c; c++)
        td_buf_add(folder, *c == '!'   ? TD_LITERAL("autograd_")
                           : *c == '/' ? TD_LITERAL("_")
                                       : (td_str){c, 1});
}

static void add_subfolders(td_buf *path, const td_artifact *artifact)
{
    const td_unit *unit = artifact->unit;
    if (!artifact->compile && artifact->rank >= 0)
        td_buf_printf(path, "rank_%d/", artifact->rank);
    if (!artifact->compile)
        td_buf_puts(path, "job/");
    if (unit && artifact->compile && (artifact->role || artifact->parent) &&
        unit->attempt != td_last_attempt(artifact->compile))
        td_buf_printf(path, "attempt_%d/", unit->attempt->number);
    if (td_unit_is_backward(unit))
        td_buf_puts(path, "backward/");
}

static const char *folder_of(const td_artifact *artifact)
{
    if (artifact->placement == TD_IN_INPUTS)
        return "inputs";
    return artifact->compile && artifact->placement != TD_IN_ROOT ? artifact->compile->folder : "";
}

void td_assign_paths(td_dig *dig)
{
    TD_AUTO(namer) n = {&dig->arena};
    TD_AUTO(td_buf) wanted = {0};
    TD_EACH (compile, dig->model.compiles) {
        wanted.size = 0;
        name_folder(&wanted, *compile);
        (*compile)->folder = claim_path(&n, NULL, td_buf_str(&wanted), &is_folder);
    }
    TD_EACH (each, dig->model.artifacts) {
        td_artifact *artifact = *each;
        /* Whoever asks for an artifact by its path has all of them read first. */
        artifact->path = artifact->file;
        if (!td_dig_wants(dig, TD_SKIP_ARTIFACTS))
            continue;
        wanted.size = 0;
        if (artifact->placement == TD_IN_OWNER)
            add_subfolders(&wanted, artifact);
        td_buf_puts(&wanted, artifact->file);
        artifact->path = claim_path(&n, folder_of(artifact), td_buf_str(&wanted), &is_file);
    }
}
