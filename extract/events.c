#include "extract/events.h"

#include <math.h>

#include "base/json_skim.h"

/* Real stacks are a dozen deep. This keeps a log of unpaired events from taking quadratic time. */
enum { DEEPEST_STACK = 256, BARS_PER_COMPILE = 64 };

td_event td_event_skim(td_str json)
{
    td_event event = {.microseconds = NAN};
    td_str after;
    /* As PyTorch writes an event, the name and time come before the arguments and "ph" after. */
    if (td_str_rcut(td_str_tail(json, 128), "\t\"ph\": \"", NULL, &after))
        event.phase = td_str_at(after, 0);

    td_skim skim = td_skim_begin(json);
    for (td_str key, value; !(event.phase && event.name.size && !isnan(event.microseconds)) &&
                            td_skim_next(&skim, &key, &value);) {
        if (td_str_is(key, "name"))
            event.name = td_skim_unquoted(value);
        else if (td_str_is(key, "ts"))
            event.microseconds = td_str_to_double(value);
        else if (td_str_is(key, "ph"))
            event.phase = td_str_at(value, 1);
    }
    event.type = event.phase == 'B' ? td_timed_phase_type_of(event.name) : NULL;
    return event;
}

td_direction td_phases_direction(const td_open_phases *open)
{
    size_t depth = open->stack.count;
    return depth ? open->stack.items[depth - 1].direction : TD_DIRECTION_UNKNOWN;
}

static void begin(td_dig *dig, td_open_phases *open, td_event event, td_compile *compile)
{
    td_open_phase opened = {td_timed_phase_named(dig, event.name), event.microseconds, 0, compile};
    if (!opened.phase || open->stack.count == DEEPEST_STACK)
        return;
    opened.direction = event.type->direction ? event.type->direction : td_phases_direction(open);
    opened.work = event.type->work || open->stack.count == 0
                      ? event.type->work
                      : open->stack.items[open->stack.count - 1].work;
    TD_PUSH(&dig->arena, open->stack, opened);
    if (compile && event.type->is_outermost && compile->identity.opened_at == 0)
        compile->identity.opened_at = event.microseconds;
}

static void close_innermost(td_dig *dig, td_open_phases *open, double now)
{
    const td_open_phase *closed = &open->stack.items[--open->stack.count];
    double duration = now - closed->start;
    if (!(duration >= 0 && duration < 1e13))
        return;
    td_compile *compile = closed->compile;
    td_add_phase_time(dig, compile ? &compile->phases : &open->process->phases, closed->phase,
                      duration - closed->children);
    if ((compile || closed->work) && duration > closed->children) {
        td_work_times *times = compile ? &compile->work : &open->process->work;
        double *work = closed->direction == TD_BACKWARD ? times->backward : times->forward;
        work[closed->work] += (duration - closed->children) / 1e6;
    }
    if (open->stack.count)
        open->stack.items[open->stack.count - 1].children += duration;

    td_activity activity = closed->phase->type->activity;
    if (compile && activity != TD_ACTIVITY_OTHER && compile->bars.count < BARS_PER_COMPILE)
        TD_PUSH(&dig->arena, compile->bars, (td_bar){activity, closed->start, duration});
}

/* Phases above the one that ends were left by an exception, or lost their own end. */
static void end(td_dig *dig, td_open_phases *open, td_event event)
{
    for (size_t depth = open->stack.count; depth > 0; depth--) {
        if (td_str_is(event.name, open->stack.items[depth - 1].phase->name)) {
            while (open->stack.count >= depth)
                close_innermost(dig, open, event.microseconds);
            return;
        }
    }
}

void td_phases_apply(td_dig *dig, td_open_phases *open, td_event event, td_compile *compile)
{
    open->latest = event.microseconds > open->latest ? event.microseconds : open->latest;
    if (event.phase == 'B')
        begin(dig, open, event, compile);
    else if (event.phase == 'E')
        end(dig, open, event);
}

void td_phases_finish(td_dig *dig, td_open_phases *open)
{
    for (size_t depth = open->stack.count; depth > 0; depth--) {
        const td_open_phase *inner = &open->stack.items[depth - 1];
        td_compile *compile = inner->compile;
        if (!compile || inner->phase->type->is_outermost) /* The metrics have told how it went. */
            continue;
        if (compile->status != TD_COMPILE_FAILED) {
            compile->status = TD_COMPILE_INCOMPLETE;
            compile->phase = inner->phase->name;
            compile->stopped_in_backward = td_phases_direction(open) == TD_BACKWARD;
        }
        break;
    }
    while (open->stack.count)
        close_innermost(dig, open, open->latest);
}

void td_add_to_timeline(td_dig *dig, td_piece events, td_integrity integrity)
{
    if (!td_dig_wants(dig, TD_SKIP_ARTIFACTS))
        return;
    td_artifact **timeline = &dig->model.timeline;
    if (!*timeline) {
        td_artifact first = {.name = "timeline",
                             .kind = TD_KIND_TIMELINE,
                             .integrity = integrity,
                             .rank = -1,
                             .source = events.process->input->source};
        *timeline = td_add_artifact(dig, first, TD_IN_ROOT, TD_LITERAL("timeline.json"));
    }
    if (!*timeline)
        return;
    td_add_piece(dig, *timeline, events);
    if (integrity == TD_MISMATCH || (*timeline)->integrity == TD_VERIFIED)
        (*timeline)->integrity = integrity;
}
