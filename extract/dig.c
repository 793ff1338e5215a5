/* Walks the inputs and hands each file to the extractor that claims it. */
#include "analysis/blame.h"
#include "extract/extractor.h"
#include "extract/load.h"
#include "extract/merge/merge.h"
#include "input/archive.h"
#include "input/find_log.h"
#include "input/gzip.h"
#include "model/lost.h"
#include "pytorch/cache_names.h"

/* Earlier ones win ties. They also run first, so those that know a compile best come early. */
static const td_extractor *const extractors[] = {
    &td_neuron_cache_extractor, /* Neuron's compile cache */
    &td_cache_extractor,        /* Inductor, Triton and vLLM caches; pickles and binaries */
    &td_trace_extractor,        /* TORCH_TRACE logs */
    &td_events_extractor,       /* chromium_events.json */
    &td_tlparse_extractor,      /* tlparse's output */
    &td_neuron_log_extractor,   /* log-neuron-cc.txt */
    &td_console_extractor,      /* TORCH_LOGS, tracebacks, counters and Neuron's wrapper */
    &td_debug_folder_extractor, /* torch_compile_debug, and PyTorch's repro scripts */
    &td_dumped_code_extractor,  /* graphs and wrappers under any name */
    &td_bundle_extractor,       /* bundles and extracted folders */
};

/* macOS keeps the attributes of NAME in ._NAME, when it packs it or copies it to a foreign disk. */
static bool is_apple_double(td_str path, td_str head)
{
    return td_str_starts(td_path_name(path), "._") &&
           td_str_equal(td_str_head(head, 4), (td_str){"\0\5\26\7", 4});
}

static td_claim claim(const char *path, td_str head, td_look look)
{
    if (is_apple_double(td_str_of(path), head))
        return (td_claim){0};
    /* A manifest quotes failures, and would be taken for a log service's export. */
    if (td_bundle_extractor.probe(td_str_of(path), head) == TD_MATCH_CONTENT)
        return (td_claim){&td_bundle_extractor};
    const td_extractor *best = NULL;
    td_match best_match = TD_MATCH_NONE;
    bool is_packed = td_is_gzip(head) || td_packing_of(head);
    bool is_binary = look != TD_LOOK_FOR_LOG && td_is_binary(head);
    for (size_t i = 0; i < TD_COUNT(extractors) && best_match != TD_MATCH_CONTENT; i++) {
        if (is_packed && !extractors[i]->probes_archives)
            continue;
        if (extractors[i]->reads_logs ? is_binary : look == TD_LOOK_FOR_LOG)
            continue;
        td_match match = extractors[i]->probe(td_str_of(path), head);
        if (match > best_match) {
            best = extractors[i];
            best_match = match;
        }
    }
    if (!best || (best->is_last_resort && look == TD_FIRST_LOOK))
        return (td_claim){0};
    return (td_claim){best, best->reads_logs, best->is_last_resort};
}

static td_error *run_extractor(td_dig *dig, const td_extractor *extractor, const td_sources *all)
{
    TD_AUTO(td_arena) scratch = {0};
    td_sources claimed = {0};
    TD_EACH (source, *all)
        if ((*source)->extractor == extractor)
            TD_PUSH(&scratch, claimed, *source);
    if (extractor->scan_all)
        return claimed.count ? extractor->scan_all(dig, &claimed) : NULL;

    TD_AUTO(td_window) window = {0};
    TD_EACH (source, claimed) {
        TD_TRY(td_absorb_loss(dig, *source, extractor->scan(dig, &window, *source)));
        TD_TRY(td_checkpoint());
        td_dig_progress(dig, "Reading logs", (size_t)(source - claimed.items) + 1, claimed.count);
    }
    return NULL;
}

static bool is_lfs_pointer(const td_source *source)
{
    TD_AUTO(td_window) window = {0};
    td_str head = {0};
    if (source->span.file)
        td_error_free(td_window_whole(&window, td_span_part(source->span, 0, 64), &head));
    return td_str_starts(head, "version https://git-lfs");
}

/* With nothing to read in it, only its name and the question tell what an input was meant to be. */
static const char *advice_on(const td_dig *dig, td_str path)
{
    while (td_str_eat_end(&path, "/"))
        continue;
    td_str name = td_path_name(path);
    if (td_str_has(name, "dedicated_log_torch_trace"))
        return "PyTorch writes to this trace only once the job compiles something";
    if (!td_dig_wants(dig, TD_SKIP_ENTRIES) || td_is_named_as_cache(name))
        return "Inductor's cache is in TORCHINDUCTOR_CACHE_DIR or /tmp/torchinductor_USER, once a "
               "job has compiled something";
    if (td_str_has(name, "trace"))
        return "A trace stays empty if the job compiles nothing, or if TORCH_TRACE does not reach "
               "it";
    return "To record a trace, run the job with TORCH_TRACE=some/folder";
}

static const char *why_unrecognised(td_dig *dig, td_str path, const td_sources *found)
{
    const char *advice = advice_on(dig, path);
    TD_EACH (source, *found)
        if ((*source)->damage)
            return (*source)->damage;
    if (found->count == 1 && is_lfs_pointer(found->items[0]))
        return "it is a Git LFS pointer; `git lfs pull` fetches the file itself";
    if (found->count == 0 ||
        (found->count == 1 && found->items[0]->span.size == 0 && !found->items[0]->skipped))
        return td_format(&dig->arena, "it is empty. %s", advice);
    if (found->count == 1)
        return td_format(&dig->arena, "not a format that torchdig reads. %s", advice);
    return td_format(&dig->arena, "none of its %zu files is of a format that torchdig reads. %s",
                     found->count, advice);
}

/* Folders that are read together hold files of the same names, and so may two single files. */
static void number_names(td_dig *dig, size_t input, td_sources *found, td_table *taken)
{
    if (dig->arguments.count == 1)
        return;
    TD_EACH (source, *found) {
        (*source)->input = input;
        if (found->count > 1 || !td_table_first(&dig->arena, taken, td_str_of((*source)->name)))
            (*source)->name = td_format(&dig->arena, "%zu/%s", input + 1, (*source)->name);
    }
}

/* Every input is walked before any is read, so that their order does not matter to extractors. */
static td_error *walk_inputs(td_dig *dig, td_sources *found_in, td_sources *all)
{
    td_table names = {0};
    dig->input_count = dig->arguments.count;
    for (size_t i = 0; i < dig->arguments.count; i++) {
        td_dig_progress(dig, "Opening", i, dig->arguments.count);
        td_walk walk = {.arena = &dig->arena, .spool = &dig->spool, .claim = claim};
        TD_TRY(td_walk_input(&walk, dig->arguments.items[i]));
        td_bundle_unwrap(dig, &walk.found);
        number_names(dig, i, &walk.found, &names);
        found_in[i] = walk.found;
        TD_EACH (source, walk.found)
            TD_PUSH(&dig->arena, *all, *source);
    }
    td_dig_progress(dig, "Opening", 1, 1);
    return NULL;
}

static void note_leftovers(td_dig *dig, const td_sources *found)
{
    TD_EACH (source, *found) {
        if ((*source)->was_searched_in_part)
            td_warn(dig, *source, 0, "limit",
                    "only the ends of so large a file were searched for a log; name it to search "
                    "all of it");
        if ((*source)->damage)
            td_warn(dig, *source, 0, (*source)->skipped ? "unreadable" : "archive", "%s",
                    (*source)->damage);
        else
            dig->model.skipped_files += !(*source)->extractor;
    }
}

static td_error *read_model(td_dig *dig)
{
    dig->model = (td_model){0};
    td_recognise_layouts(&dig->sources);
    for (size_t i = 0; i < TD_COUNT(extractors); i++)
        TD_TRY(run_extractor(dig, extractors[i], &dig->sources));
    TD_TRY(td_merge(dig));
    /* td_dig_failure() cannot load anything later, so a failure gets now what its blame needs. */
    unsigned needed = dig->model.failures.count ? TD_SKIP_ENTRIES : 0;
    if (!td_dig_wants(dig, TD_SKIP_ARTIFACTS) && td_blame_needs_artifacts(&dig->model))
        needed |= TD_SKIP_ARTIFACTS;
    if (dig->options.skip & needed) {
        dig->options.skip &= ~needed;
        return read_model(dig);
    }
    TD_TRY(td_blame_ops(dig));
    td_fill_failure_infos(dig);
    return td_checkpoint();
}

static td_error *read_inputs(td_dig *dig)
{
    size_t count = dig->arguments.count;
    td_sources *found_in = td_arena_alloc(&dig->arena, count, sizeof *found_in);
    bool *is_known = td_arena_alloc(&dig->arena, count, sizeof *is_known);
    if (!found_in || !is_known)
        return td_error_no_memory();
    TD_TRY(walk_inputs(dig, found_in, &dig->sources));
    td_error *error = read_model(dig);
    td_dig_drop_lost(dig, &error);
    TD_TRY(error);

    TD_EACH (input, dig->model.inputs)
        is_known[count > 1 ? (*input)->source->input : 0] = true;
    for (size_t i = 0; i < count; i++) {
        const char *path = dig->arguments.items[i];
        const td_source whole = {.path = td_same(path, "-") ? "standard input" : path};
        if (is_known[i])
            note_leftovers(dig, &found_in[i]);
        else if (dig->model.inputs.count)
            td_warn(dig, &whole, 0, "unrecognised", "%s",
                    why_unrecognised(dig, td_str_of(path), &found_in[i]));
        else
            return td_error_new(TD_ERR_UNRECOGNISED, "%s: %s", whole.path,
                                why_unrecognised(dig, td_str_of(path), &found_in[i]));
    }
    return td_checkpoint();
}

/* On an error the dig stays as it was. */
static td_error *read_again(td_dig *dig, unsigned skip)
{
    td_model before = dig->model;
    unsigned skipped = dig->options.skip;
    dig->options.skip = skip;
    td_error *error = read_model(dig);
    dig->model.skipped_files = before.skipped_files;
    if (error) {
        dig->model = before;
        dig->options.skip = skipped;
    }
    return error;
}

/* Whether it is worth trying again after `error`, without the files that have gone. */
static bool drop_lost(td_dig *dig, const td_error *error)
{
    enum { MOST_RETRIES = 8 };
    if (td_error_code(error) != TD_ERR_IO)
        return false;
    size_t lost = 0, left = 0;
    TD_EACH (source, dig->sources)
        if ((*source)->extractor)
            ++*(td_source_is_lost(*source) ? &lost : &left);
    if (lost == 0 || left == 0)
        return left && td_error_is_loss(error) && dig->retries++ < MOST_RETRIES;
    TD_EACH (source, dig->sources) {
        if ((*source)->extractor && td_source_is_lost(*source)) {
            td_warn_lost(dig, *source);
            (*source)->extractor = NULL;
        }
    }
    return true;
}

td_error *td_dig_load(td_dig *dig, unsigned parts)
{
    unsigned skip = dig->options.skip & ~parts;
    if (skip == dig->options.skip)
        return NULL;
    td_error *error = read_again(dig, skip);
    while (drop_lost(dig, error)) {
        td_error_free(error);
        error = read_again(dig, skip);
    }
    return td_conclude(error);
}

bool td_dig_drop_lost(td_dig *dig, td_error **error)
{
    bool has_dropped = false;
    while (drop_lost(dig, *error)) {
        td_error_free(*error);
        *error = read_again(dig, dig->options.skip);
        has_dropped = true;
    }
    return has_dropped && !*error;
}

size_t td_sources_in_folder(const td_sources *sources, size_t first)
{
    td_str folder = td_path_parent(td_str_of(sources->items[first]->path));
    size_t end = first + 1;
    while (end < sources->count &&
           td_str_equal(td_path_parent(td_str_of(sources->items[end]->path)), folder))
        end++;
    return end - first;
}

td_error *td_dig_open(td_dig **out, const char *const *inputs, size_t count,
                      const td_read_options *options)
{
    if (count == 0)
        return td_conclude(td_error_new(TD_ERR_USAGE, "no input was given"));
    td_arena arena = {0};
    td_dig *dig = TD_NEW(&arena, td_dig);
    if (!dig)
        return td_conclude(td_error_no_memory());
    dig->arena = arena;
    if (options)
        dig->options = *options;
    for (size_t i = 0; i < count; i++)
        TD_PUSH(&dig->arena, dig->arguments, td_str_copy(&dig->arena, td_str_of(inputs[i])).data);

    td_error *error = td_conclude(read_inputs(dig));
    if (error)
        td_dig_close(dig);
    else
        *out = dig;
    return error;
}
