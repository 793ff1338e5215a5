/* Chromium events: each process opens and closes named phases, which nest. */
#ifndef TD_EXTRACT_EVENTS_H
#define TD_EXTRACT_EVENTS_H

#include "model/model.h"

typedef struct {
    td_str name;
    char phase; /* 'B' begins, 'E' ends, 'i' is an instant; 0 if the text is no event. */
    double microseconds;
} td_event;

/* Finds these three without reading the arguments, which can be large. */
td_event td_event_skim(td_str json);

bool td_event_opens_compile(td_event event);

/* Whether no input has had an event at this very microsecond, which would make this one a copy. */
bool td_event_is_first(td_dig *dig, td_event event);

typedef struct {
    size_t number; /* In the dig's phases. */
    td_str name;
    double microseconds, children;
    td_compile *compile;
    bool in_backward;
} td_open_phase;

/* Zero is a process in which nothing is open. */
typedef struct {
    TD_VEC(td_open_phase) open;
    double latest;
    bool is_copy; /* Another log has supplied these events, so their time is not counted. */
} td_phases;

/* `compile` is the one that the event belongs to, or NULL. */
void td_phases_apply(td_dig *dig, td_phases *phases, td_event event, td_compile *compile);

bool td_phases_in_backward(const td_phases *phases);

/* At the end of a log: a compile that is still inside a phase never ended. */
void td_phases_finish(td_dig *dig, td_phases *phases);

/* Appends one event, or several with commas between them, to the timeline. */
void td_dig_add_events(td_dig *dig, const td_source *source, td_piece events);

#endif
