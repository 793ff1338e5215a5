#include "bundle/compress.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/hash.h"

#define BLOCK_SIZE TD_KIB(256)
#define BATCH_SIZE (16 * BLOCK_SIZE)
#define HISTORY_SIZE ((size_t)1 << MAX_WBITS)

/* Logs and code are made of long repeats. So the quick method, which takes the first good match,
 * does well if it may look for the longest: 7% larger than with zlib's default, in 40% of the time.
 */
bool td_deflate_begin(z_stream *state)
{
    enum { QUICK_LEVEL = 3, MEMORY_LEVEL = 8 };
    enum { GOOD_MATCH = 4, LONGEST_INDEXED = 64, LONGEST_MATCH = 258, MOST_CANDIDATES = 16 };
    return deflateInit2(state, QUICK_LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
                        Z_DEFAULT_STRATEGY) == Z_OK &&
           deflateTune(state, GOOD_MATCH, LONGEST_INDEXED, LONGEST_MATCH, MOST_CANDIDATES) == Z_OK;
}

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
    size_t start = self->packing.history + task * BLOCK_SIZE;
    td_str before = td_str_tail(td_str_head(td_buf_str(&self->packing.text), start), HISTORY_SIZE);
    td_str text = td_str_head(td_str_skip(td_buf_str(&self->packing.text), start), BLOCK_SIZE);

    deflateEnd(&b->state);
    if (!td_deflate_begin(&b->state))
        return td_error_no_memory();
    deflateSetDictionary(&b->state, (const Bytef *)before.data, (uInt)before.size);
    b->state.next_in = (const Bytef *)text.data;
    b->state.avail_in = (uInt)text.size;
    b->state.next_out = (Bytef *)b->packed;
    b->state.avail_out = sizeof b->packed;
    deflate(&b->state, Z_SYNC_FLUSH);
    b->size = text.size;
    b->crc = td_crc_add(0, text);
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

static td_error *finish_batch(td_compressor *self)
{
    td_team *team = self->team;
    self->team = NULL;
    return td_tasks_finish(team);
}

static td_error *start_batch(td_compressor *self)
{
    TD_TRY(td_checkpoint());
    TD_TRY(finish_batch(self));
    if (self->size == 0) /* Deflate, no name, no time, Unix. */
        TD_TRY(put(self, TD_LITERAL("\x1F\x8B\x08\0\0\0\0\0\0\x03")));
    td_batch full = self->filling;
    td_str history = td_str_tail(td_buf_str(&full.text), HISTORY_SIZE);
    self->filling = (td_batch){self->packing.text, history.size};
    self->filling.text.size = 0;
    td_buf_add(&self->filling.text, history);
    self->packing = full;

    size_t count = (full.text.size - full.history + BLOCK_SIZE - 1) / BLOCK_SIZE;
    td_tasks tasks = {count, self, sizeof(block), block_cleanup, deflate_block, write_block};
    return td_tasks_start(&tasks, self->jobs, &self->team);
}

void td_compressor_cleanup(td_compressor *self)
{
    td_error_free(finish_batch(self));
    td_buf_cleanup(&self->filling.text);
    td_buf_cleanup(&self->packing.text);
}

td_error *td_compressor_add(td_compressor *self, td_str bytes)
{
    td_batch *batch = &self->filling;
    for (;;) {
        td_str part = td_str_head(bytes, batch->history + BATCH_SIZE - batch->text.size);
        td_buf_add(&batch->text, part);
        bytes = td_str_skip(bytes, part.size);
        if (bytes.size == 0)
            return td_checkpoint();
        TD_TRY(start_batch(self));
    }
}

td_error *td_compressor_finish(td_compressor *self)
{
    TD_TRY(start_batch(self));
    TD_TRY(finish_batch(self));
    char end[10] = {3, 0}; /* An empty last block, then the CRC and the size. */
    for (unsigned i = 0; i < 8; i++)
        end[2 + i] = (char)((self->size << 32 | self->crc) >> 8 * i);
    return put(self, (td_str){end, sizeof end});
}
