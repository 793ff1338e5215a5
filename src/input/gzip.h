/* Gzip through zlib, because libarchive neither checks its CRC nor keeps the end of a cut file. */
#ifndef TD_INPUT_GZIP_H
#define TD_INPUT_GZIP_H

#define ZLIB_CONST
#include <zlib.h>

#include "input/stream.h"

typedef struct {
    td_stream stream;
    td_stream *packed;
    z_stream state;
    bool between_members;
    char buffer[TD_KIB(64)];
} td_gzip_stream;

static inline bool td_is_gzip(td_str head) { return td_str_starts(head, "\x1f\x8b\x08"); }

td_stream *td_gzip_stream_open(td_gzip_stream *self, td_stream *packed);
void td_gzip_stream_cleanup(td_gzip_stream *self);

#endif
