/* Narrows the model to what --kind, --compile and --rank ask for. A NULL filter passes all. */
#ifndef TD_MODEL_FILTER_H
#define TD_MODEL_FILTER_H

#include "model/model.h"

/* Refuses values that could never match. */
td_error *td_filter_check(const td_filter *filter);

/* A view of `dig` that lists only the compiles, failures and reasons that pass. It owns nothing. */
td_dig td_narrow_dig(td_arena *arena, const td_dig *dig, const td_filter *filter);

bool td_filter_is_set(const td_filter *filter);
bool td_filter_passes(const td_filter *filter, const char *compile, int rank);
bool td_filter_passes_lookup(const td_filter *filter, const td_lookup *lookup);
bool td_filter_passes_artifact(const td_filter *filter, const td_artifact *artifact);

#endif
