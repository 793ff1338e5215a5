/* Runs a repro. Only this and `reduce` execute anything that came from an input. */
#ifndef TD_REPRO_RUN_H
#define TD_REPRO_RUN_H

#include "base/process.h"
#include "repro/script.h"

#define TD_PYTHON_ADVICE "name a Python that has PyTorch with --python"

enum { TD_DEFAULT_TIMEOUT_SECONDS = 1800 };

typedef enum { TD_SAME_ERROR, TD_OTHER_ERROR, TD_NO_ERROR, TD_HANG, TD_OUTCOME_COUNT } td_outcome;

extern const char *const td_outcome_names[TD_OUTCOME_COUNT];

typedef struct {
    td_outcome outcome;
    const char *detail; /* The error in one line, or empty. */
    td_names report;    /* What a comparison with eager found, line by line. */
} td_verdict;

/* Runs the script saved at `path` or, with NULL, from a temporary file. */
td_error *td_script_run(td_arena *arena, const td_script *script, const char *path,
                        const td_repro_options *options, td_verdict *out);

#endif
