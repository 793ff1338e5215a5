#include "extract/events.h"

#include <math.h>

#include "base/json_skim.h"

/* Real stacks are a dozen deep. This keeps a log of unpaired events from taking quadratic time. */
enum { DEEPEST_STACK = 256 };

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

static void begin(td_dig *dig, td_phases *phases, td_event event, td_compile *compile)
{
    const td_entry *name = td_table_entry(&dig->arena, &dig->phases, event.name);
    if (name && phases->open.count < DEEPEST_STACK)
        TD_PUSH(&dig->arena, phases->open,
                (td_open_phase){name->key.data, event.microseconds, compile});
}

/* Phases above the one that ends were left by an exception, or lost their own end. */
static void end(td_phases *phases, td_event event)
{
    for (size_t depth = phases->open.count; depth > 0; depth--) {
        if (td_str_is(event.name, phases->open.items[depth - 1].name)) {
            phases->open.count = depth - 1;
            return;
        }
    }
}

void td_phases_apply(td_dig *dig, td_phases *phases, td_event event, td_compile *compile)
{
    if (event.phase == 'B')
        begin(dig, phases, event, compile);
    else if (event.phase == 'E')
        end(phases, event);
}

bool td_phases_in_backward(const td_phases *phases)
{
    TD_EACH (phase, phases->open)
        if (td_str_ends_any(td_str_of(phase->name), "bw_compiler|entire_backward_compile"))
            return true;
    return false;
}

void td_phases_finish(const td_phases *phases)
{
    for (size_t depth = phases->open.count; depth > 0; depth--) {
        const td_open_phase *phase = &phases->open.items[depth - 1];
        td_compile *compile = phase->compile;
        /* These two end after the metrics, which have already told how the compile went. */
        if (!compile || td_str_is_any(td_str_of(phase->name), "dynamo|compile_fx_aot"))
            continue;
        if (compile->status != TD_COMPILE_FAILED) {
            compile->status = TD_COMPILE_INCOMPLETE;
            compile->phase = phase->name;
            compile->stopped_in_backward = td_phases_in_backward(phases);
        }
        return;
    }
}
