/* MD5 and SHA-256 through nettle, as lower-case hex, and CRC-32 through zlib. */
#ifndef TD_BASE_HASH_H
#define TD_BASE_HASH_H

#include <nettle/md5.h>
#include <nettle/sha2.h>

#include "base/buf.h"

typedef struct {
    char hex[2 * MD5_DIGEST_SIZE + 1];
} td_md5_digest;

typedef struct {
    uint8_t bytes[SHA256_DIGEST_SIZE];
    char hex[2 * SHA256_DIGEST_SIZE + 1];
} td_sha256_digest;

typedef struct {
    struct md5_ctx state;
    uint64_t size;
} td_md5;

typedef struct {
    struct sha256_ctx state;
    uint64_t size;
} td_sha256;

/* Each starts a hash and returns the sink that feeds it, which never fails. */
td_sink td_md5_begin(td_md5 *hash);
td_sink td_sha256_begin(td_sha256 *hash);

void td_sha256_add(td_sha256 *hash, td_str bytes);
td_md5_digest td_md5_end(td_md5 *hash);
td_sha256_digest td_sha256_end(td_sha256 *hash);

td_md5_digest td_md5_of(td_str bytes);
td_sha256_digest td_sha256_of(td_str bytes);

/* The CRC of no bytes is 0. */
uint32_t td_crc_add(uint32_t crc, td_str bytes);

#endif
