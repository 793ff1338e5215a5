/* The lines in which PyTorch spells out a cache key: "[HASH] name: value". */
#ifndef TD_DECODE_COMPONENTS_H
#define TD_DECODE_COMPONENTS_H

#include "base/buf.h"

#define TD_KEY_HASH_SIZE 51

typedef struct {
    td_str hash, name, value;
} td_component_text;

/* Takes the next component. Its value runs on until another one starts a line. */
bool td_component_next(td_str *rest, td_component_text *out);

/* Appends the "components" of a cache record's JSON as such lines. */
void td_components_from_json(td_buf *lines, td_str record);

static inline bool td_is_base32(char c) { return td_is_lower(c) || (c >= '2' && c <= '7'); }

#endif
