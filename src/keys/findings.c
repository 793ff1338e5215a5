#include "keys/findings.h"

#include <math.h>

#include "base/text.h"
#include "keys/cause.h"
#include "show/findings.h"

static const char *cause_of(td_inquiry *inquiry, td_arena *scratch,
                            const td_explanation *explanation, bool all)
{
    if (explanation->verdict != TD_CHANGED)
        return explanation->reason
                   ? td_str_copy(scratch, td_text_first_line(td_str_of(explanation->reason))).data
                   : "PyTorch gives no reason";
    td_differences differences = td_differences_of(inquiry, scratch, explanation);
    return td_cause_of(scratch, &differences, inquiry->comparer.held.count, all);
}

/* A compile's two lookups overlap in time, so its own time counts, and only once. */
static void add_cost(td_inquiry *inquiry, td_table *counted, td_cause *cause,
                     const td_lookup *lookup)
{
    const void *pair[] = {cause, lookup->compile};
    bool has_compile = lookup->compile && !isnan(lookup->compile->seconds);
    double seconds = has_compile ? lookup->compile->seconds : lookup->seconds;
    if (seconds > 0 && (!has_compile || td_table_first(&inquiry->arena, counted,
                                                       (td_str){(const char *)pair, sizeof pair})))
        cause->seconds += seconds;
}

static td_cause *find_cause(td_inquiry *inquiry, td_table *known, td_causes *causes,
                            const td_explanation *explanation, bool all)
{
    TD_AUTO(td_arena) scratch = {0};
    const char *text = cause_of(inquiry, &scratch, explanation, all);
    td_entry *entry = td_table_entry(&inquiry->arena, known, td_str_of(text));
    if (entry && !entry->value && (entry->value = TD_NEW(&inquiry->arena, td_cause))) {
        *(td_cause *)entry->value =
            (td_cause){explanation, entry->key.data, .number = causes->count};
        TD_PUSH(&inquiry->arena, *causes, entry->value);
    }
    return entry ? entry->value : NULL;
}

static int by_interest(const void *left, const void *right)
{
    const td_cause *a = *(td_cause *const *)left, *b = *(td_cause *const *)right;
    int order = TD_ORDER(a->first->verdict == TD_FIRST_SEEN, b->first->verdict == TD_FIRST_SEEN);
    if (order == 0)
        order = TD_ORDER(b->seconds, a->seconds);
    return order ? order : TD_ORDER(a->number, b->number);
}

td_causes td_group_explanations(td_inquiry *inquiry, bool all)
{
    td_arena *arena = &inquiry->arena;
    td_causes causes = {0};
    td_table known = {0}, by_key = {0}, counted = {0};
    TD_EACH (each, inquiry->explanations) {
        const td_lookup *lookup = (*each)->lookup;
        td_cause *cause = (*each)->leader ? td_table_get(&by_key, td_str_of(lookup->key)) : NULL;
        if (!cause && !(cause = find_cause(inquiry, &known, &causes, *each, all)))
            break;
        if (!td_table_get(&by_key, td_str_of(lookup->key)))
            td_table_set(arena, &by_key, td_str_of(lookup->key), cause);
        cause->lookups++;
        cause->caches[lookup->cache] = true;
        if (lookup->compile)
            td_table_first(arena, &cause->compiles, td_str_of(lookup->compile->id));
        if (lookup->rank >= 0)
            TD_PUSH(arena, cause->ranks, lookup->rank);
        add_cost(inquiry, &counted, cause, lookup);
    }
    TD_SORT(causes, by_interest);
    return causes;
}

const char *td_describe_extent(td_arena *arena, td_cause *cause)
{
    TD_AUTO(td_buf) text = {0};
    td_buf_printf(&text, "%zu lookup%s (", cause->lookups, td_plural(cause->lookups));
    for (int cache = 0, named = 0; cache < TD_CACHE_COUNT; cache++)
        if (cause->caches[cache])
            td_buf_printf(&text, "%s%s", named++ ? ", " : "", td_cache_names[cache]);
    td_buf_putc(&text, ')');
    if (cause->compiles.entries.count > 1)
        td_buf_printf(&text, " in %zu compiles", cause->compiles.entries.count);
    if (cause->ranks.count) {
        td_str ranks = td_str_of(td_describe_ranks(arena, cause->ranks.items, cause->ranks.count));
        td_buf_printf(&text, " on rank%s %s", td_str_all(ranks, td_is_digit) ? "" : "s",
                      td_text_clip(arena, ranks, 40));
    }
    if (cause->seconds > 0)
        td_buf_printf(&text, ", %.1f s of compiling", cause->seconds);
    return td_str_copy(arena, td_buf_str(&text)).data;
}
