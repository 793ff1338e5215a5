/* The JSON in which PyTorch tells of a cache lookup, as a trace's artifact or an event's "args". */
#ifndef TD_EXTRACT_CACHE_RECORD_H
#define TD_EXTRACT_CACHE_RECORD_H

#include "model/model.h"

/* The cache and the state that a record's name implies. False if it is no cache record. */
bool td_cache_record_name(td_str name, td_lookup *out);

/* Adds `lookup`, completed from `json`. */
void td_add_cache_record(td_dig *dig, td_lookup lookup, td_str json);

#endif
