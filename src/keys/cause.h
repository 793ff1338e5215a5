/* Says in a few lines what many differences come down to, and what to do about a bypass. */
#ifndef TD_KEYS_CAUSE_H
#define TD_KEYS_CAUSE_H

#include "keys/compare.h"

/* What it takes to tell an edited graph from one that has nothing to do with the other. */
typedef enum { TD_MAYBE_RELATED, TD_SAME_FUNCTION, TD_OTHER_FUNCTION } td_kinship;

/* The cause of every miss whose graph is new, so that a diff would only mislead. */
extern const char td_new_graph[];

/* Lines without a final LF. With `all`, nothing is folded or left out. `size` is how many
 * components the key has. */
const char *td_cause_between(td_arena *arena, const td_differences *differences, size_t size,
                             td_kinship kinship, bool all);

/* NULL if none is known. */
const char *td_remedy_for_bypass(const char *reason);

#endif
