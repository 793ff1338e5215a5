/* Says in a few lines what many differences come down to, and what to do about a bypass. */
#ifndef TD_KEYS_CAUSE_H
#define TD_KEYS_CAUSE_H

#include "keys/compare.h"

/* Lines without a final LF. With `all`, nothing is folded or left out. `size` is how many
 * components the key has. */
const char *td_cause_of(td_arena *arena, const td_differences *differences, size_t size, bool all);

/* NULL if none is known. */
const char *td_remedy_for_bypass(const char *reason);

#endif
