/* Lines as launchers, CI systems and terminals pass them on. */
#ifndef TD_DECODE_LOG_LINE_H
#define TD_DECODE_LOG_LINE_H

#include "base/buf.h"
#include "decode/trace_line.h"

/* `line` without its line end, colour codes, Ray's note of repeats, or the JSON that a log
 * collector put around it. The result may point into `scratch`. */
td_str td_log_line_clean(td_str line, td_buf *scratch);

/* Finds PyTorch's own prefix wherever it starts. `before` is whatever launchers put in front, and
 * `line` is left with what follows the prefix. */
bool td_log_prefix_find(td_str *line, td_str *before, td_log_prefix *out);

/* The same for the header of a trace record, which is left in `line` whole. */
bool td_trace_header_find(td_str *line, td_str *before);

/* Removes the launcher's prefix of an earlier line from this one. Only times may differ, so that
 * the lines of other ranks and processes do not fit. A line that ends early fits as an empty one.
 */
bool td_launcher_prefix_eat(td_str *line, td_str earlier);

/* The rank that a launcher's prefix names, or -1. */
int td_launcher_rank(td_str prefix);

#endif
