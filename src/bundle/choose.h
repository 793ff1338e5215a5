/* Decides what stays out of a bundle, by setting items' `omission`. */
#ifndef TD_BUNDLE_CHOOSE_H
#define TD_BUNDLE_CHOOSE_H

#include "bundle/contents.h"

/* Adds an item for every artifact of `dig`, and leaves out what the options do not ask for. */
td_error *td_choose_items(td_contents *contents, td_dig *dig, const td_bundle_options *options);

/* Once the masker is prepared: masks paths, and leaves out what cannot be masked. */
td_error *td_choose_maskable(td_contents *contents);

/* What each item costs and is worth, to fit a bundle to a size. */
typedef struct td_ranking td_ranking;

td_error *td_rank_items(td_contents *contents, uint64_t limit, td_ranking **out);

/* Keeps the most useful items that together compress to about `budget`, and returns their cost. */
uint64_t td_choose_within(td_contents *contents, const td_ranking *ranking, uint64_t budget);

/* The cost that td_choose_within() would return. */
uint64_t td_cost_within(const td_ranking *ranking, uint64_t budget);

#endif
