/* Chooses what to reproduce: a failure, else a compile that never ended, else the last graph. */
#ifndef TD_REPRO_SUBJECT_H
#define TD_REPRO_SUBJECT_H

#include "model/model.h"

typedef struct {
    const td_compile *compile;
    const td_failure *failure; /* NULL if the input records no error. */
    size_t artifact_count;     /* Of the compile's artifacts, those logged before it went wrong. */
    const td_artifact *graph;  /* Set if the user named one. */
} td_subject;

/* Fails with TD_ERR_NO_ANSWER, and says what to do, if there is no graph to take. */
td_error *td_choose_subject(const td_dig *dig, const td_repro_options *options, td_subject *out);

/* The subject's last artifact with one of `names` ("a|b"), or NULL. */
const td_artifact *td_subject_last(const td_subject *subject, const char *names);

#endif
