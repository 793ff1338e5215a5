#include "model/filter.h"

static td_error *unknown_kind(td_str kind)
{
    TD_AUTO(td_buf) kinds = {0};
    for (int i = 0; i < TD_KIND_COUNT; i++)
        td_buf_printf(&kinds, "%s%s", i ? ", " : "", td_kind_names[i]);
    return td_error_new(TD_ERR_USAGE, "there is no kind '%.*s'; the kinds are %s", TD_FMT(kind),
                        td_buf_cstr(&kinds));
}

td_error *td_filter_check(const td_filter *filter)
{
    if (!filter)
        return NULL;
    for (td_str rest = td_str_of(filter->kind), kind; td_str_next(&rest, ",", &kind);)
        if (td_name_index(td_kind_names, TD_KIND_COUNT, kind) < 0)
            return unknown_kind(kind);
    for (td_str rest = td_str_of(filter->rank), rank; td_str_next(&rest, ",", &rank);)
        if (td_str_to_index(rank) < 0)
            return td_error_new(TD_ERR_USAGE, "'%.*s' is not a rank; give a number", TD_FMT(rank));
    return NULL;
}

bool td_filter_is_set(const td_filter *filter)
{
    return filter && (filter->kind || filter->compile || filter->rank);
}

/* "2/0" may also be spelt as its folder, "2_0", or as its frame alone, "2". A cache entry's key may
 * be cut short. */
static bool names_compile(td_str wanted, td_str id)
{
    for (size_t i = 0; i < wanted.size; i++)
        if ((wanted.data[i] == '_' ? '/' : wanted.data[i]) != td_str_at(id, i))
            return false;
    return wanted.size == id.size || td_str_at(id, wanted.size) == '/' ||
           td_is_lower(td_str_at(id, 0));
}

static bool listed(const char *list, td_str value, bool (*names)(td_str, td_str))
{
    for (td_str rest = td_str_of(list), item; td_str_next(&rest, ",", &item);)
        if (names(item, value))
            return true;
    return !list;
}

bool td_filter_passes(const td_filter *filter, const char *compile, int rank)
{
    if (!filter)
        return true;
    char digits[16];
    (void)snprintf(digits, sizeof digits, "%d", rank);
    return listed(filter->compile, td_str_of(compile), names_compile) &&
           listed(filter->rank, td_str_of(digits), td_str_equal);
}

bool td_filter_passes_lookup(const td_filter *filter, const td_lookup *lookup)
{
    const char *id = lookup->compile ? lookup->compile->id : NULL;
    return td_filter_passes(filter, lookup->state == TD_STATE_STORED ? lookup->key : id,
                            lookup->rank);
}

bool td_filter_passes_artifact(const td_filter *filter, const td_artifact *artifact)
{
    if (!td_filter_is_set(filter))
        return true;
    return listed(filter->kind, td_str_of(td_kind_names[artifact->kind]), td_str_equal) &&
           td_filter_passes(filter, artifact->compile ? artifact->compile->id : NULL,
                            artifact->rank);
}

static td_reasons narrow_reasons(td_arena *arena, const td_reasons *reasons,
                                 const td_filter *filter)
{
    td_reasons kept = {0};
    TD_EACH (reason, *reasons)
        if (td_filter_passes(filter, reason->compile ? reason->compile->id : NULL,
                             reason->compile ? reason->compile->rank : -1))
            TD_PUSH(arena, kept, *reason);
    return kept;
}

td_dig td_narrow_dig(td_arena *arena, const td_dig *dig, const td_filter *filter)
{
    td_dig view = *dig;
    memset(&view.compiles, 0, sizeof view.compiles);
    memset(&view.failures, 0, sizeof view.failures);
    TD_EACH (compile, dig->compiles)
        if (td_filter_passes(filter, (*compile)->id, (*compile)->rank))
            TD_PUSH(arena, view.compiles, *compile);
    TD_EACH (failure, dig->failures)
        if (td_filter_passes(filter, failure->info.compile, failure->info.rank))
            TD_PUSH(arena, view.failures, *failure);
    view.recompiles = narrow_reasons(arena, &dig->recompiles, filter);
    view.graph_breaks = narrow_reasons(arena, &dig->graph_breaks, filter);
    return view;
}
