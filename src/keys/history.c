#include "keys/history.h"

/* How many keys are compared from each end of a shelf. */
enum { SHELF_ENDS = 6 };

typedef enum { PART_GRAPH, PART_INPUTS, PART_SETTINGS, PART_COMPILE, PART_COUNT } part;

typedef TD_VEC(const td_lookup *) shelf;

typedef struct {
    uint64_t cache, parts[PART_COUNT];
} fingerprint;

/* Each shelf holds keys that agree in these parts. The last holds them all. */
static const unsigned shelvings[] = {
    1 << PART_GRAPH | 1 << PART_INPUTS,
    1 << PART_GRAPH | 1 << PART_SETTINGS,
    1 << PART_INPUTS | 1 << PART_SETTINGS,
    1 << PART_GRAPH | 1 << PART_COMPILE,
    1 << PART_GRAPH,
    1 << PART_COMPILE,
    0,
};

static td_str key_of(const td_lookup *lookup) { return td_str_of(lookup->key); }

void td_history_learn(td_history *history, const td_lookup *lookup)
{
    if (lookup->key && lookup->components.count)
        td_table_set(history->arena, &history->components, key_of(lookup), &lookup->components);
}

td_components td_history_components(const td_history *history, const td_lookup *lookup)
{
    const td_components *borrowed = td_table_get(&history->components, key_of(lookup));
    return lookup->components.count || !borrowed ? lookup->components : *borrowed;
}

/* By its text, which outlasts a change of Python or of a constant. */
static td_str graph_of(td_components components)
{
    bool is_escaped;
    return td_graph_code(td_find_component(components, "gm"), &is_escaped);
}

static fingerprint fingerprint_of(const td_lookup *lookup, td_components components)
{
    fingerprint print = {.cache = lookup->cache};
    TD_EACH (each, components) {
        const td_component *component = *each;
        td_str name = td_str_of(component->name);
        if (td_str_starts(name, "example_inputs"))
            print.parts[PART_INPUTS] +=
                td_str_hash(td_str_of(component->value)) * (2 * component->name_id + 1);
        else if (!td_str_is(name, "gm"))
            print.parts[PART_SETTINGS] +=
                td_str_hash((td_str){(const char *)&component->id, sizeof component->id});
    }
    print.parts[PART_GRAPH] = td_str_hash(graph_of(components));
    print.parts[PART_COMPILE] =
        td_str_hash(td_str_of(lookup->compile ? lookup->compile->id : NULL));
    return print;
}

static shelf *find_shelf(td_history *history, fingerprint print, unsigned parts)
{
    for (int i = 0; i < PART_COUNT; i++)
        print.parts[i] = parts >> i & 1 ? print.parts[i] : 0;
    td_entry *entry = td_table_entry(history->arena, &history->shelves,
                                     (td_str){(const char *)&print, sizeof print});
    if (entry && !entry->value)
        entry->value = TD_NEW(history->arena, shelf);
    return entry ? entry->value : NULL;
}

const td_lookup *td_history_same(const td_history *history, const td_lookup *lookup)
{
    return td_table_get(&history->by_key, key_of(lookup));
}

void td_history_add(td_history *history, const td_lookup *lookup)
{
    if (!lookup->key || lookup->state == TD_STATE_BYPASS || td_history_same(history, lookup))
        return;
    td_table_set(history->arena, &history->by_key, key_of(lookup), lookup);
    td_components components = td_history_components(history, lookup);
    fingerprint print = fingerprint_of(lookup, components);
    for (size_t i = 0; components.count && i < TD_COUNT(shelvings); i++) {
        shelf *keys = find_shelf(history, print, shelvings[i]);
        if (keys)
            TD_PUSH(history->arena, *keys, lookup);
    }
}

/* Lower is closer. Of equals, the same compile in an earlier run is what people mean to compare. */
static uint64_t distance(const td_history *history, const td_lookup *lookup, td_str graph,
                         const td_lookup *earlier)
{
    td_components components = td_history_components(history, earlier);
    uint64_t other_graph = !td_str_equal(graph, graph_of(components));
    uint64_t other_compile = !lookup->compile || !earlier->compile ||
                             !td_same(lookup->compile->id, earlier->compile->id);
    uint64_t same_run = lookup->source->input == earlier->source->input;
    return other_graph << 40 | td_count_differences(history->comparer, components) << 2 |
           other_compile << 1 | same_run;
}

const td_lookup *td_history_closest(td_history *history, const td_lookup *lookup)
{
    td_components components = td_history_components(history, lookup);
    fingerprint print = fingerprint_of(lookup, components);
    td_str graph = graph_of(components);
    td_comparer_hold(history->comparer, components);

    const td_lookup *closest = NULL;
    uint64_t least = UINT64_MAX;
    /* Nothing beats one difference in the same compile of an earlier run. */
    for (size_t i = 0; i < TD_COUNT(shelvings) && least > 1 << 2; i++) {
        const shelf *keys = find_shelf(history, print, shelvings[i]);
        if (!(shelvings[i] & 1 << PART_GRAPH) && graph.size && least >> 40 == 0)
            continue;
        for (size_t j = 0; keys && j < keys->count; j++) {
            if (j == SHELF_ENDS && keys->count > 2 * (size_t)SHELF_ENDS)
                j = keys->count - SHELF_ENDS;
            uint64_t how_far = distance(history, lookup, graph, keys->items[j]);
            if (how_far < least) {
                closest = keys->items[j];
                least = how_far;
            }
        }
    }
    return closest;
}
