/*
 * Compares 64 bytes at a time. memchr() is as quick over a long stretch, but a log has a line end
 * or a quote every twenty bytes, and then the calls cost more than the search.
 */
#ifndef TD_BASE_SCAN_H
#define TD_BASE_SCAN_H

#include <string.h>

#include "base/macros.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define TD_SCAN_STEP 16
#define TD_SCAN_WIDTH 64

/* Operators work on each byte. A comparison gives -1 where it holds, and 0 elsewhere. */
typedef signed char td_lanes __attribute__((vector_size(TD_SCAN_STEP)));

static inline td_lanes td_lanes_at(const char *bytes)
{
    td_lanes lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
}

/* Bit i is set if a comparison holds in lane i. */
static inline uint64_t td_lanes_bits(td_lanes compared)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)compared);
#else
    uint64_t found = 0;
    for (size_t i = 0; i < TD_SCAN_STEP; i++)
        found |= (uint64_t)(compared[i] & 1) << i;
    return found;
#endif
}

/* The counts must add up to less than 256. */
static inline size_t td_lanes_sum(td_lanes counts)
{
    uint64_t halves[2];
    memcpy(halves, &counts, sizeof halves);
    return (size_t)((halves[0] + halves[1]) * 0x0101010101010101U >> 56);
}

/* Bit i is set if bytes[i] is `wanted`, for TD_SCAN_STEP bytes. */
static inline uint64_t td_scan_step(const char *bytes, char wanted)
{
    return td_lanes_bits(td_lanes_at(bytes) == (signed char)wanted);
}

/* The same for TD_SCAN_WIDTH bytes. */
static inline uint64_t td_scan(const char *bytes, char wanted)
{
    return td_scan_step(bytes, wanted) | td_scan_step(bytes + 16, wanted) << 16 |
           td_scan_step(bytes + 32, wanted) << 32 | td_scan_step(bytes + 48, wanted) << 48;
}

static inline size_t td_scan_first(uint64_t found) { return (size_t)__builtin_ctzll(found); }

static inline size_t td_scan_last(uint64_t found) { return (size_t)(63 - __builtin_clzll(found)); }

/* Without a flag for the processor the built-in count is a call. */
static inline size_t td_scan_count(uint64_t found)
{
    found -= found >> 1 & 0x5555555555555555U;
    found = (found & 0x3333333333333333U) + (found >> 2 & 0x3333333333333333U);
    return (size_t)(((found + (found >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56);
}

#endif
