/* Gives each lookup of the last input that was not a hit its verdict. */
#ifndef TD_KEYS_EXPLAIN_H
#define TD_KEYS_EXPLAIN_H

#include "keys/history.h"

typedef enum {
    TD_CHANGED,
    TD_SAME_KEY,
    TD_GUARD_MISS,
    TD_BYPASSED,
    TD_FIRST_SEEN,
    TD_VERDICT_COUNT
} td_verdict;

extern const char *const td_verdict_names[TD_VERDICT_COUNT];

typedef struct td_explanation td_explanation;
struct td_explanation {
    const td_lookup *lookup, *against;
    td_verdict verdict;
    const char *reason;
    /* The explanation of a lower rank that missed the same key in this run, and so tells why. */
    const td_explanation *leader;
};

typedef struct {
    td_arena arena;
    td_comparer comparer;
    td_history history;
    TD_VEC(td_explanation *) explanations;
    size_t lookups; /* Of the last input. */
} td_inquiry;

static inline void td_inquiry_cleanup(td_inquiry *inquiry) { td_arena_cleanup(&inquiry->arena); }

td_error *td_explain(td_inquiry *inquiry, const td_dig *dig, const td_filter *filter);

/* They are many, so they are found anew for whoever prints them. */
td_differences td_differences_of(td_inquiry *inquiry, td_arena *arena,
                                 const td_explanation *explanation);

/* How to get the components of `cache` logged, by the PyTorch version of the inputs. */
const char *td_advice_on_components(const td_dig *dig, td_cache cache);

#endif
