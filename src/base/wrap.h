/* Breaks sentences to fit a terminal. */
#ifndef TD_BASE_WRAP_H
#define TD_BASE_WRAP_H

#include "base/out.h"

enum { TD_LINE_WIDTH = 80 };

/* Prints one line's `text` and an LF. It starts at `column`, where the caller left off, and goes on
 * after `indent` spaces. A word that is longer than a line stays whole, so that it can be copied.
 */
void td_print_wrapped(td_out *out, td_style style, size_t column, size_t indent, td_str text);

#endif
