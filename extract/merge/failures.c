/*
 * One error is often told many times: by a trace, by a warning, and by the traceback at the end.
 * The first mention in a run stands for all, and takes from the others what it does not know
 * itself.
 */
#include "base/text.h"
#include "extract/merge/merge.h"
#include "pytorch/op_signs.h"

/* An error, as far as its type and first line tell it from others. */
typedef struct {
    td_failure *first;
    td_table first_by_rank;
    td_table places; /* The failure of each compile, or line of the user's, that met it. */
} error_index;

/* A console takes an error to be its last compile's. A trace may know that this one went well. */
static bool is_refuted(const td_failure *failure, const td_compile *kept)
{
    /* Older traces miss a failed backward compile, and give AOTInductor the export's outcome. */
    return failure->is_compile_guessed && kept->input->format <= TD_INPUT_EVENTS && kept->id &&
           kept->status == TD_COMPILE_OK && failure->direction != TD_BACKWARD &&
           !kept->is_ahead_of_time && !td_failure_is_interrupt(failure);
}

/* False if the compile's own log says the same in other words, or that nothing came of it. */
static bool follow_compile(td_failure *failure)
{
    td_compile *told = failure->compile, *kept = td_merged_compile(told);
    if (!told)
        return true;
    if (kept != told && told->identity.is_told_by_caller && kept->status == TD_COMPILE_FAILED)
        return false;
    bool went_well = kept != told && is_refuted(failure, kept);
    if (failure->certainty == TD_FAILURE_LOGGED && (went_well || told->status == TD_COMPILE_OK))
        return false;
    if (kept != told || !failure->unit || failure->input->format == TD_INPUT_EVENTS)
        td_assign_failure(failure, went_well ? NULL : kept);
    return true;
}

static void fill(const char **known, const char *told) { *known = *known ? *known : told; }

static bool shows_op(const td_failure *failure)
{
    td_str frames = td_str_of(failure->frames);
    for (td_frame frame; td_frames_next(&frames, &frame);)
        if (td_may_handle_op(frame.file, frame.function))
            return true;
    return false;
}

static void complete(td_failure *known, const td_failure *told)
{
    known->stage = td_stage_to_blame(known->stage, told->stage);
    known->is_stage_inferred &= told->is_stage_inferred || !told->stage;
    known->phase = TD_MAX(known->phase, told->phase);
    if (td_owner_of_place(told->where) > td_owner_of_place(known->where))
        known->where = told->where;
    /* What a tool printed apart from the message says more than the message. */
    if (!known->cause || (told->cause && td_same(known->message, told->message) &&
                          !td_str_has(td_str_of(told->message), told->cause)))
        known->cause = told->cause;
    fill(&known->backend, told->backend);
    fill(&known->op_where, told->op_where);
    fill(&known->kernel, told->kernel);
    fill(&known->op, told->op);
    if (!known->raised_at) {
        known->raised_at = told->raised_at;
        known->raised_in = told->raised_in;
        known->raised_by = told->raised_by;
    }
    if (!known->frames || (known->frames != told->frames && shows_op(told) && !shows_op(known)))
        known->frames = told->frames;
    known->in_wrapper = known->in_wrapper.key ? known->in_wrapper : told->in_wrapper;
    known->in_kernel = known->in_kernel.key ? known->in_kernel : told->in_kernel;
}

/* Whether `vague`, a report that is not certain, tells of the same event as `certain`. */
static bool is_told_better_by(const td_failure *vague, const td_failure *certain)
{
    if (vague->run != certain->run || !td_may_be_same_rank(vague->rank, certain->rank))
        return false;
    if (vague->certainty == TD_FAILURE_UNNAMED)
        return vague->stage == certain->stage;
    if (vague->certainty == TD_FAILURE_BARE_SIGNAL)
        return vague->input == certain->input && !td_failure_is_fallback(certain);
    /* The exception that ends a compile wraps the logged one, or has lost its chain. */
    return td_same(vague->kernel, certain->kernel) || td_same(vague->message, certain->message) ||
           (vague->cause && td_same(vague->cause, certain->cause));
}

/* The runs that have compiles, all of which ended. */
static td_table find_runs_past_compiling(td_arena *arena, const td_model *model)
{
    td_table runs = {0};
    TD_EACH (compile, model->compiles) {
        const td_run *run = td_run_of(*compile);
        bool has_ended = (*compile)->status != TD_COMPILE_INCOMPLETE;
        if (!has_ended || !td_table_find(&runs, TD_KEY(run)))
            td_table_set(arena, &runs, TD_KEY(run), has_ended ? run : NULL);
    }
    return runs;
}

/* False if another failure says it better. */
static bool stands_alone(td_failure *failure, td_failures certain, const td_table *has_run_code)
{
    enum { SEARCHED = 1024 };
    if (failure->certainty < TD_FAILURE_LOGGED)
        return true;
    for (size_t i = certain.count - TD_MIN(certain.count, SEARCHED); i < certain.count; i++) {
        if (is_told_better_by(failure, certain.items[i])) {
            if (failure->certainty == TD_FAILURE_LOGGED)
                complete(certain.items[i], failure);
            return false;
        }
    }
    /* A crash in the middle of a compile is told as a compile that never ended. */
    return failure->certainty != TD_FAILURE_BARE_SIGNAL ||
           td_table_get(has_run_code, TD_KEY(failure->run));
}

/* The mention of this error on the failure's rank before; NULL if there was none. */
static td_failure *earlier_on_rank(td_arena *arena, error_index *error, td_failure *failure)
{
    /* A job of one process has a rank in torchrun's prefix, and none in its trace. */
    static const int no_rank = -1;
    td_failure *anywhere = error->first;
    td_failure *on_rank = td_table_get(&error->first_by_rank, TD_KEY(failure->rank));
    td_failure *unranked = td_table_get(&error->first_by_rank, TD_KEY(no_rank));
    if (!anywhere)
        error->first = failure;
    if (!on_rank)
        td_table_set(arena, &error->first_by_rank, TD_KEY(failure->rank), failure);
    return failure->rank < 0 ? anywhere : on_rank || failure->rank > 0 ? on_rank : unranked;
}

static td_failure *find_earlier_mention(td_arena *arena, td_table *errors, td_failure *failure)
{
    TD_AUTO(td_buf) key = {0};
    td_buf_printf(&key, "%zu %s %.*s", failure->run->number, failure->type,
                  TD_FMT(td_text_first_line(td_str_of(failure->message))));
    error_index *error = TD_TABLE_OBJECT(arena, errors, td_buf_str(&key), error_index);
    if (!error)
        return NULL;
    /* A traceback by itself names no compile, so any other input's word of the same error is it.
     * A GPU's error comes back at every later call. */
    td_failure *earlier = earlier_on_rank(arena, error, failure);
    if (!failure->compile && earlier &&
        (earlier->input != failure->input || !failure->where ||
         earlier->certainty == TD_FAILURE_TOLERATED || td_failure_is_asynchronous(failure)))
        return earlier;

    key.size = 0;
    td_buf_add(&key, TD_KEY(failure->compile));
    td_buf_add(&key, TD_KEY(failure->rank));
    td_buf_puts(&key, failure->compile ? NULL : failure->where);
    earlier = td_table_get(&error->places, td_buf_str(&key));
    if (!earlier)
        td_table_set(arena, &error->places, td_buf_str(&key), failure);
    return earlier;
}

static bool is_first_mention(td_arena *arena, td_table *errors, td_failure *failure)
{
    td_failure *earlier = find_earlier_mention(arena, errors, failure);
    if (!earlier)
        return true;
    /* Errors with one first line may be in different compiles, kernels and lines. */
    if (td_same(earlier->message, failure->message) || earlier->compile == failure->compile ||
        earlier->input != failure->input)
        complete(earlier, failure);
    if (earlier->certainty == TD_FAILURE_TOLERATED && failure->certainty == TD_FAILURE_CERTAIN) {
        earlier->certainty = TD_FAILURE_CERTAIN;
        td_assign_failure(earlier, earlier->compile);
    }
    return false;
}

void td_merge_failures(td_model *model)
{
    TD_AUTO(td_arena) scratch = {0};
    td_table errors = {0};
    td_failures certain = {0};
    TD_KEEP(failure, model->failures, follow_compile(*failure));
    TD_EACH (failure, model->failures)
        if ((*failure)->certainty < TD_FAILURE_LOGGED)
            TD_PUSH(&scratch, certain, *failure);
    td_table has_run_code = find_runs_past_compiling(&scratch, model);
    TD_KEEP(failure, model->failures, stands_alone(*failure, certain, &has_run_code));
    TD_KEEP(failure, model->failures, is_first_mention(&scratch, &errors, *failure));
    TD_EACH (failure, model->failures)
        if (!(*failure)->where && (*failure)->compile)
            (*failure)->where = (*failure)->compile->where;
}
