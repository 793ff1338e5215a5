/* Gives artifacts their paths. No name from an input reaches a file system any other way. */
#include <inttypes.h>

#include "model/model.h"

enum { LONGEST_NAME = 200, LONGEST_PATH = 1000 };

/* What a path's entry points to. Its number counts how often the path was asked for. */
static const char is_file, is_folder;

static void add_safe_name(td_buf *path, td_str name)
{
    name = td_str_tail(name, LONGEST_NAME);
    bool only_dots = td_str_is_any(name, ".|..");
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        bool safe = td_is_word(c) || c == '+' || (c == '.' && !only_dots) || (c == '-' && i > 0);
        td_buf_putc(path, (char)(safe ? c : '_'));
    }
    if (name.size == 0)
        td_buf_putc(path, '_');
}

/* Appends `name`, with a number before its extension if that is needed to make it new. */
static const char *claim(td_dig *dig, td_buf *path, td_str name, const char *as, bool may_share)
{
    size_t base = path->size;
    td_str stem = name, extension = {0};
    if (as == &is_file && td_str_rcut(name, ".", &stem, NULL))
        extension = td_str_skip(name, stem.size);
    add_safe_name(path, name);
    td_entry *entry = td_table_entry(&dig->arena, &dig->paths, td_buf_str(path));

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
        entry = td_table_entry(&dig->arena, &dig->paths, td_buf_str(path));
    }
    return "";
}

static const char *claim_path(td_dig *dig, const char *folder, td_str wanted, const char *as)
{
    TD_AUTO(td_buf) path = {0};
    if (folder && *folder)
        td_buf_printf(&path, "%s/", folder);
    td_str parents = td_path_parent(wanted);
    for (td_str parent; path.size < LONGEST_PATH && td_str_next(&parents, "/", &parent);) {
        if (parent.size == 0)
            continue;
        claim(dig, &path, parent, &is_folder, true);
        td_buf_putc(&path, '/');
    }
    return claim(dig, &path, td_path_name(wanted), as, false);
}

const char *td_dig_claim_folder(td_dig *dig, td_str wanted)
{
    return claim_path(dig, NULL, wanted, &is_folder);
}

td_artifact *td_dig_add_artifact(td_dig *dig, td_artifact artifact, const char *folder, td_str file)
{
    td_artifact *added = TD_NEW(&dig->arena, td_artifact);
    if (!added)
        return NULL;
    *added = artifact;
    td_compile *compile = artifact.compile;
    if (compile)
        added->rank = compile->rank;
    else if (folder)
        added->rank = -1;

    TD_AUTO(td_buf) wanted = {0};
    if (!folder && !compile && added->rank >= 0)
        td_buf_printf(&wanted, "rank_%d/", added->rank);
    if (!folder)
        td_buf_puts(&wanted, !compile ? "job/" : artifact.is_backward ? "backward/" : "");
    td_buf_add(&wanted, file);
    added->path = claim_path(dig, !folder && compile ? compile->folder : folder,
                             td_buf_str(&wanted), &is_file);
    TD_PUSH(&dig->arena, dig->artifacts, added);
    if (compile)
        TD_PUSH(&dig->arena, compile->artifacts, added);
    return added;
}
