/* Failures and unfinished compiles in words, as `show` and a bundle's README both tell them. */
#ifndef TD_SHOW_FINDINGS_H
#define TD_SHOW_FINDINGS_H

#include "base/out.h"
#include "model/model.h"

/* One error, with every compile and rank that met it. */
typedef struct {
    const td_failure *first;
    TD_VEC(const td_failure *) all;
} td_finding;

typedef TD_VEC(td_finding *) td_findings;

/* In the order of the logs, but real errors before frames that merely fell back to eager. */
td_findings td_group_failures(td_arena *arena, const td_dig *dig);

/* "compile 2/0 (forward) on rank 1" */
const char *td_describe_compile(td_arena *arena, const td_compile *compile);

/* "compile 2/0 (f) on rank 1, backward, in Inductor" */
const char *td_describe_failure(td_arena *arena, const td_failure *failure);

/* "torch 2.8.0, python 3.12.3"; empty if none is known. */
const char *td_describe_versions(td_arena *arena, const td_dig *dig);

/* "0-3, 7". Sorts `ranks`. */
const char *td_describe_ranks(td_arena *arena, int *ranks, size_t count);

#endif
