/* The first step of masking: the search through all that could go into a bundle. */
#ifndef TD_BUNDLE_LEARN_H
#define TD_BUNDLE_LEARN_H

#include "bundle/contents.h"

/* Leaves `masker` prepared. `words` is a comma-separated list to mask besides, or NULL. The names
 * in `script`, the Python that is to go out with the items, are spared. */
td_error *td_learn_secrets(td_masker *masker, const td_contents *contents, const char *words,
                           td_str script);

/* Only the comma-separated words that the user gave. */
td_error *td_learn_words(td_masker *masker, const char *words);

#endif
