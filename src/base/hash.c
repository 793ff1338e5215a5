#include "base/hash.h"

#include <zlib.h>

#include <nettle/base16.h>
#include <nettle/version.h>

#if NETTLE_VERSION_MAJOR >= 4
#define FINISH(function, state, bytes) function(state, bytes)
#else
#define FINISH(function, state, bytes) function(state, sizeof(bytes), bytes)
#endif

static td_error *write_md5(void *context, td_str bytes)
{
    td_md5 *hash = context;
    hash->size += bytes.size;
    if (bytes.size)
        md5_update(&hash->state, bytes.size, (const uint8_t *)bytes.data);
    return NULL;
}

td_sink td_md5_begin(td_md5 *hash)
{
    md5_init(&hash->state);
    hash->size = 0;
    return (td_sink){write_md5, hash};
}

td_md5_digest td_md5_end(td_md5 *hash)
{
    uint8_t bytes[MD5_DIGEST_SIZE];
    td_md5_digest digest = {0};
    FINISH(md5_digest, &hash->state, bytes);
    base16_encode_update(digest.hex, sizeof bytes, bytes);
    return digest;
}

td_md5_digest td_md5_of(td_str bytes)
{
    td_md5 hash;
    td_md5_begin(&hash);
    write_md5(&hash, bytes);
    return td_md5_end(&hash);
}

void td_sha256_add(td_sha256 *hash, td_str bytes)
{
    hash->size += bytes.size;
    if (bytes.size)
        sha256_update(&hash->state, bytes.size, (const uint8_t *)bytes.data);
}

static td_error *write_sha256(void *hash, td_str bytes)
{
    td_sha256_add(hash, bytes);
    return NULL;
}

td_sink td_sha256_begin(td_sha256 *hash)
{
    sha256_init(&hash->state);
    hash->size = 0;
    return (td_sink){write_sha256, hash};
}

td_sha256_digest td_sha256_end(td_sha256 *hash)
{
    td_sha256_digest digest = {0};
    FINISH(sha256_digest, &hash->state, digest.bytes);
    base16_encode_update(digest.hex, sizeof digest.bytes, digest.bytes);
    return digest;
}

td_sha256_digest td_sha256_of(td_str bytes)
{
    td_sha256 hash;
    td_sha256_begin(&hash);
    td_sha256_add(&hash, bytes);
    return td_sha256_end(&hash);
}

uint32_t td_crc_add(uint32_t crc, td_str bytes)
{
    return bytes.size ? (uint32_t)crc32_z(crc, (const Bytef *)bytes.data, bytes.size) : crc;
}
