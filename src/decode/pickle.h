/* Pickle, protocols 0 to 5, without importing or calling anything. */
#ifndef TD_DECODE_PICKLE_H
#define TD_DECODE_PICKLE_H

#include "decode/value.h"

/* Strings and bytes point into the pickle wherever they stand there as they are. */
typedef struct {
    int protocol;
    td_value *value;
    td_names globals;     /* "module.name", each once, in order of appearance. */
    size_t size;          /* Up to and with STOP; more may follow. */
    bool has_tensor_data; /* Storages or arrays with their bytes, also in a pickle inside it. */
} td_pickle;

/* Whether `head` starts as protocols 2 to 5 do. The older ones have no signature. */
bool td_is_pickle(td_str head);

/* On damage the error gives the offset, and `out` holds what was read before it. */
td_error *td_pickle_decode(td_arena *arena, td_str bytes, td_pickle *out);

#endif
