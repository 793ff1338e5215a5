/* The counts and sums that describe a whole job. */
#ifndef TD_ANALYSIS_OVERVIEW_H
#define TD_ANALYSIS_OVERVIEW_H

#include "analysis/call_tree.h"
#include "analysis/divergences.h"
#include "analysis/failures.h"
#include "analysis/functions.h"
#include "analysis/places.h"
#include "analysis/time.h"

/* The commands that are worth running next. */
typedef struct {
    bool repro, repro_is_shell, reduce, check, why, bundle, inspect;
    const td_compile *detail; /* The costliest recompile. */
    const char *kernel;       /* Worth a script of its own; or NULL. */
    bool is_bundled;          /* So `bundle` is not to be suggested. */
} td_next_steps;

typedef struct {
    td_selection selection;
    td_table files; /* The label of a format, with how many files have it. */

    bool has_several_runs; /* Of the whole model, not counting those that only left files. */

    td_compiles compiles;    /* Those that ran, and not those that only left a cache entry. */
    td_compiles by_interest; /* The same: what went wrong first, and then the slowest. */
    td_compiles unfinished;
    size_t statuses[TD_STATUS_COUNT]; /* Without those that fell back. */
    size_t fallbacks;
    bool is_partial;          /* Only consoles tell of the compiles, so there may have been more. */
    size_t unlogged_compiles; /* No log shows them, but later ids imply them. */
    td_failures errors;       /* The failures, without those that `functions` tell well enough. */
    td_failure_groups error_groups;

    td_functions functions;
    bool has_recompiles;
    td_divergences divergences;
    td_places graph_breaks, cudagraph_skips, export_findings;

    /* Times are those of the slowest rank of each run. */
    bool has_faster_ranks;
    double seconds;
    td_stage_times times;
    td_phase_times phases; /* Each once, the longest first. */
    int64_t phase_microseconds;

    size_t lookups[TD_CACHE_COUNT][TD_STATE_COUNT];
    int64_t counted_lookups[TD_CACHE_COUNT][TD_STATE_COUNT]; /* As tests' counters have them. */
    td_next_steps next;
} td_overview;

td_overview td_overview_of(td_arena *arena, const td_dig *dig, const td_filter *filter);

#endif
