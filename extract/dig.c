/* Walks the inputs and hands each file to the extractor that claims it. */
#include "extract/extractor.h"
#include "input/archive.h"
#include "input/gzip.h"

/* They run in this order, and earlier ones win ties. */
static const td_extractor *const extractors[] = {
    &td_trace_extractor,
    &td_cache_extractor,
    &td_bundle_extractor,
};

static const td_extractor *claim(const char *path, td_str head)
{
    const td_extractor *best = NULL;
    td_match best_match = TD_MATCH_NONE;
    bool is_packed = td_is_gzip(head) || td_packing_of(head);
    for (size_t i = 0; i < TD_COUNT(extractors) && best_match != TD_MATCH_CONTENT; i++) {
        if (is_packed && !extractors[i]->probes_archives)
            continue;
        td_match match = extractors[i]->probe(td_str_of(path), head);
        if (match > best_match) {
            best = extractors[i];
            best_match = match;
        }
    }
    return best;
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
        TD_TRY(extractor->scan(dig, &window, *source));
        TD_TRY(td_checkpoint());
    }
    return NULL;
}

static const char *why_unrecognised(td_dig *dig, const td_sources *found)
{
    static const char advice[] = "To record a trace, run the job with TORCH_TRACE=some/folder";
    TD_EACH (source, *found)
        if ((*source)->damage)
            return (*source)->damage;
    if (found->count == 0 ||
        (found->count == 1 && found->items[0]->span.size == 0 && !found->items[0]->skipped))
        return "it is empty";
    if (found->count == 1)
        return td_format(&dig->arena, "not a format that torchdig reads. %s", advice);
    return td_format(&dig->arena, "none of its %zu files is of a format that torchdig reads. %s",
                     found->count, advice);
}

/* Folders that are read together hold files of the same names. */
static void number_names(td_dig *dig, size_t input, td_sources *found)
{
    TD_EACH (source, *found) {
        (*source)->input = input;
        if (dig->arguments.count > 1 && found->count > 1)
            (*source)->name = td_format(&dig->arena, "%zu/%s", input + 1, (*source)->name);
    }
}

static td_error *read_input(td_dig *dig, size_t input)
{
    const char *path = dig->arguments.items[input];
    td_walk walk = {.arena = &dig->arena, .spool = &dig->spool, .claim = claim};
    TD_TRY(td_walk_input(&walk, path));
    td_bundle_unwrap(dig, &walk.found);
    number_names(dig, input, &walk.found);

    size_t known_before = dig->inputs.count;
    for (size_t i = 0; i < TD_COUNT(extractors); i++)
        TD_TRY(run_extractor(dig, extractors[i], &walk.found));
    if (dig->inputs.count == known_before)
        return td_error_new(TD_ERR_UNRECOGNISED, "%s: %s",
                            td_same(path, "-") ? "standard input" : path,
                            why_unrecognised(dig, &walk.found));

    TD_EACH (source, walk.found) {
        if ((*source)->damage)
            td_warn(dig, *source, 0, (*source)->skipped ? "unreadable" : "archive", "%s",
                    (*source)->damage);
        else
            dig->skipped_files += !(*source)->extractor;
    }
    return td_checkpoint();
}

static td_error *read_inputs(td_dig *dig)
{
    for (size_t i = 0; i < dig->arguments.count; i++) {
        td_error *error = read_input(dig, i);
        bool is_last_hope = i + 1 == dig->arguments.count && dig->inputs.count == 0;
        if (td_error_code(error) == TD_ERR_UNRECOGNISED && !is_last_hope) {
            const td_source stray = {.path = dig->arguments.items[i]};
            td_str message = td_str_of(td_error_message(error));
            td_str_eat(&message, stray.path);
            td_str_eat(&message, ": ");
            td_warn(dig, &stray, 0, "unrecognised", "%s", message.data);
            td_error_free(error);
        } else if (error) {
            return error;
        }
    }
    return td_checkpoint();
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
