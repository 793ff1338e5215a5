/* Chromium events: each process opens and closes named phases, which nest. */
#ifndef TD_EXTRACT_EVENTS_H
#define TD_EXTRACT_EVENTS_H

#include "model/dig.h"

typedef struct {
    td_str name;
    const td_timed_phase_type *type; /* Only of one that begins. */
    char phase; /* 'B' begins, 'E' ends, 'i' is an instant; 0 if the text is no event. */
    double microseconds;
} td_event;

/* Finds these without reading the arguments, which can be large. */
td_event td_event_skim(td_str json);

static inline bool td_event_opens_compile(td_event event)
{
    return event.phase == 'B' && event.type->is_outermost;
}

typedef struct {
    const td_timed_phase *phase;
    double start, children; /* In microseconds. */
    td_compile *compile;
    td_direction direction; /* Its own, or that of the phase around it. */
    td_work work;           /* The same. */
} td_open_phase;

/* Set `process`, and zero the rest. */
typedef struct {
    td_process *process;
    TD_VEC(td_open_phase) stack;
    double latest;
} td_open_phases;

/* `compile` is the one that the event belongs to, or NULL. */
void td_phases_apply(td_dig *dig, td_open_phases *open, td_event event, td_compile *compile);

/* Of the graph that Inductor is busy with, if a phase says so. */
td_direction td_phases_direction(const td_open_phases *open);

/* At the end of a log: a compile that is still inside a phase never ended. */
void td_phases_finish(td_dig *dig, td_open_phases *open);

/* Appends one event, or several with commas between them. */
void td_add_to_timeline(td_dig *dig, td_piece events, td_integrity integrity);

#endif
