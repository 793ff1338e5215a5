/* Text files as Windows saves them: behind a byte order mark, often in UTF-16. */
#ifndef TD_INPUT_UNICODE_H
#define TD_INPUT_UNICODE_H

#include "input/span.h"

/* `head` as UTF-8 without a mark. The result may point into `scratch`. */
td_str td_unicode_head(td_str head, td_buf *scratch);

/* The same for a whole file. Converted text goes into the spool. */
td_error *td_unicode_text(td_window *window, td_span file, td_file *spool, td_span *out);

#endif
