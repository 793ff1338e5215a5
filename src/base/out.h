/* Reports on their way to a stream or into memory. Write errors wait for td_out_finish(). */
#ifndef TD_BASE_OUT_H
#define TD_BASE_OUT_H

#include <torchdig/torchdig.h>

#include "base/buf.h"

typedef struct {
    td_printer printer;
    td_sink sink; /* Without one, everything stays in `buf`. */
    td_buf buf;
    td_arena scratch; /* For the pieces of lines. */
    td_error *error;  /* Of the first failed write. */

    int depth;       /* Of open JSON containers. */
    bool has_member; /* The innermost one is not empty. */
    bool has_key;    /* A key waits for its value. */
} td_out;

typedef enum { TD_PLAIN, TD_BOLD, TD_DIM, TD_RED, TD_GREEN, TD_YELLOW } td_style;

td_out td_out_to(const td_printer *printer);
void td_out_cleanup(td_out *out);
td_error *td_out_finish(td_out *out);

/* Bytes as they are. */
void td_out_bytes(td_out *out, td_str bytes);
td_sink td_out_sink(td_out *out);

/* Text for people: whatever the arguments hold, no control character but LF and tab gets out. */
void td_out_text(td_out *out, td_str text);
TD_PRINTF(2) void td_print(td_out *out, const char *format, ...);
TD_PRINTF(3) void td_print_styled(td_out *out, td_style style, const char *format, ...);

/* `text` on one line, cut to `width` characters unless the printer wants all. */
const char *td_out_clip(td_out *out, const char *text, size_t width);
const char *td_out_clip_path(td_out *out, const char *path, size_t width);

/* How many of `count` rows to print, and the line that admits to the others. */
size_t td_out_rows(const td_out *out, size_t count, size_t limit);
void td_out_more(td_out *out, size_t count, size_t shown);

#endif
