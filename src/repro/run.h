/* Runs a repro, the one time that torchdig executes anything that came from an input. */
#ifndef TD_REPRO_RUN_H
#define TD_REPRO_RUN_H

#include "repro/script.h"

typedef enum { TD_SAME_ERROR, TD_OTHER_ERROR, TD_NO_ERROR } td_outcome;

typedef struct {
    td_outcome outcome;
    const char *detail; /* The error in one line, or empty. */
} td_trial;

extern const char *const td_outcome_names[3];

/* Runs the script saved at `path` or, with NULL, from a temporary file. */
td_error *td_script_run(td_arena *arena, const td_script *script, const char *path,
                        const td_repro_options *options, td_trial *out);

#endif
