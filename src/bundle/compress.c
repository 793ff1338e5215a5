#include "bundle/compress.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/parallel.h"

#define BLOCK_SIZE TD_KIB(256)
#define BATCH_SIZE (16 * BLOCK_SIZE)
#define HISTORY_SIZE ((size_t)1 << MAX_WBITS)

enum { DEFAULT_MEMORY_LEVEL = 8 };

typedef struct {
    z_stream state;
    size_t size;
    uLong crc;
    char packed[BLOCK_SIZE + BLOCK_SIZE / 8]; /* More than deflate ever adds. */
} block;

static void block_cleanup(void *worker) { deflateEnd(&((block *)worker)->state); }

/* A block may refer to the text before it, and ends on a whole byte, so blocks simply join. */
static td_error *deflate_block(void *context, void *worker, size_t task)
{
    const td_compressor *self = context;
    block *b = worker;
    size_t start = self->history + task * BLOCK_SIZE;
    td_str before = td_str_tail(td_str_head(td_buf_str(&self->pending), start), HISTORY_SIZE);
    td_str text = td_str_head(td_str_skip(td_buf_str(&self->pending), start), BLOCK_SIZE);

    deflateEnd(&b->state);
    if (deflateInit2(&b->state, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, DEFAULT_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return td_error_no_memory();
    deflateSetDictionary(&b->state, (const Bytef *)before.data, (uInt)before.size);
    b->state.next_in = (const Bytef *)text.data;
    b->state.avail_in = (uInt)text.size;
    b->state.next_out = (Bytef *)b->packed;
    b->state.avail_out = sizeof b->packed;
    deflate(&b->state, Z_SYNC_FLUSH);
    b->size = text.size;
    b->crc = crc32(0, (const Bytef *)text.data, (uInt)text.size);
    return NULL;
}

static td_error *put(const td_compressor *self, td_str bytes)
{
    return self->sink.write(self->sink.context, bytes);
}

static td_error *write_block(void *context, void *worker, size_t task)
{
    (void)task;
    td_compressor *self = context;
    const block *b = worker;
    self->crc = (uint32_t)crc32_combine(self->crc, b->crc, (z_off_t)b->size);
    self->size += b->size;
    return put(self, (td_str){b->packed, b->state.total_out});
}

static td_error *write_batch(td_compressor *self)
{
    TD_TRY(td_checkpoint());
    if (self->size == 0) /* Deflate, no name, no time, Unix. */
        TD_TRY(put(self, TD_LITERAL("\x1F\x8B\x08\0\0\0\0\0\0\x03")));
    size_t count = (self->pending.size - self->history + BLOCK_SIZE - 1) / BLOCK_SIZE;
    td_tasks tasks = {count, self, sizeof(block), block_cleanup, deflate_block, write_block};
    return td_tasks_run(&tasks, self->jobs);
}

void td_compressor_cleanup(td_compressor *self) { td_buf_cleanup(&self->pending); }

td_error *td_compressor_add(td_compressor *self, td_str bytes)
{
    while (bytes.size) {
        td_str part = td_str_head(bytes, self->history + BATCH_SIZE - self->pending.size);
        td_buf_add(&self->pending, part);
        bytes = td_str_skip(bytes, part.size);
        if (bytes.size == 0)
            break;
        TD_TRY(write_batch(self));
        memmove(self->pending.data, self->pending.data + self->pending.size - HISTORY_SIZE,
                HISTORY_SIZE);
        self->pending.size = self->history = HISTORY_SIZE;
    }
    return td_checkpoint();
}

td_error *td_compressor_finish(td_compressor *self)
{
    TD_TRY(write_batch(self));
    char end[10] = {3, 0}; /* An empty last block, then the CRC and the size. */
    for (unsigned i = 0; i < 8; i++)
        end[2 + i] = (char)((self->size << 32 | self->crc) >> 8 * i);
    return put(self, (td_str){end, sizeof end});
}
