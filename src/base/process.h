/* Runs another program and listens to it. */
#ifndef TD_BASE_PROCESS_H
#define TD_BASE_PROCESS_H

#include <sys/types.h>

#include "base/orphans.h"

typedef struct {
    double seconds;
    bool has_passed; /* Set if the child was killed for it. */
} td_deadline;

typedef struct {
    const char *const *arguments;   /* Ends with NULL. The first is looked up in PATH. */
    const char *const *environment; /* Ends with NULL. Without it, ours is passed on. */
    td_sink output, errors;
    void (*started)(pid_t pid); /* Optional. */
    const char *advice;         /* Optional: what to do if it cannot be started. */

    /* Optional. A child with one has no input and a process group of its own, and all of that group
     * is killed when the child ends or its time is up. */
    td_deadline *deadline;

    /* Optional, and only for a program that has no other children to wait for. Once the child has
     * ended, it is asked again and again whether to wait for what that left running, and last it is
     * told if nothing is left. An orphan that holds the pipes is attached. If it is not waited for,
     * a copy of this process goes on passing its output to the sinks. */
    bool (*waits_for)(void *context, td_orphan left);
    void *context;
} td_child;

/* Waits for it to end, and gives the status as waitpid() does. A sink's error kills it. */
td_error *td_child_run(const td_child *child, int *status);

#endif
