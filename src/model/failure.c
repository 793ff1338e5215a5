#include "base/text.h"
#include "model/dig.h"

static bool ends_compile(const td_failure *failure)
{
    /* A bundle has kept how each compile ended. */
    return failure->during == TD_DURING_COMPILE && failure->certainty != TD_FAILURE_TOLERATED &&
           failure->input->format != TD_INPUT_BUNDLE;
}

void td_assign_failure(td_failure *failure, td_compile *compile)
{
    failure->compile = compile;
    failure->unit = compile ? td_current_unit(td_last_attempt(compile), failure->direction) : NULL;
    if (!compile)
        return;
    if (ends_compile(failure))
        compile->status = TD_COMPILE_FAILED;
    failure->rank = compile->rank;
    failure->run = td_run_of(compile);
    if (failure->unit && !failure->direction)
        failure->direction = failure->unit->direction;
}

td_failure *td_keep_failure(td_dig *dig, td_failure failure)
{
    td_failure *added = TD_NEW(&dig->arena, td_failure);
    if (!added)
        return NULL;
    *added = failure;
    if (failure.compile)
        added->process = failure.compile->process;
    td_assign_failure(added, failure.compile);
    TD_PUSH(&dig->arena, dig->model.failures, added);
    return added;
}

static bool is_visible(char c) { return !td_is_space(c); }

void td_set_cause(td_arena *arena, td_failure *failure, td_str cause)
{
    TD_AUTO(td_buf) folded = {0};
    for (cause = td_str_trim(cause); cause.size;) {
        td_buf_add(&folded, td_str_take(&cause, is_visible));
        if (td_str_take(&cause, td_is_space).size)
            td_buf_putc(&folded, ' ');
    }
    failure->cause = folded.size ? td_text_copy(arena, td_buf_str(&folded)) : NULL;
}

static const char *copy_if_any(td_arena *arena, td_str text)
{
    return text.size ? td_text_copy(arena, text) : NULL;
}

/* A runaway recursion has a thousand frames, of which the innermost tell the most. */
static const char *keep_frames(td_dig *dig, td_str frames)
{
    return frames.size ? td_intern(dig, td_str_tail(frames, TD_KIB(32))) : NULL;
}

td_failure *td_add_diagnosed_failure(td_dig *dig, td_failure failure, const td_diagnosis *diagnosis)
{
    enum { LONGEST_NAME = 1000 };
    td_arena *arena = &dig->arena;
    failure.during = diagnosis->during;
    failure.stage = td_stage_to_blame(failure.stage, diagnosis->stage);
    failure.phase = diagnosis->phase;
    failure.direction = diagnosis->direction ? diagnosis->direction : failure.direction;
    failure.backend = copy_if_any(arena, td_utf8_head(diagnosis->backend, LONGEST_NAME));

    failure.type = td_text_copy(arena, diagnosis->error.type);
    /* A message can be long, and every rank and every recompile has the same. */
    TD_AUTO(td_arena) scratch = {0};
    failure.message = td_intern(dig, td_str_of(td_text_copy(&scratch, diagnosis->error.message)));
    td_set_cause(arena, &failure, diagnosis->cause);

    failure.where = failure.where ? failure.where : td_place_of(arena, diagnosis->where);
    failure.op_where = td_place_of(arena, diagnosis->op_where);
    failure.kernel = copy_if_any(arena, diagnosis->kernel);
    failure.op = copy_if_any(arena, diagnosis->op);
    failure.raised_at = td_place_of(arena, diagnosis->raised_at);
    failure.raised_in = copy_if_any(arena, td_str_before(diagnosis->raised_at.function, "("));
    failure.raised_by = copy_if_any(arena, diagnosis->raised_at.code);
    failure.frames = keep_frames(dig, diagnosis->frames);
    failure.in_wrapper = td_generated_line_of(arena, diagnosis->wrapper);
    failure.in_kernel = td_generated_line_of(arena, diagnosis->kernel_place);
    return td_keep_failure(dig, failure);
}

td_failure *td_add_failure(td_dig *dig, td_failure failure, td_exception raised)
{
    td_diagnosis diagnosis = td_diagnose_exception(raised);
    diagnosis.during = TD_DURING_COMPILE;
    return td_add_diagnosed_failure(dig, failure, &diagnosis);
}

bool td_failure_is_fallback(const td_failure *failure)
{
    return td_exception_is(td_str_of(failure->type), TD_RAISED_FALLBACK);
}

bool td_failure_is_interrupt(const td_failure *failure)
{
    return td_exception_is(td_str_of(failure->type), TD_RAISED_INTERRUPT);
}

bool td_failure_is_asynchronous(const td_failure *failure)
{
    return td_error_origin_of(td_str_of(failure->type), td_str_of(failure->message)) ==
           TD_ERROR_OF_DEVICE;
}

const char *td_failure_advice(const td_failure *failure)
{
    const char *advice = td_advice_for_error(td_str_of(failure->type), td_str_of(failure->message),
                                             td_str_of(failure->cause));
    return advice ? advice
                  : td_advice_for_statement(td_str_of(failure->raised_at),
                                            td_str_of(failure->raised_by));
}

const char *td_place_of(td_arena *arena, td_frame frame)
{
    if (frame.file.size == 0)
        return NULL;
    if (frame.line < 0)
        return td_text_copy(arena, frame.file);
    return td_format(arena, "%.*s:%d", TD_FMT(frame.file), frame.line);
}

td_generated_line td_generated_line_of(td_arena *arena, td_frame frame)
{
    return (td_generated_line){copy_if_any(arena, td_inductor_file_key(frame.file)), frame.line};
}
