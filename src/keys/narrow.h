/* Narrows one component's difference to what changed in it. */
#ifndef TD_KEYS_NARROW_H
#define TD_KEYS_NARROW_H

#include "keys/compare.h"

/* Appends lines such as "example_inputs[0].shape: [4, 8] -> [6, 8]". At most `limit` lines of a
 * graph's diff are shown from each side, or one more if that is all. With SIZE_MAX, no line or
 * field is left out. */
void td_narrow(td_arena *arena, td_buf *lines, const td_difference *difference, size_t limit);

/* A component's value as it is best compared: trimmed, and for a graph only its code. */
td_str td_comparable_text(td_arena *arena, const td_component *component);

/* Whether the value was bytes, which PyTorch prints as a placeholder or as lossy text. */
bool td_is_binary_value(td_str value);

/* Whether the two values are equal but for the order of sets in them. */
bool td_differs_in_order(td_arena *arena, const td_difference *difference);

/* How many lines of `after` are not in `before`, and the other way round, together. */
size_t td_count_changed_lines(td_arena *arena, td_str before, td_str after);

#endif
