/*
 * The frames are walked from the outermost on, and pytorch/frames.c says what each shows. The walk
 * goes on through the exceptions that the printed one wraps, with their own frames where the text
 * has them: earlier in the chain, or in the traceback that a compile worker sent back.
 */
#include "text/diagnosis.h"

#include "base/text.h"
#include "pytorch/frames.h"
#include "text/native_error.h"
#include "text/wrapper_line.h"

/* How many exceptions of a chain, and how many wrappers, are looked at. */
enum { DEPTH_LIMIT = 16 };

/* The last tracebacks of a chain, the earliest first. */
typedef struct {
    td_traceback links[DEPTH_LIMIT];
    size_t count;
} chain;

typedef struct {
    td_diagnosis result;
    bool is_compiling;
    td_str earlier_cause; /* Of the exceptions before this one in its chain. */
} walk;

static void read_chain(td_str text, chain *out)
{
    out->count = 0;
    for (td_traceback link; td_traceback_next(&text, &link);) {
        if (out->count == DEPTH_LIMIT)
            memmove(out->links, out->links + 1, --out->count * sizeof link);
        out->links[out->count++] = link;
    }
}

void td_where_consider(td_frame *where, td_frame frame)
{
    td_owner owner = td_owner_of_file(frame.file);
    if (owner == TD_OWNER_USER ||
        (owner == TD_OWNER_PACKAGE && td_owner_of_file(where->file) != TD_OWNER_USER))
        *where = frame;
}

static void enter(td_diagnosis *d, td_stage stage, td_phase phase)
{
    d->stage = td_stage_to_blame(d->stage, stage);
    d->phase = TD_MAX(d->phase, phase);
}

static void note_kind(walk *w, const td_frame_kind *kind)
{
    td_diagnosis *d = &w->result;
    if (kind->action == TD_FRAME_COMPILES && d->during == TD_DURING_RUN) {
        /* A backward graph is compiled when it first runs. What ran until then is not at fault. */
        d->during = TD_DURING_COMPILE;
        d->stage = TD_STAGE_UNKNOWN;
        d->wrapper = (td_frame){0};
    }
    w->is_compiling |= kind->action == TD_FRAME_COMPILES;
    if (kind->action == TD_FRAME_RUNS && !w->is_compiling)
        d->during = TD_DURING_RUN;
    d->is_dropped_choice |= kind->action == TD_FRAME_TRIES && !w->is_compiling;
    d->is_comparison |= kind->action == TD_FRAME_COMPARES;
    if (kind->direction)
        d->direction = kind->direction;
    bool has_say = kind->action != TD_FRAME_SUGGESTS || !d->phase;
    enter(d, kind->stage, has_say ? kind->phase : TD_PHASE_UNKNOWN);
}

static void walk_frames(walk *w, td_str frames)
{
    td_diagnosis *d = &w->result;
    for (td_frame frame; td_frames_next(&frames, &frame);) {
        d->raised_at = td_passes_error_on(frame.code) ? (td_frame){0} : frame;
        const td_frame_kind *kind = td_frame_kind_of(frame.file, frame.function);
        if (kind)
            note_kind(w, kind);
        if (td_inductor_file_key(frame.file).size)
            d->wrapper = frame;
        /* Export and compiled code call the model's own lines. Below the frames of any other stage
         * lie hooks and custom backends, which did not ask for the compile. */
        bool is_traced = d->stage == TD_STAGE_EXPORT;
        if (!d->stage || is_traced || d->during == TD_DURING_RUN)
            td_where_consider(&d->where, frame);
        if (is_traced && td_is_user_file(frame.file))
            d->op_where = frame;
    }
}

static void note_type(td_diagnosis *d, td_str type)
{
    const td_exception_kind *kind = td_exception_kind_of(type);
    if (!kind)
        return;
    enter(d, kind->stage, kind->phase);
    d->is_compilers |= kind->raised_as < TD_RAISED_BY_TOOL;
}

/* "backend='inductor' raised:\nKeyError: 'x'", or just "KeyError: 'x'". */
static bool open_wrapper(td_diagnosis *d)
{
    td_str text = d->error.message, name;
    td_exception inner;
    if (td_str_eat(&text, "backend='") && td_str_cut(text, "' raised:", &name, &text))
        d->backend = name;
    else
        text = d->error.message;
    if (!td_exception_parse(td_str_trim(text), &inner) || !td_is_upper(inner.type.data[0]))
        return false;
    d->error = inner;
    return true;
}

/* The cause of the nearest exception before `index` that gives one. */
static td_str earlier_cause(const chain *c, size_t index)
{
    td_str cause = {0};
    while (index-- > 0 && cause.size == 0)
        cause = td_message_cause(td_message_without_trailers(c->links[index].raised.message));
    return cause;
}

static bool open_worker(walk *w)
{
    td_str text = w->result.error.message;
    chain worker;
    read_chain(td_str_skip(text, td_str_find(text, TD_TRACEBACK_HEADING)), &worker);
    const td_traceback *last = worker.count ? &worker.links[worker.count - 1] : NULL;
    if (!last || last->raised.type.size == 0)
        return false;
    walk_frames(w, last->frames);
    w->result.error = last->raised;
    w->earlier_cause = earlier_cause(&worker, worker.count - 1);
    return true;
}

/* Leaves the innermost exception in `error`. */
static void unwrap(walk *w)
{
    td_diagnosis *d = &w->result;
    bool is_open = true;
    for (int depth = 0; is_open && depth < DEPTH_LIMIT; depth++) {
        note_type(d, d->error.type);
        if (td_exception_is(d->error.type, TD_RAISED_IN_WORKER))
            is_open = open_worker(w);
        else
            is_open = td_exception_is(d->error.type, TD_RAISED_WRAPPER) && open_wrapper(d);
    }
    d->error.message = td_message_without_trailers(d->error.message);
}

static td_str traced_stack_in(td_str message)
{
    td_str stack = td_message_stack(message, TD_TRAILER_OP_STACK);
    return stack.size ? stack : td_message_stack(message, TD_TRAILER_USER_STACK);
}

static void note_traced_stack(td_diagnosis *d)
{
    d->traced_stack = traced_stack_in(d->raised.message);
    td_frame frame;
    for (td_str stack = d->traced_stack; td_frames_next(&stack, &frame);) {
        td_where_consider(&d->where, frame);
        if (td_is_user_file(frame.file))
            d->op_where = frame;
    }
    /* PyTorch cuts from this path whatever it shares with its own, so it is the last resort. */
    frame = td_message_guard_place(d->raised.message);
    if (d->op_where.file.size == 0 && td_is_user_file(frame.file))
        d->op_where = frame;
    if (d->where.file.size == 0)
        d->where = d->op_where;
}

static td_str first_of(td_str a, td_str b) { return a.size ? a : b; }

static void note_message(td_diagnosis *d, td_str earlier)
{
    td_str message = d->error.message;
    d->cause = td_message_cause(message);
    if (d->cause.size == 0 && d->phase == TD_PHASE_TRITON && message.size)
        d->cause = earlier;
    if (td_str_has(message, "`ptxas` stderr:"))
        enter(d, TD_STAGE_UNKNOWN, TD_PHASE_PTXAS);
    if (td_is_message_of_export(d->raised.message))
        enter(d, TD_STAGE_EXPORT, TD_PHASE_UNKNOWN);

    /* A worker names the kernel, and Triton only the function that it was reading. */
    td_line_subject subject = td_subject_of_statement(d->wrapper.code);
    d->kernel = first_of(first_of(td_message_kernel(d->raised.message), subject.kernel),
                         td_message_kernel(message));
    d->op = first_of(td_message_op(message), subject.op);
    note_traced_stack(d);
}

/* Some errors tell by their words that compiled code ran, though it has returned since. */
static void note_origin(walk *w)
{
    td_diagnosis *d = &w->result;
    d->origin = td_error_origin_of(d->error.type, d->error.message);
    d->kernel_place = td_cpp_kernel_place(d->error.message);
    bool is_inductors = d->origin == TD_ERROR_OF_COMPILED_CODE ||
                        d->origin == TD_ERROR_OF_PACKAGE || d->kernel_place.file.size;
    bool is_wrapped = d->error.type.data != d->raised.type.data;
    if (w->is_compiling || is_wrapped || !(is_inductors || d->origin == TD_ERROR_OF_DEVICE))
        return;
    d->during = TD_DURING_RUN;
    if (is_inductors)
        enter(d, TD_STAGE_INDUCTOR, TD_PHASE_UNKNOWN);
}

/* Whether `outer` was raised in place of `inner`, and tells of it in its message. */
static bool is_raised_from(td_exception outer, td_exception inner)
{
    return inner.type.size && td_exception_is(outer.type, TD_RAISED_WRAPPER) &&
           td_str_equal(td_exception_unwrap(outer).type, td_exception_unwrap(inner).type);
}

static walk walk_link(const chain *c, size_t index)
{
    const td_traceback *link = &c->links[index];
    walk w = {.result = {.frames = link->frames}};
    walk_frames(&w, link->frames);
    for (; index > 0 && is_raised_from(c->links[index].raised, c->links[index - 1].raised); index--)
        walk_frames(&w, c->links[index - 1].frames);
    enter(&w.result, td_stage_of_class(link->class_path), TD_PHASE_UNKNOWN);
    w.earlier_cause = earlier_cause(c, index);
    return w;
}

/* Adds to what the frames have shown what the exception says. */
static td_diagnosis conclude(walk w, td_exception raised)
{
    td_diagnosis *d = &w.result;
    d->raised = d->error = raised;
    unwrap(&w);
    note_message(d, w.earlier_cause);
    note_origin(&w);
    d->is_compilers = (d->is_compilers || d->stage) && d->error.type.size &&
                      !td_exception_is(d->raised.type, TD_RAISED_EXIT);
    if (!d->is_compilers)
        d->phase = TD_PHASE_UNKNOWN;
    return *d;
}

static td_diagnosis diagnose_link(const chain *c, size_t index)
{
    return conclude(walk_link(c, index), c->links[index].raised);
}

/* A framework may drop the chain, and quote the error: "Failed: backend='inductor' raised: ...". */
static void restore_quoted_error(td_exception *raised)
{
    td_str first = td_text_first_line(raised->message);
    if (td_str_ends(first, "' raised:") && td_str_has(first, "backend='"))
        *raised =
            (td_exception){TD_LITERAL("BackendCompilerFailed"),
                           td_str_skip(raised->message, td_str_find(raised->message, "backend='"))};
}

td_diagnosis td_diagnose(td_str text)
{
    chain c;
    read_chain(text, &c);
    for (size_t i = c.count; i-- > 0;) {
        td_diagnosis diagnosis = diagnose_link(&c, i);
        if (diagnosis.is_compilers)
            return diagnosis;
    }
    if (c.count == 0)
        return (td_diagnosis){0};
    restore_quoted_error(&c.links[c.count - 1].raised);
    return diagnose_link(&c, c.count - 1);
}

td_diagnosis td_diagnose_recorded(td_exception raised, td_str traceback)
{
    chain c;
    read_chain(traceback, &c);
    td_traceback *last = c.count ? &c.links[c.count - 1] : NULL;
    bool is_its_own = last && td_str_equal(td_exception_unwrap(last->raised).type,
                                           td_exception_unwrap(raised).type);
    walk w = is_its_own ? walk_link(&c, c.count - 1) : (walk){0};
    td_diagnosis d = conclude(w, raised);
    /* Dynamo appends the user's stack after it has recorded the message. */
    if (is_its_own && traced_stack_in(last->raised.message).size) {
        td_diagnosis *printed = &w.result;
        printed->raised = printed->error = last->raised;
        unwrap(&w);
        note_traced_stack(printed);
        d.traced_stack = printed->traced_stack;
        d.where = printed->where;
        d.op_where = printed->op_where;
    }
    d.during = TD_DURING_COMPILE;
    return d;
}

td_diagnosis td_diagnose_exception(td_exception raised) { return conclude((walk){0}, raised); }
