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
} td_cause;

typedef TD_VEC(td_cause *) td_causes;

/* The most costly first, and those that have no explanation last. */
td_causes td_group_explanations(td_inquiry *inquiry, bool all);

/* "fxgraph; 3 compiles on ranks 0-7; 12.1 s of compiling" */
const char *td_describe_extent(td_arena *arena, td_cause *cause);

#endif
