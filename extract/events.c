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
    return event;
}

bool td_event_opens_compile(td_event event)
{
    return event.phase == 'B' &&
           (td_str_is(event.name, "dynamo") || td_str_is(event.name, "compile_fx_aot"));
}

bool td_event_is_first(td_dig *dig, td_event event)
{
    char key[sizeof event.microseconds + 1] = "e";
    memcpy(key + 1, &event.microseconds, sizeof event.microseconds);
    return td_table_first(&dig->arena, &dig->identities, (td_str){key, sizeof key});
}

static td_activity activity_of(td_str phase)
{
    static const char *const phases[TD_ACTIVITY_COUNT] = {
        [TD_ACTIVITY_DYNAMO] = "entire_frame_compile|_compile.compile_inner",
        [TD_ACTIVITY_AUTOGRAD] = "backend_compile|OutputGraph.call_user_compiler|compile_fx_aot|"
                                 "entire_backward_compile",
        [TD_ACTIVITY_INDUCTOR] = "inductor_compile|compile_fx_inner",
        [TD_ACTIVITY_BUILD] = "PyCodeCache.load_by_key_path|AotCodeCompiler.compile",
    };
    td_activity activity = 0;
    while (activity < TD_ACTIVITY_COUNT && !td_str_is_any(phase, phases[activity]))
        activity++;
    return activity;
}

static void begin(td_dig *dig, td_phases *phases, td_event event, td_compile *compile)
{
    td_entry *entry = td_table_entry(&dig->arena, &dig->phases, event.name);
    if (!entry || phases->open.count == DEEPEST_STACK)
        return;
    if (!entry->value)
        entry->value = (void *)&td_activity_names[activity_of(event.name)];
    td_open_phase opened = {(size_t)(entry - dig->phases.entries.items), entry->key,
                            event.microseconds, 0, compile};
    opened.in_backward = td_phases_in_backward(phases) || td_str_ends(event.name, "bw_compiler") ||
                         td_str_is(event.name, "entire_backward_compile");
    TD_PUSH(&dig->arena, phases->open, opened);
}

/* A phase's own time is what its children leave, so that nothing counts twice. */
static void account(td_dig *dig, td_phases *phases, double now)
{
    const td_open_phase *phase = &phases->open.items[--phases->open.count];
    td_entry *entry = &dig->phases.entries.items[phase->number];
    double duration = now - phase->microseconds;
    if (phases->is_copy || !(duration >= 0 && duration < 1e13))
        return;
    td_add_phase_time(entry, duration - phase->children);
    if (phases->open.count)
        phases->open.items[phases->open.count - 1].children += duration;

    td_activity activity = (td_activity)((const char *const *)entry->value - td_activity_names);
    td_compile *compile = phase->compile;
    if (compile && activity < TD_ACTIVITY_COUNT && compile->bars.count < BARS_PER_COMPILE)
        TD_PUSH(&dig->arena, compile->bars, (td_bar){activity, phase->microseconds, duration});
}

/* Phases above the one that ends were left by an exception, or lost their own end. */
static void end(td_dig *dig, td_phases *phases, td_event event)
{
    for (size_t depth = phases->open.count; depth > 0; depth--) {
        if (td_str_equal(event.name, phases->open.items[depth - 1].name)) {
            while (phases->open.count >= depth)
                account(dig, phases, event.microseconds);
            return;
        }
    }
}

void td_phases_apply(td_dig *dig, td_phases *phases, td_event event, td_compile *compile)
{
    phases->latest = event.microseconds > phases->latest ? event.microseconds : phases->latest;
    if (event.phase == 'B')
        begin(dig, phases, event, compile);
    else if (event.phase == 'E')
        end(dig, phases, event);
}

bool td_phases_in_backward(const td_phases *phases)
{
    return phases->open.count && phases->open.items[phases->open.count - 1].in_backward;
}

void td_phases_finish(td_dig *dig, td_phases *phases)
{
    for (size_t depth = phases->open.count; depth > 0; depth--) {
        const td_open_phase *phase = &phases->open.items[depth - 1];
        td_compile *compile = phase->compile;
        /* These two end after the metrics, which have already told how the compile went. */
        if (!compile || phases->is_copy || td_str_is_any(phase->name, "dynamo|compile_fx_aot"))
            continue;
        if (compile->status != TD_COMPILE_FAILED) {
            compile->status = TD_COMPILE_INCOMPLETE;
            compile->phase = phase->name.data;
            compile->stopped_in_backward = td_phases_in_backward(phases);
        }
        break;
    }
    while (phases->open.count)
        account(dig, phases, phases->latest);
}

void td_dig_add_events(td_dig *dig, const td_source *source, td_piece events)
{
    if (!td_dig_wants(dig, TD_SKIP_ARTIFACTS))
        return;
    if (!dig->timeline) {
        td_artifact timeline = {.name = "timeline", .kind = TD_KIND_TIMELINE, .source = source};
        timeline.integrity = events.process ? TD_VERIFIED : TD_UNCHECKED;
        dig->timeline = td_dig_add_artifact(dig, timeline, "", TD_LITERAL("timeline.json"));
    }
    if (dig->timeline)
        TD_PUSH(&dig->arena, dig->timeline->pieces, events);
}
