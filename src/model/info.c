#include "model/filter.h"

#define NEW_ARRAY(dig, count, type)                                                                \
    ((type *)td_arena_alloc(&(dig)->arena, (count) + 1, sizeof(type)))

/* Ranks and recompiles fail alike, and finding the advice means reading a long message often. */
static const char *advice_for(const td_failure *failure, const td_failure_info *like)
{
    bool is_alike = like && td_same(like->type, failure->type) &&
                    td_same(like->cause, failure->cause) &&
                    td_same(like->raised_at, failure->raised_at) &&
                    td_same(like->raised_by, failure->raised_by);
    return is_alike ? like->advice : td_failure_advice(failure);
}

void td_fill_failure_infos(td_dig *dig)
{
    TD_AUTO(td_arena) scratch = {0};
    td_table by_message = {0}; /* Equal messages are one string. */
    td_model *model = &dig->model;
    td_failure_info *info = model->infos.failures =
        NEW_ARRAY(dig, model->failures.count, td_failure_info);
    for (size_t i = 0; info && i < model->failures.count; i++) {
        const td_failure *failure = model->failures.items[i];
        const td_failure_info *like = td_table_get(&by_message, TD_KEY(failure->message));
        td_table_set(&scratch, &by_message, TD_KEY(failure->message), &info[i]);
        info[i] = (td_failure_info){
            .compile = failure->compile ? failure->compile->id : NULL,
            .rank = failure->rank,
            .stage = td_stage_names[failure->stage],
            .type = failure->type,
            .message = failure->message,
            .where = failure->where,
            .during = td_during_names[failure->during],
            .phase = td_phase_names[failure->phase],
            .cause = failure->cause,
            .kernel = failure->kernel,
            .op = failure->op,
            .op_where = failure->op_where,
            .raised_at = failure->raised_at,
            .raised_in = failure->raised_in,
            .raised_by = failure->raised_by,
            .advice = advice_for(failure, like),
        };
    }
}

const td_failure_info *td_dig_failure(const td_dig *dig, size_t index)
{
    return index < dig->model.failures.count ? &dig->model.infos.failures[index] : NULL;
}

const char *td_kind_name(size_t index)
{
    return index < TD_KIND_COUNT ? td_kind_names[index] : NULL;
}

const char *td_state_name(size_t index)
{
    return index < TD_STATE_COUNT ? td_state_names[index] : NULL;
}

static td_run_info run_info(td_dig *dig, const td_run *run)
{
    size_t count = run->versions.entries.count;
    td_version_info *versions = NEW_ARRAY(dig, count, td_version_info);
    for (size_t i = 0; versions && i < count; i++) {
        const td_entry *version = &run->versions.entries.items[i];
        versions[i] = (td_version_info){version->key.data, version->value};
    }
    return (td_run_info){run->name, versions, count};
}

static td_compile_info compile_info(const td_infos *infos, const td_compile *compile)
{
    return (td_compile_info){
        .run = &infos->runs[td_run_of(compile)->number],
        .id = compile->id,
        .rank = compile->rank,
        .function = compile->function,
        .where = compile->where,
        .status = td_status_names[compile->status],
        .seconds = compile->seconds,
        .attempts = compile->attempts.count,
        .stored = compile->is_stored,
    };
}

static const td_compile_info *info_of(const td_infos *infos, const td_compile *compile)
{
    return compile ? &infos->compiles[compile->number] : NULL;
}

static td_artifact_info artifact_info(const td_infos *infos, const td_artifact *artifact)
{
    return (td_artifact_info){
        .compile = info_of(infos, artifact->compile),
        .path = artifact->path,
        .name = artifact->name,
        .kind = td_kind_names[artifact->kind],
        .rank = artifact->rank,
        .backward = td_artifact_is_backward(artifact),
    };
}

static td_kernel_info kernel_info(const td_infos *infos, const td_kernel *kernel)
{
    return (td_kernel_info){
        .compile = info_of(infos, kernel->source->compile),
        .name = kernel->name,
        .language = kernel->language->name,
        .path = kernel->source->path,
        .backward = td_artifact_is_backward(kernel->source),
    };
}

static td_lookup_info lookup_info(const td_infos *infos, const td_lookup *lookup)
{
    return (td_lookup_info){
        .compile = info_of(infos, lookup->compile),
        .cache = td_cache_names[lookup->cache],
        .state = td_state_names[lookup->state],
        .key = lookup->key,
        .reason = lookup->reason,
        .seconds = lookup->seconds,
        .rank = lookup->rank,
        .backward = td_unit_is_backward(lookup->unit),
    };
}

static td_error *fill(td_dig *dig)
{
    td_model *m = &dig->model;
    td_infos infos = {m->infos.failures,
                      NEW_ARRAY(dig, m->runs.count, td_run_info),
                      NEW_ARRAY(dig, m->compiles.count, td_compile_info),
                      NEW_ARRAY(dig, m->artifacts.count, td_artifact_info),
                      NEW_ARRAY(dig, m->kernels.count, td_kernel_info),
                      NEW_ARRAY(dig, m->lookups.count, td_lookup_info)};
    if (!infos.runs || !infos.compiles || !infos.artifacts || !infos.kernels || !infos.lookups)
        return td_error_no_memory();
    for (size_t i = 0; i < m->runs.count; i++)
        infos.runs[i] = run_info(dig, m->runs.items[i]);
    for (size_t i = 0; i < m->compiles.count; i++)
        infos.compiles[i] = compile_info(&infos, m->compiles.items[i]);
    for (size_t i = 0; i < m->artifacts.count; i++)
        infos.artifacts[i] = artifact_info(&infos, m->artifacts.items[i]);
    for (size_t i = 0; i < m->kernels.count; i++)
        infos.kernels[i] = kernel_info(&infos, m->kernels.items[i]);
    for (size_t i = 0; i < m->lookups.count; i++)
        infos.lookups[i] = lookup_info(&infos, m->lookups.items[i]);
    TD_TRY(td_checkpoint());
    m->infos = infos;
    return NULL;
}

static td_error *prepare(td_dig *dig, unsigned parts)
{
    TD_TRY(td_dig_load(dig, parts | TD_SKIP_ENTRIES));
    return dig->model.infos.runs ? NULL : td_conclude(fill(dig));
}

#define ELEMENT(dig, list, index)                                                                  \
    ((index) < (dig)->model.list.count ? &(dig)->model.infos.list[index] : NULL)

td_error *td_dig_get_run(td_dig *dig, size_t index, const td_run_info **out)
{
    TD_TRY(prepare(dig, 0));
    *out = ELEMENT(dig, runs, index);
    return NULL;
}

td_error *td_dig_get_compile(td_dig *dig, size_t index, const td_compile_info **out)
{
    TD_TRY(prepare(dig, 0));
    *out = ELEMENT(dig, compiles, index);
    return NULL;
}

td_error *td_dig_get_lookup(td_dig *dig, size_t index, const td_lookup_info **out)
{
    TD_TRY(prepare(dig, 0));
    *out = ELEMENT(dig, lookups, index);
    return NULL;
}

td_error *td_dig_get_kernel(td_dig *dig, size_t index, const td_kernel_info **out)
{
    TD_TRY(prepare(dig, TD_SKIP_ARTIFACTS));
    *out = ELEMENT(dig, kernels, index);
    return NULL;
}

td_error *td_dig_next_artifact(td_dig *dig, const td_filter *filter, size_t *cursor,
                               const td_artifact_info **out)
{
    TD_TRY(td_filter_check(filter));
    TD_TRY(prepare(dig, TD_SKIP_ARTIFACTS));
    const td_artifacts *all = &dig->model.artifacts;
    while (*cursor < all->count && !td_filter_passes_artifact(filter, all->items[*cursor]))
        ++*cursor;
    *out = ELEMENT(dig, artifacts, *cursor);
    *cursor += *out != NULL;
    return NULL;
}
