/* The proofs of damage, and the signs that are short of proof, for each kind of file. */
#include <limits.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/json_skim.h"
#include "check/problem.h"
#include "decode/cache_blob.h"
#include "decode/elf.h"
#include "decode/fatbin.h"
#include "decode/pickle.h"
#include "decode/pyc.h"
#include "decode/python.h"
#include "input/archive.h"

static td_str path_of(const td_examination *e) { return td_str_of(e->source->path); }
static td_str name_of(const td_examination *e) { return td_path_name(path_of(e)); }

static void blame(td_examination *e, const char *code, const char *message, const char *symptom)
{
    e->problem =
        (td_problem){code, true, td_format(e->arena, "%s", message), symptom, e->source->path};
}

static void suspect(td_examination *e, const char *code, const char *message, const char *symptom)
{
    if (!e->problem.code)
        e->problem = (td_problem){code, false, message, symptom};
}

/* Consumes a decoder's error. */
static td_error *blame_decoding(td_examination *e, td_error *error, const char *what,
                                const char *if_cut, const char *otherwise)
{
    if (!td_error_is_damage(error))
        return error;
    bool is_cut = td_error_code(error) == TD_ERR_TRUNCATED;
    const char *message = td_format(e->arena, "the %s is %s: %s", what,
                                    is_cut ? "cut short" : "damaged", td_error_message(error));
    if (td_error_code(error) == TD_ERR_LIMIT)
        suspect(e, "limit", td_format(e->arena, "not checked: %s", td_error_message(error)), NULL);
    else
        blame(e, is_cut ? "truncated" : "malformed", message, is_cut ? if_cut : otherwise);
    td_error_free(error);
    return NULL;
}

static bool has_sibling(const td_examination *e, td_str name)
{
    td_str folder = td_str_head(path_of(e), path_of(e).size - name_of(e).size);
    return td_table_find(e->paths,
                         td_str_of(td_format(e->arena, "%.*s%.*s", TD_FMT(folder), TD_FMT(name))));
}

/* Whether `path`, written when the cache was filled, leads somewhere else than to this folder. */
static bool points_elsewhere(const td_examination *e, td_str path)
{
    char here[PATH_MAX], there[PATH_MAX];
    const char *folder =
        td_format(e->arena, "%.*s.", (int)(path_of(e).size - name_of(e).size), e->source->path);
    if (!td_str_starts(path, "/") || !e->source->span.file->path || !realpath(folder, here))
        return false;
    return !realpath(td_str_copy(e->arena, td_path_parent(path)).data, there) ||
           !td_str_starts(td_str_of(there), here);
}

static void check_fx_references(td_examination *e, const td_value *entry)
{
    static const char *const parts[] = {"compiled_fw", "compiled_bw"};
    for (size_t i = 0; i < TD_COUNT(parts); i++) {
        const td_value *part = td_value_get(entry, parts[i]);
        const td_value *info = td_value_at(td_value_get(part, "fx_graph_cache_info"), 0);
        td_str key = td_value_text(info ? info : td_value_get(part, "fx_graph_cache_key"));
        if (td_is_cache_hash(key, "f") && !td_table_find(e->fx_keys, key))
            suspect(e, "dangling", td_format(e->arena, "its FX entry %.*s is absent", TD_FMT(key)),
                    "a cache miss");
    }
}

static td_error *check_pickle(td_examination *e)
{
    bool is_named_by_hash = td_is_cache_hash(name_of(e), "") && !e->source->is_masked;
    td_cache_hash hash = is_named_by_hash ? td_cache_hash_of(e->bytes) : (td_cache_hash){0};
    bool is_proven_whole = is_named_by_hash && td_str_is(name_of(e), hash.text);
    if (is_proven_whole && e->role == TD_FILE_FX_ENTRY)
        return NULL;

    td_pickle pickle = {0};
    TD_TRY(blame_decoding(e, td_pickle_decode(e->arena, e->bytes, &pickle), "pickle",
                          e->bytes.size ? "_pickle.UnpicklingError: pickle data was truncated"
                                        : "EOFError: Ran out of input",
                          "_pickle.UnpicklingError"));
    if (is_proven_whole)
        e->problem = (td_problem){0};
    else if (is_named_by_hash && !e->problem.is_error)
        blame(e, "checksum", "the entry does not match the hash that is its name",
              "none: it is loaded as it is, and may fail or compute wrongly later");
    check_fx_references(e, pickle.value);
    return NULL;
}

static bool check_text(td_examination *e, const char *symptom)
{
    if (e->bytes.size == 0)
        blame(e, "truncated", "the file is empty", symptom);
    else if (memchr(e->bytes.data, '\0', e->bytes.size))
        blame(e, "malformed", "the text holds NUL bytes, as after a crash of the machine", symptom);
    return !e->problem.code;
}

static bool is_named_by(const td_examination *e, td_cache_hash hash)
{
    return td_str_is(td_str_skip(td_str_before(name_of(e), "."), 1), hash.text);
}

/* Windows adds a CR to each line after the name was chosen. */
static bool is_named_by_its_text(const td_examination *e)
{
    td_str rest = td_str_trim(e->bytes), line;
    if (is_named_by(e, td_cache_hash_of(rest)))
        return true;
    td_sha256 hash;
    td_sha256_begin(&hash);
    while (td_str_next_line(&rest, &line)) {
        td_sha256_add(&hash, line);
        td_sha256_add(&hash, td_str_of(rest.size ? "\n" : ""));
    }
    return is_named_by(e, td_cache_hash_end(&hash));
}

static void check_code(td_examination *e)
{
    const char *symptom = e->role == TD_FILE_PYTHON
                              ? "SyntaxError or AttributeError on import, or wrong results"
                              : "CppCompileError";
    if (!check_text(e, symptom) || e->source->is_masked ||
        td_str_has(path_of(e), "precompiled_headers/") || is_named_by_its_text(e))
        return;
    /* An autotuning candidate's name also covers its parameters, and code that was restored under
     * another root had the path of its header rewritten. */
    bool is_wrapper = td_str_has(e->bytes, "AsyncCompile()");
    if (is_wrapper && td_str_has(e->bytes, "\n#include \"/") &&
        td_str_has(e->bytes, "compiled_module_main("))
        suspect(e, "moved",
                "its name does not fit its text: it was edited, or restored from another folder",
                NULL);
    else if (is_wrapper || !td_str_has_any(e->bytes, "triton_heuristics.template|cutlass|cutedsl"))
        blame(e, "checksum", "the code does not match the hash that is its name", symptom);
}

static void check_source(td_examination *e)
{
    td_str stem = name_of(e);
    if (!check_text(e, "CppCompileError") || !td_str_eat_end(&stem, ".cpp") ||
        td_str_ends(stem, ".optimized"))
        return;
    if (!has_sibling(e, td_str_of(td_format(e->arena, "%.*s.so", TD_FMT(stem)))))
        suspect(e, "unbuilt",
                "there is no library of this source: its build failed or was interrupted", NULL);
}

/* A cubin that Inductor stores is named by Python's repr() of its stripped bytes. */
static td_cache_hash hash_of_repr(td_str bytes)
{
    bytes = td_str_trim(bytes);
    char quote = td_str_has(bytes, "'") && !td_str_has(bytes, "\"") ? '"' : '\'';
    TD_AUTO(td_buf) text = {0};
    td_buf_printf(&text, "b%c", quote);
    for (size_t i = 0; i < bytes.size; i++) {
        char c = bytes.data[i];
        if (c == quote || c == '\\' || c == '\t' || c == '\n' || c == '\r')
            td_buf_printf(&text, "\\%c", c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c);
        else if (c >= ' ' && c <= '~')
            td_buf_putc(&text, c);
        else
            td_buf_printf(&text, "\\x%02x", (uint8_t)c);
    }
    td_buf_putc(&text, quote);
    return td_cache_hash_of(td_buf_str(&text));
}

static td_error *check_elf(td_examination *e)
{
    td_str stem = name_of(e);
    bool is_gpu = td_str_eat_end(&stem, ".cubin") || td_str_eat_end(&stem, ".hsaco");
    const char *if_cut = is_gpu ? "RuntimeError: device kernel image is invalid"
                         : e->bytes.size < 64
                             ? "ImportError or OSError: file too short"
                             : "a bus error, or ImportError: cannot read file data";
    const char *otherwise = is_gpu ? if_cut : "ImportError or OSError: invalid ELF header";
    if (e->bytes.size < 4)
        blame(e, "truncated", e->bytes.size ? "the file is cut short" : "the file is empty",
              if_cut);
    else if (!td_is_elf(e->bytes) && !td_str_starts(e->bytes, "\xCF\xFA\xED\xFE")) /* Or macOS's. */
        blame(e, "malformed", "the file is not an ELF binary", otherwise);
    else if (td_is_elf(e->bytes))
        TD_TRY(blame_decoding(e, td_elf_check(e->bytes), "binary", if_cut, otherwise));
    if (!e->problem.code && is_gpu && td_is_cache_hash(stem, "c") && !e->source->is_masked &&
        !is_named_by(e, hash_of_repr(e->bytes)))
        blame(e, "checksum", "the binary does not match the hash that is its name", otherwise);
    return NULL;
}

static void check_children(td_examination *e, const td_json *children)
{
    TD_JSON_EACH (child, children) {
        td_str path = td_str_of(cJSON_GetStringValue(child)), name = td_path_name(path);
        td_str_rcut(name, "\\", NULL, &name);
        if (!has_sibling(e, name))
            suspect(e, "dangling",
                    td_format(e->arena, "it lists %.*s, which is absent", TD_FMT(name)),
                    "KeyError or FileNotFoundError from Triton, or a recompile");
    }
    td_str first = td_str_of(cJSON_GetStringValue(td_json_first(children)));
    if (points_elsewhere(e, first))
        suspect(e, "moved", "it points at the cache's old place",
                "Triton reads the files there if they exist, and otherwise compiles again");
}

static void check_json(td_examination *e)
{
    static const char unreadable[] = "json.decoder.JSONDecodeError: Expecting value";
    if (!check_text(e, unreadable))
        return;
    if (e->bytes.size > TD_MIB(64)) {
        suspect(e, "limit", "not checked: the JSON is larger than the limit of 64 MiB", NULL);
        return;
    }
    TD_AUTO(td_json) *json = td_json_parse(e->bytes);
    td_skim skim = td_skim_begin(e->bytes);
    for (td_str key, value; !json && td_skim_next(&skim, &key, &value);)
        continue;
    const char *hash = td_json_string(td_json_get(json, "system"), "hash");
    if (!json && skim.complete && td_str_trim(skim.rest).size)
        blame(e, "malformed", "there is data after the end of the JSON",
              "json.decoder.JSONDecodeError: Extra data");
    else if (!json)
        blame(e, "malformed", "the JSON is broken or cut short", "json.decoder.JSONDecodeError");
    else if (hash && name_of(e).size == 64 && !td_str_is(name_of(e), hash))
        suspect(e, "checksum", "its system hash is not its name", "the timings in it are not used");
    else if (e->role == TD_FILE_TRITON_GROUP)
        check_children(e, td_json_get(json, "child_paths"));
}

static void check_vllm_index(td_examination *e)
{
    td_str rest = e->bytes;
    if (td_py_parse(e->arena, rest)->kind != TD_PY_DICT) {
        blame(e, "malformed", "the index is broken or cut short",
              "SyntaxError from ast.literal_eval");
        return;
    }
    for (td_py_token token; (token = td_py_next_token(&rest)).kind != TD_PY_END;)
        if (td_str_starts(token.text, "'/") && points_elsewhere(e, td_str_skip(token.text, 1)))
            suspect(e, "moved", "it points at the cache's old place", "FileNotFoundError");
}

static td_error *check_other_binary(td_examination *e)
{
    td_cache_blob blob = {0};
    td_fatbin fatbin = {0};
    td_pyc pyc = {0};
    static const char corrupted[] =
        "RuntimeError: Bytes object is corrupted, checksum does not match";
    static const char invalid[] = "RuntimeError: device kernel image is invalid";
    switch (e->role) {
    case TD_FILE_BLOB:
        return blame_decoding(e, td_cache_blob_decode(e->arena, e->bytes, &blob), "blob", corrupted,
                              corrupted);
    case TD_FILE_FATBIN:
        return blame_decoding(e, td_fatbin_decode(e->arena, e->bytes, &fatbin), "fatbin", invalid,
                              invalid);
    case TD_FILE_PYC:
        TD_TRY(blame_decoding(e, td_pyc_decode(e->arena, e->bytes, &pyc), ".pyc",
                              "EOFError: marshal data too short", "ValueError: bad marshal data"));
        if (pyc.is_mangled)
            blame(e, "malformed", "the .pyc was mangled by being copied as text",
                  "ImportError: bad magic number");
        return NULL;
    default:
        if (td_str_starts(e->bytes, "PK") && !td_zip_has_directory(e->bytes))
            blame(e, "truncated", "the zip is cut short",
                  "RuntimeError: PytorchStreamReader failed reading zip archive");
        return NULL;
    }
}

bool td_role_needs_bytes(td_file_role role)
{
    return role != TD_FILE_UNKNOWN && role != TD_FILE_LOCK && role != TD_FILE_TEMPORARY &&
           role != TD_FILE_WEIGHTS && role != TD_FILE_NOTE && role != TD_FILE_NEFF;
}

td_error *td_examine(td_examination *file)
{
    switch (file->role) {
    case TD_FILE_FX_ENTRY:
    case TD_FILE_AOT_ENTRY:
    case TD_FILE_PICKLE:
        return check_pickle(file);
    case TD_FILE_ELF:
        return check_elf(file);
    case TD_FILE_BLOB:
    case TD_FILE_FATBIN:
    case TD_FILE_PYC:
    case TD_FILE_TORCH_SAVE:
        return check_other_binary(file);
    case TD_FILE_PYTHON:
    case TD_FILE_HEADER:
        check_code(file);
        break;
    case TD_FILE_CPP:
        check_source(file);
        break;
    case TD_FILE_AOTI_WRAPPER:
    case TD_FILE_TRITON_IR:
    case TD_FILE_VLLM_GRAPH:
        check_text(file, "an error from whatever reads it next");
        break;
    case TD_FILE_JSON:
    case TD_FILE_TRITON_GROUP:
    case TD_FILE_VLLM_FACTORS:
        check_json(file);
        break;
    case TD_FILE_VLLM_INDEX:
        check_vllm_index(file);
        break;
    case TD_FILE_TEMPORARY:
        file->problem = (td_problem){
            "leftover", false, "a temporary file, of a job that is running or was interrupted",
            "before 2.14, a warning that a cache entry cannot be loaded", file->source->path};
        break;
    default:
        break;
    }
    return NULL;
}
