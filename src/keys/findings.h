/* Explanations that come down to one cause, together. */
#ifndef TD_KEYS_FINDINGS_H
#define TD_KEYS_FINDINGS_H

#include "keys/explain.h"

typedef struct {
    const td_explanation *first;
    const char *cause;
    size_t number; /* In the order of the lookups. */
    size_t lookups;
    double seconds; /* Of compile time. */
    bool caches[TD_CACHE_COUNT];
    td_table compiles; /* Their ids. */
    TD_VEC(int) ranks;
    bool is_of_graph; /* The graph is among what differs. */
} td_cause;

typedef TD_VEC(td_cause *) td_causes;

/* The lines that tell why, for an explanation with these differences. */
const char *td_describe_cause(td_inquiry *inquiry, td_arena *arena,
                              const td_explanation *explanation, const td_differences *differences,
                              bool all);

/* The most costly first, and those that have no explanation last. Without `all`, an AOTAutograd
 * lookup that adds nothing to the FX lookup of its compile is counted with it. */
td_causes td_group_explanations(td_inquiry *inquiry, bool all);

/* "24 lookups (fxgraph) in 3 compiles on ranks 0-7, 12.1 s of compiling" */
const char *td_describe_extent(td_arena *arena, td_cause *cause);

#endif
