/* Narrows one component's difference to what changed in it. */
#ifndef TD_KEYS_NARROW_H
#define TD_KEYS_NARROW_H

#include "keys/compare.h"

/* Appends lines such as "example_inputs[0].shape: [4, 8] -> [6, 8]". At most `limit` lines of a
 * graph's diff are shown from each side. */
void td_narrow(td_arena *arena, td_buf *lines, const td_difference *difference, size_t limit);

/* A component's value as it is best compared: trimmed, and for a graph only its code. */
td_str td_comparable_text(td_arena *arena, const td_component *component);

/* Whether the two values are collections of the same items in another order. */
bool td_differs_in_order(td_arena *arena, const td_difference *difference);

/* How many lines of `after` are not in `before`, and the other way round, together. */
size_t td_count_changed_lines(td_arena *arena, td_str before, td_str after);

#endif
