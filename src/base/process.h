/* Runs another program and listens to it. */
#ifndef TD_BASE_PROCESS_H
#define TD_BASE_PROCESS_H

#include <sys/types.h>

#include "base/buf.h"

typedef struct {
    const char *const *arguments;   /* Ends with NULL. The first is looked up in PATH. */
    const char *const *environment; /* Ends with NULL. Without it, ours is passed on. */
    td_sink output, errors;
    void (*started)(pid_t pid); /* Optional. */
} td_child;

/* Waits for it to end, and gives the status as waitpid() does. A sink's error kills it. */
td_error *td_child_run(const td_child *child, int *status);

#endif
