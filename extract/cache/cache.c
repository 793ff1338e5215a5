/* The files of Inductor, Triton and vLLM caches and of .pt2 packages, wherever they lie. Threads
 * decode them, and take turns to add what they found. */
#include <math.h>

#include "base/json.h"
#include "base/json_skim.h"
#include "base/parallel.h"
#include "base/text.h"
#include "decode/cache_blob.h"
#include "decode/cache_names.h"
#include "decode/elf.h"
#include "decode/pyc.h"
#include "extract/cache/entry.h"
#include "extract/extractor.h"
#include "extract/payload.h"

#define HEAD_SIZE TD_KIB(16)

static const td_kind kinds[TD_FILE_ROLE_COUNT] = {
    [TD_FILE_FX_ENTRY] = TD_KIND_PICKLE,
    [TD_FILE_AOT_ENTRY] = TD_KIND_PICKLE,
    [TD_FILE_PYTHON] = TD_KIND_KERNEL,
    [TD_FILE_CPP] = TD_KIND_KERNEL,
    [TD_FILE_AOTI_WRAPPER] = TD_KIND_AOTI_WRAPPER,
    [TD_FILE_AOTI_KERNEL] = TD_KIND_AOTI_KERNEL,
    [TD_FILE_ELF] = TD_KIND_BINARY,
    [TD_FILE_FATBIN] = TD_KIND_BINARY,
    [TD_FILE_NEFF] = TD_KIND_BINARY,
    [TD_FILE_TRITON_IR] = TD_KIND_KERNEL,
    [TD_FILE_BLOB] = TD_KIND_BINARY,
    [TD_FILE_PICKLE] = TD_KIND_PICKLE,
    [TD_FILE_TORCH_SAVE] = TD_KIND_PICKLE,
    [TD_FILE_WEIGHTS] = TD_KIND_BINARY,
    [TD_FILE_PYC] = TD_KIND_BINARY,
    [TD_FILE_VLLM_GRAPH] = TD_KIND_GRAPH,
    [TD_FILE_VLLM_FACTORS] = TD_KIND_CACHE_KEY,
};

typedef struct {
    td_dig *dig;
    const td_sources *sources;
} job;

/* One file between its decoding and its turn. */
typedef struct {
    td_mapping mapping;
    td_arena arena;
    td_file_role role;
    td_kind kind;
    td_integrity integrity;
    bool holds_data;
    const char *note, *damage;
    td_pickle pickle;
    td_cache_blob blob;
} file;

static void file_cleanup(void *worker)
{
    file *f = worker;
    td_mapping_cleanup(&f->mapping);
    td_arena_cleanup(&f->arena);
}

static td_match probe(td_str path, td_str head)
{
    return td_file_role_of(path, head) ? TD_MATCH_CONTENT : TD_MATCH_NONE;
}

static td_error *decode_pickle(file *f, td_str name)
{
    if (td_is_cache_hash(name, "")) {
        td_cache_hash hash = td_cache_hash_of(f->mapping.bytes);
        f->integrity = td_str_is(name, hash.text) ? TD_VERIFIED : TD_MISMATCH;
    }
    td_error *error = td_pickle_decode(&f->arena, f->mapping.bytes, &f->pickle);
    /* What lies past damage, or after the end as in old torch.save files, may be anything. */
    f->holds_data = f->pickle.has_tensor_data ||
                    (error ? f->role == TD_FILE_PICKLE : f->pickle.size < f->mapping.bytes.size);
    return error;
}

static td_error *decode_elf(file *f)
{
    td_elf elf = {0};
    td_error *error = td_elf_decode(&f->arena, f->mapping.bytes, &elf);
    f->holds_data = error || elf.weights_size || td_same(elf.kind, "aoti_model");
    return error;
}

static td_error *decode_pyc(file *f)
{
    td_pyc pyc = {0};
    td_error *error = td_pyc_decode(&f->arena, f->mapping.bytes, &pyc);
    f->note = td_format(
        &f->arena, "%s for Python %s%s%.*s%s",
        pyc.is_mangled ? "A .pyc, mangled by being copied as text, probably" : "A .pyc",
        pyc.python ? pyc.python : "of an unknown version", pyc.source_path.size ? ", of " : "",
        TD_FMT(pyc.source_path),
        pyc.is_mangled ? ". It records no run, and cannot be repaired; get a binary copy." : ".");
    return error;
}

static td_error *decode(const td_dig *dig, file *f, const td_source *source)
{
    td_str head;
    TD_TRY(td_window_whole(&f->mapping.window, td_span_part(source->span, 0, HEAD_SIZE), &head));
    f->role = td_file_role_of(td_str_of(source->path), head);
    if (!f->role && source->span.size > HEAD_SIZE) /* Only a mangled .pyc takes longer to tell. */
        f->role = TD_FILE_PYC;
    f->kind = kinds[f->role];
    f->holds_data =
        f->role == TD_FILE_WEIGHTS || f->role == TD_FILE_TORCH_SAVE || f->role == TD_FILE_NEFF;
    if (f->role == TD_FILE_PYTHON && td_str_has_any(head, "AsyncCompile()|# AOT ID"))
        f->kind = TD_KIND_OUTPUT_CODE;
    bool is_wanted = f->role == TD_FILE_ELF
                         ? td_dig_wants(dig, TD_SKIP_ARTIFACTS)
                         : f->kind == TD_KIND_PICKLE || f->role == TD_FILE_BLOB ||
                               f->role == TD_FILE_PYC || f->role == TD_FILE_VLLM_FACTORS;
    if (!is_wanted || f->role == TD_FILE_TORCH_SAVE || !td_dig_wants(dig, TD_SKIP_ENTRIES))
        return NULL;

    TD_TRY(td_mapping_open(&f->mapping, source->span));
    switch (f->role) {
    case TD_FILE_ELF:
        return decode_elf(f);
    case TD_FILE_PYC:
        return decode_pyc(f);
    case TD_FILE_BLOB:
        return td_cache_blob_decode(&f->arena, f->mapping.bytes, &f->blob);
    case TD_FILE_VLLM_FACTORS:
        return NULL;
    default:
        return decode_pickle(f, td_path_name(td_str_of(source->path)));
    }
}

static td_error *prepare(void *context, void *worker, size_t task)
{
    const job *j = context;
    const td_source *source = j->sources->items[task];
    file *f = worker;
    td_arena_cleanup(&f->arena);
    *f = (file){.mapping = f->mapping};
    td_error *error = decode(j->dig, f, source);
    if (td_error_is_damage(error))
        f->damage = td_format(&f->arena, "%s", td_error_message(error));
    else if (error && td_source_has_changed(source))
        f->role = TD_FILE_TEMPORARY;
    else
        return error;
    td_error_free(error);
    return NULL;
}

static td_error *add_blob_entry(td_entry_origin origin, const td_blob_entry *entry,
                                bool *holds_data)
{
    td_dig *dig = origin.dig;
    origin.member = td_format(&dig->arena, "%.*s/%.*s", TD_FMT(td_str_head(entry->type, 40)),
                              TD_FMT(td_str_head(td_path_name(entry->key), 100)));
    TD_AUTO(td_arena) scratch = {0};
    td_pickle pickle = {0};
    bool is_pickle = td_is_pickle(entry->content);
    TD_AUTO(td_error) *damage =
        is_pickle ? td_pickle_decode(&scratch, entry->content, &pickle) : NULL;
    td_compile *compile = NULL;
    TD_TRY(td_add_cache_entry(&origin, entry->key, pickle.value, &compile));

    td_artifact whole;
    TD_TRY(td_entry_artifact(&origin, compile, "cache_entry", entry->content, &whole));
    whole.kind = is_pickle ? TD_KIND_PICKLE : TD_KIND_OTHER;
    whole.holds_data =
        pickle.has_tensor_data || damage || (!is_pickle && !td_str_starts(entry->content, "{"));
    *holds_data |= whole.holds_data;
    td_dig_add_artifact(dig, whole, NULL, td_str_of(compile ? "entry.pkl" : origin.member));
    return NULL;
}

/* AOTInductor ends its wrapper with the commands that built it, as comments. */
static td_error *add_aoti_parts(td_dig *dig, file *f, const td_artifact *wrapper)
{
    td_span span = wrapper->content.span;
    td_str tail, line;
    TD_TRY(td_window_whole(&f->mapping.window,
                           td_span_part(span, span.size - TD_MIN(span.size, TD_KIB(64)), span.size),
                           &tail));
    for (bool is_next = false; td_str_next_line(&tail, &line);) {
        td_artifact command = {
            .name = "command", .kind = TD_KIND_COMMAND, .rank = -1, .source = wrapper->source};
        if (is_next && td_str_eat(&line, "// "))
            TD_TRY(td_add_file(dig, command, line, "command.txt"));
        is_next = td_str_is_any(line, "// Compile cmd|// Link cmd");
    }
    return td_add_kernels(dig, &f->mapping.window, wrapper);
}

static void gather_factors(td_dig *dig, td_arena *scratch, const char *group, td_str object)
{
    td_skim skim = td_skim_begin(object);
    for (td_str key, value; td_skim_next(&skim, &key, &value);) {
        const char *name = group ? td_format(scratch, "%s[%.*s]", group, TD_FMT(key))
                                 : td_str_copy(scratch, key).data;
        const char *text = td_json_unquote(scratch, value);
        if (!group && td_str_starts(value, "{"))
            gather_factors(dig, scratch, name, value);
        else
            td_dig_gather_value(dig, td_str_of(name), text ? td_str_of(text) : value);
    }
}

/* vLLM's key is the folder above rank_R_D. A file that was taken out of it gets its own hash. */
static void add_vllm_lookup(td_dig *dig, file *f, const td_source *source)
{
    td_str before = {0}, after = {0};
    uint64_t rank = 0;
    bool has_rank = td_str_rcut(td_str_of(source->path), "/rank_", &before, &after) &&
                    td_str_eat_u64(&after, &rank) && rank < INT32_MAX;
    td_sha256_digest digest = td_sha256_of(f->mapping.bytes);
    td_str key = td_path_name(before);
    gather_factors(dig, &f->arena, NULL,
                   td_str_skip(f->mapping.bytes, td_str_find(f->mapping.bytes, "{")));
    td_lookup lookup = {
        .cache = TD_CACHE_VLLM,
        .state = TD_STATE_STORED,
        .key =
            td_text_copy(&dig->arena, td_str_all(key, td_is_hex) ? key : (td_str){digest.hex, 10}),
        .seconds = NAN,
        .rank = has_rank ? (int)rank : -1,
        .source = source,
    };
    td_dig_add_lookup(dig, lookup);
}

static td_error *add_contents(td_dig *dig, file *f, const td_source *source, td_artifact *whole)
{
    td_entry_origin origin = {dig, source, &f->mapping, NULL, f->integrity};
    if (f->role == TD_FILE_BLOB) {
        origin.integrity = f->damage ? TD_MISMATCH : TD_VERIFIED;
        f->holds_data = f->damage || f->blob.entries.count == 0;
    }
    TD_EACH (entry, f->blob.entries)
        TD_TRY(add_blob_entry(origin, entry, &f->holds_data));
    td_str folder = td_path_name(td_path_parent(td_str_of(source->path)));
    bool is_key = td_is_cache_hash(folder, "f") || td_is_cache_hash(folder, "a");
    td_compile *compile = NULL;
    TD_TRY(
        td_add_cache_entry(&origin, is_key ? folder : TD_LITERAL(""), f->pickle.value, &compile));
    if (f->role == TD_FILE_VLLM_FACTORS)
        add_vllm_lookup(dig, f, source);
    if (!whole)
        return NULL;
    whole->integrity = origin.integrity;
    whole->holds_data = f->holds_data;
    return f->role == TD_FILE_AOTI_WRAPPER ? add_aoti_parts(dig, f, whole) : NULL;
}

static td_error *commit(void *context, void *worker, size_t task)
{
    td_dig *dig = ((const job *)context)->dig;
    const td_source *source = ((const job *)context)->sources->items[task];
    file *f = worker;
    const char *format = td_file_role_names[f->role];
    if (f->role == TD_FILE_LOCK || f->role == TD_FILE_TEMPORARY) {
        TD_PUSH(&dig->arena, dig->inputs, (td_input){source, format});
        return NULL;
    }
    td_artifact *whole = td_dig_add_input(dig, source, format, f->kind);
    if (!td_dig_wants(dig, TD_SKIP_ENTRIES))
        return NULL;
    if (f->note)
        td_dig_remark(dig, source, f->note);
    if (f->damage)
        td_warn(dig, source, 0, "damaged", "%s", f->damage);
    else if (f->integrity == TD_MISMATCH && !source->is_masked)
        td_warn(dig, source, 0, "checksum", "the entry does not match the hash that is its name");
    return add_contents(dig, f, source, whole);
}

static td_error *scan_all(td_dig *dig, const td_sources *sources)
{
    job j = {dig, sources};
    td_tasks tasks = {sources->count, &j, sizeof(file), file_cleanup, prepare, commit};
    return td_tasks_run(&tasks, dig->options.jobs);
}

const td_extractor td_cache_extractor = {
    .probe = probe, .probes_archives = true, .scan_all = scan_all};
