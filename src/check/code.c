/* Generated source code, which Inductor names by its hash. */
#include "check/examinations.h"
#include "pytorch/triton_code.h"

bool td_examine_text(td_examination *e, const char *symptom)
{
    if (e->bytes.size == 0)
        td_note_damage(e, "truncated", "the file is empty", symptom);
    else if (memchr(e->bytes.data, '\0', e->bytes.size))
        td_note_damage(e, "malformed", "the text holds NUL bytes, as after a crash of the machine",
                       symptom);
    return !e->problem.code;
}

/* Windows adds a CR to each line after the name was chosen. */
static bool is_named_by_its_text(const td_examination *e)
{
    td_str rest = td_str_trim(e->bytes), line;
    if (td_is_named_by(e, td_cache_hash_of(rest)))
        return true;
    td_sha256 hash;
    td_sha256_begin(&hash);
    while (td_str_next_line(&rest, &line)) {
        td_sha256_add(&hash, line);
        td_sha256_add(&hash, td_str_of(rest.size ? "\n" : ""));
    }
    return td_is_named_by(e, td_cache_hash_end(&hash));
}

void td_examine_code(td_examination *e)
{
    const char *symptom = e->role == TD_FILE_PYTHON
                              ? "SyntaxError or AttributeError on import, or wrong results"
                              : "CppCompileError";
    if (!td_examine_text(e, symptom) || e->source->is_masked ||
        td_str_has(td_examined_path(e), "precompiled_headers/") || is_named_by_its_text(e))
        return;
    /* An autotuning candidate's name also covers its parameters, and code that was restored under
     * another root had the path of its header rewritten. */
    bool is_wrapper = td_str_has(e->bytes, "AsyncCompile()");
    if (is_wrapper && td_str_has(e->bytes, "\n#include \"/") &&
        td_str_has(e->bytes, "compiled_module_main("))
        td_note_warning(
            e, "moved",
            "its name does not fit its text: it was edited, or restored from another folder", NULL);
    else if (is_wrapper || !td_is_template_kernel(e->bytes))
        td_note_damage(e, "checksum", "the code does not match the hash that is its name", symptom);
}

void td_examine_source(td_examination *e)
{
    td_str stem = td_examined_name(e);
    if (!td_examine_text(e, "CppCompileError or ImportError, when it is next built") ||
        !td_str_eat_end(&stem, ".cpp") || td_str_ends(stem, ".optimized"))
        return;
    if (!td_has_sibling(e, td_str_of(td_format(e->arena, "%.*s.so", TD_FMT(stem)))))
        td_note_warning(e, "unbuilt",
                        "there is no library of this source: its build failed or was interrupted",
                        NULL);
}
