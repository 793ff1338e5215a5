/* Writes one gzip stream on all cores. Its bytes do not depend on how many there are. */
#ifndef TD_BUNDLE_COMPRESS_H
#define TD_BUNDLE_COMPRESS_H

#include "base/buf.h"

/* Set the first two, and leave the rest zero. */
typedef struct {
    td_sink sink;
    unsigned jobs;

    td_buf pending;
    size_t history; /* How much of `pending` is written already, and kept to be referred to. */
    uint64_t size;
    uint32_t crc;
} td_compressor;

void td_compressor_cleanup(td_compressor *self);

td_error *td_compressor_add(td_compressor *self, td_str bytes);

td_error *td_compressor_finish(td_compressor *self);

#endif
