/* Gathers a stream into pieces that end with whole lines, for whoever must not see a word split. */
#ifndef TD_INPUT_LINE_PIECES_H
#define TD_INPUT_LINE_PIECES_H

#include "base/buf.h"

/* Set the first two. The piece is a copy, so `take` may change its bytes. */
typedef struct {
    td_error *(*take)(void *context, td_str piece);
    void *context;
    td_buf pending;
} td_line_pieces;

td_sink td_line_pieces_sink(td_line_pieces *pieces);

/* Hands over what is left. */
td_error *td_line_pieces_finish(td_line_pieces *pieces);

static inline void td_line_pieces_cleanup(td_line_pieces *pieces)
{
    td_buf_cleanup(&pieces->pending);
}

#endif
