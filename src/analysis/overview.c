#include "analysis/overview.h"

#include "analysis/failures.h"
#include <math.h>

#include "pytorch/messages.h"

static double seconds_or_zero(const td_compile *compile)
{
    return isnan(compile->seconds) ? 0 : compile->seconds;
}

static int by_interest(const void *left, const void *right)
{
    const td_compile *a = *(td_compile *const *)left, *b = *(td_compile *const *)right;
    int order = TD_ORDER(b->status != TD_COMPILE_OK, a->status != TD_COMPILE_OK);
    order = order ? order : TD_ORDER(seconds_or_zero(b), seconds_or_zero(a));
    return order ? order : TD_ORDER(a->number, b->number);
}

static void count_compiles(td_arena *arena, td_overview *o)
{
    o->is_partial = true;
    TD_EACH (compile, o->selection.compiles) {
        if ((*compile)->status == TD_COMPILE_INCOMPLETE)
            TD_PUSH(arena, o->unfinished, *compile);
        if ((*compile)->is_stored)
            continue;
        TD_PUSH(arena, o->compiles, *compile);
        TD_PUSH(arena, o->by_interest, *compile);
        ++*((*compile)->fallback ? &o->fallbacks : &o->statuses[(*compile)->status]);
        o->is_partial &= (*compile)->input->format == TD_INPUT_CONSOLE;
    }
    TD_SORT(o->by_interest, by_interest);
}

/* Dynamo giving up on a function is no error, but what suppress_errors hides is. */
static bool is_mere_fallback(const td_compile *compile)
{
    return compile && compile->fallback && compile->fallback != TD_FALLBACK_ERROR;
}

static void find_costs(td_arena *arena, const td_filter *filter, td_overview *o)
{
    const td_selection *selection = &o->selection;
    TD_EACH (failure, selection->failures)
        if (!(*failure)->fell_back || !is_mere_fallback((*failure)->compile))
            TD_PUSH(arena, o->errors, *failure);
    o->functions = td_functions_of(arena, selection);
    TD_EACH (function, o->functions) {
        size_t implied = (*function)->recompiles + 1;
        o->has_recompiles |= implied > 1;
        o->unlogged_compiles += implied - TD_MIN(implied, (*function)->compiles.count);
    }
    td_divergences divergences = td_divergences_of(arena, selection->model);
    TD_EACH (divergence, divergences) {
        bool passes = false;
        TD_EACH (rank, divergence->ranks)
            passes |= td_filter_passes(filter, divergence->compile->id, *rank);
        if (passes)
            TD_PUSH(arena, o->divergences, *divergence);
    }
    o->graph_breaks = td_graph_break_places(arena, selection->graph_breaks);
    o->cudagraph_skips = td_reason_places(arena, selection->cudagraph_skips);
    o->export_findings = td_reason_places(arena, selection->export_findings);
}

static void add_times(td_overview *o, const td_phase_times *times)
{
    TD_EACH (time, *times) {
        if (time->phase->number >= o->phases.count || o->phase_microseconds > INT64_MAX / 4)
            continue;
        o->phases.items[time->phase->number].microseconds += time->microseconds;
        o->phase_microseconds += time->microseconds;
    }
}

static int by_length(const void *left, const void *right)
{
    const td_phase_time *a = left, *b = right;
    int order = TD_ORDER(b->microseconds, a->microseconds);
    return order ? order : TD_ORDER(a->phase->number, b->phase->number);
}

static void sum_times(td_arena *arena, const td_model *model, td_overview *o)
{
    td_compiles slowest = td_slowest_ranks_compiles(arena, o->compiles);
    o->has_faster_ranks = slowest.count < o->compiles.count;
    TD_EACH (phase, model->phases.entries)
        TD_PUSH(arena, o->phases, (td_phase_time){phase->value, 0});
    td_table counted = {0};
    TD_EACH (compile, slowest) {
        o->seconds += seconds_or_zero(*compile);
        add_times(o, &(*compile)->phases);
        td_table_first(arena, &counted, TD_KEY((*compile)->process));
    }
    td_processes processes = {0};
    TD_EACH (process, model->processes) {
        if ((*process)->compiles.count == 0 ? !o->selection.is_whole
                                            : !td_table_find(&counted, TD_KEY(*process)))
            continue;
        add_times(o, &(*process)->phases);
        TD_PUSH(arena, processes, *process);
    }
    o->times = td_time_with_processes(arena, slowest, processes);
    TD_SORT(o->phases, by_length);
}

static void count_lookups(const td_model *model, const td_filter *filter, td_overview *o)
{
    TD_EACH (lookup, model->lookups)
        o->lookups[(*lookup)->cache][(*lookup)->state] += td_filter_passes_lookup(filter, *lookup);
    for (const td_cache_counter *counter = td_cache_counters; counter->group; counter++) {
        const td_table *sums = td_table_get(&model->counters, td_str_of(counter->group));
        const td_entry *sum = sums ? td_table_find(sums, td_str_of(counter->name)) : NULL;
        o->counted_lookups[counter->cache][counter->state] = sum ? sum->number : 0;
    }
}

static bool can_be_reproduced(const td_compile *compile)
{
    TD_EACH (unit, td_last_attempt(compile)->units)
        if (td_unit_has_graph(*unit))
            return true;
    return compile->command != NULL;
}

static bool is_one_binary(const td_dig *dig)
{
    const td_model *model = &dig->model;
    return model->inputs.count == 1 && model->artifacts.count == 1 &&
           td_same(model->inputs.items[0]->source->path, dig->arguments.items[0]) &&
           (model->artifacts.items[0]->kind == TD_KIND_BINARY ||
            model->artifacts.items[0]->kind == TD_KIND_PICKLE);
}

static const td_compile *costliest_recompile(td_functions functions)
{
    const td_compile *costliest = NULL;
    TD_EACH (function, functions)
        for (size_t i = 1; i < (*function)->compiles.count; i++)
            if (seconds_or_zero((*function)->compiles.items[i]) >
                (costliest ? costliest->seconds : 0))
                costliest = (*function)->compiles.items[i];
    return costliest;
}

static td_next_steps next_steps(const td_dig *dig, const td_overview *o)
{
    td_next_steps next = {.bundle = o->errors.count > 0};
    TD_EACH (failure, dig->model.failures)
        next.repro |= (*failure)->compile && can_be_reproduced((*failure)->compile);
    TD_EACH (each, o->selection.compiles) {
        const td_compile *compile = *each;
        if (is_mere_fallback(compile))
            continue;
        next.bundle |= compile->status != TD_COMPILE_OK;
        /* PyTorch writes a script only to be run. */
        if (compile->status != TD_COMPILE_OK || compile->input->format == TD_INPUT_SCRIPT)
            next.repro |= can_be_reproduced(compile);
        next.repro_is_shell |= compile->command != NULL;
    }
    for (td_cache cache = 0; cache < TD_CACHE_COUNT; cache++) {
        const size_t *states = o->lookups[cache];
        next.check |= states[TD_STATE_STORED] > 0;
        /* A first run with a cold cache has nothing to be compared with. */
        bool is_cold = states[TD_STATE_HIT] == 0 && dig->model.runs.count == 1;
        next.why |=
            !next.bundle && (states[TD_STATE_BYPASS] || (states[TD_STATE_MISS] && !is_cold));
    }
    const td_failure *in_kernel = td_failure_with_kernel(&dig->model, dig->model.failures);
    next.kernel = in_kernel ? in_kernel->kernel : NULL;
    next.reduce = next.repro && next.bundle && !next.repro_is_shell;
    next.inspect = !next.bundle && is_one_binary(dig);
    next.detail = next.bundle ? NULL : costliest_recompile(o->functions);
    return next;
}

static bool has_several_runs(const td_model *model)
{
    const td_run *first = model->failures.count ? model->failures.items[0]->run : NULL;
    TD_EACH (failure, model->failures)
        if ((*failure)->run != first)
            return true;
    TD_EACH (compile, model->compiles) {
        if ((*compile)->is_stored)
            continue;
        if (first && td_run_of(*compile) != first)
            return true;
        first = td_run_of(*compile);
    }
    return false;
}

td_overview td_overview_of(td_arena *arena, const td_dig *dig, const td_filter *filter)
{
    td_overview o = {td_select(arena, &dig->model, filter)};
    TD_EACH (input, dig->model.inputs)
        td_table_add(arena, &o.files, td_str_of((*input)->label), 1);
    o.has_several_runs = has_several_runs(&dig->model);
    count_compiles(arena, &o);
    find_costs(arena, filter, &o);
    sum_times(arena, &dig->model, &o);
    count_lookups(&dig->model, filter, &o);
    o.error_groups = td_group_failures(arena, o.errors);
    o.next = next_steps(dig, &o);
    return o;
}
