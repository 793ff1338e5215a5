/*
 * A failure at run time is printed on the console, and its code is in a trace. This finds its unit
 * by the wrapper in its traceback, or else as the only one that its rank has built. The unit's
 * wrapper then names the kernel, where the traceback has only a line number.
 */
#include "extract/merge/merge.h"
#include "text/wrapper_line.h"

/* More failures than these are repeats, for which no wrapper is read. */
enum { WRAPPERS_READ = 64 };

typedef TD_VEC(td_unit *) unit_list;

typedef struct {
    td_arena arena;
    td_table by_wrapper; /* To a unit_list. */
    unit_list with_code;
    td_table last_traced; /* From a run and a rank to the compile that a trace began last. */
    bool has_unnamed_wrapper;
} unit_index;

static void unit_index_cleanup(unit_index *index) { td_arena_cleanup(&index->arena); }

typedef struct {
    int64_t run, rank;
} rank_key;

static void index_compile(unit_index *index, td_compile *compile)
{
    rank_key rank = {(int64_t)td_run_of(compile)->number, compile->rank};
    if (compile->input->format == TD_INPUT_TRACE)
        td_table_set(&index->arena, &index->last_traced, TD_KEY(rank), compile);
    TD_EACH (each, td_last_attempt(compile)->units) {
        td_unit *unit = *each;
        if (!td_unit_has_code(unit) || compile->is_stored)
            continue;
        TD_PUSH(&index->arena, index->with_code, unit);
        index->has_unnamed_wrapper |= !unit->wrapper_key;
        unit_list *same = unit->wrapper_key
                              ? TD_TABLE_OBJECT(&index->arena, &index->by_wrapper,
                                                td_str_of(unit->wrapper_key), unit_list)
                              : NULL;
        if (same)
            TD_PUSH(&index->arena, *same, unit);
    }
}

/* The last of `units` that the failure's rank may have run, and how many there are. */
static td_unit *last_on_rank(const unit_list *units, const td_failure *failure, size_t *count)
{
    enum { SEARCHED = 4096 };
    td_unit *last = NULL;
    *count = 0;
    if (!units || units->count > SEARCHED)
        return NULL;
    TD_EACH (unit, *units) {
        const td_compile *compile = (*unit)->attempt->compile;
        if (td_run_of(compile) == failure->run &&
            td_may_be_same_rank(compile->rank, failure->rank) &&
            (failure->direction == TD_BACKWARD) == td_unit_is_backward(*unit)) {
            last = *unit;
            ++*count;
        }
    }
    return last;
}

static td_unit *find_unit(const unit_index *index, const td_failure *failure)
{
    size_t count;
    const char *key = failure->in_wrapper.key;
    /* A wrapper is named for its text, so any unit with that name has the same code. */
    td_unit *unit = last_on_rank(td_table_get(&index->by_wrapper, td_str_of(key)), failure, &count);
    if (unit || (key && !index->has_unnamed_wrapper))
        return unit;
    unit = last_on_rank(&index->with_code, failure, &count);
    return count == 1 ? unit : NULL;
}

static void link_to_unit(const unit_index *index, td_failure *failure)
{
    td_unit *unit = failure->stage ? find_unit(index, failure) : NULL;
    if (!unit)
        return;
    int rank = failure->rank;
    failure->direction = unit->direction;
    td_assign_failure(failure, unit->attempt->compile);
    failure->unit = unit;
    failure->is_compile_guessed = !td_same(unit->wrapper_key, failure->in_wrapper.key);
    /* Ranks build the same code, so the unit does not say which of them failed. */
    failure->rank = rank;
}

/* No record tells of Ctrl-C or of a signal. The compile that they stopped is a trace's last, and
 * after Ctrl-C it even has the metrics of one that went well. */
static void link_to_stopped(const unit_index *index, td_failure *failure)
{
    rank_key rank = {(int64_t)failure->run->number, failure->rank};
    td_compile *last = td_table_get(&index->last_traced, TD_KEY(rank));
    if (!last || failure->direction == TD_BACKWARD || failure->stage == TD_STAGE_EXPORT)
        return;
    bool is_stopped = td_failure_is_interrupt(failure)
                          ? last->status != TD_COMPILE_FAILED
                          : last->status == TD_COMPILE_INCOMPLETE &&
                                td_str_starts(td_str_of(failure->type), "SIG");
    if (!is_stopped)
        return;
    td_assign_failure(failure, last);
    failure->is_compile_guessed = true;
}

static td_error *name_kernel(td_dig *dig, td_failure *failure, size_t *wrappers_read)
{
    const td_artifact *wrapper = td_unit_artifact(failure->unit, TD_ROLE_WRAPPER);
    if (failure->kernel || failure->op || !wrapper || !wrapper->content.span.file ||
        wrapper->content.span.size > TD_TEXT_LIMIT || *wrappers_read == WRAPPERS_READ)
        return NULL;
    td_str quoted = td_message_quoted_code(td_str_of(failure->message));
    bool has_line = failure->in_wrapper.key && failure->unit &&
                    td_same(failure->in_wrapper.key, failure->unit->wrapper_key);
    if (!has_line && quoted.size == 0)
        return NULL;
    ++*wrappers_read;
    TD_AUTO(td_window) window = {0};
    TD_AUTO(td_buf) text = {0};
    TD_TRY(td_artifact_load(&window, wrapper, &text));
    td_line_subject subject =
        td_subject_of_line(td_buf_str(&text), has_line ? failure->in_wrapper.line : 0);
    if (subject.kernel.size == 0)
        subject.kernel = td_kernel_with_line(td_buf_str(&text), quoted);
    failure->kernel = subject.kernel.size ? td_intern(dig, subject.kernel) : NULL;
    failure->op = subject.op.size ? td_intern(dig, subject.op) : NULL;
    return NULL;
}

td_error *td_locate_failures(td_dig *dig)
{
    TD_AUTO(unit_index) index = {0};
    size_t wrappers_read = 0;
    if (dig->model.failures.count == 0)
        return NULL;
    TD_EACH (compile, dig->model.compiles)
        index_compile(&index, *compile);
    TD_EACH (each, dig->model.failures) {
        td_failure *failure = *each;
        if (failure->input->format == TD_INPUT_BUNDLE)
            continue;
        if (!failure->compile && failure->during == TD_DURING_RUN)
            link_to_unit(&index, failure);
        else if (!failure->compile)
            link_to_stopped(&index, failure);
        TD_TRY(name_kernel(dig, failure, &wrappers_read));
    }
    return NULL;
}
