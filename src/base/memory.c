#include "base/memory.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct td_arena_block {
    struct td_arena_block *older;
    alignas(uint64_t) char bytes[];
};

static _Thread_local bool allocation_failed;

bool td_memory_failed(void) { return allocation_failed; }

void td_memory_set_failed(bool failed) { allocation_failed = failed; }

void *td_realloc(void *memory, size_t size)
{
    void *moved = realloc(memory, size);
    allocation_failed |= !moved;
    return moved;
}

static char *add_block(td_arena *arena, size_t size)
{
    struct td_arena_block *block = td_realloc(NULL, sizeof *block + size);
    if (!block)
        return NULL;
    block->older = arena->blocks;
    arena->blocks = block;
    arena->held += size;
    return block->bytes;
}

/* AddressSanitizer sees an overrun only at the end of a block, so it gets one per allocation. */
static size_t next_block_size(const td_arena *arena)
{
#ifdef TD_SANITIZED
    (void)arena;
    return 0;
#else
    return TD_MIN(TD_KIB(2) + arena->held, TD_KIB(256));
#endif
}

static void *take(td_arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size) {
        allocation_failed = true;
        return NULL;
    }
    size_t wanted = TD_MAX(count * size, 1);
    size_t padded = (wanted + alignof(uint64_t) - 1) & ~(alignof(uint64_t) - 1);
    if (padded > arena->left) {
        size_t block_size = next_block_size(arena);
        if (padded > block_size / 4)
            return add_block(arena, wanted);
        char *block = add_block(arena, block_size);
        if (!block)
            return NULL;
        arena->next = block;
        arena->left = block_size;
    }
    arena->next += padded;
    arena->left -= padded;
    return arena->next - padded;
}

void *td_arena_alloc(td_arena *arena, size_t count, size_t size)
{
    void *memory = take(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void td_arena_cleanup(td_arena *arena)
{
    while (arena->blocks) {
        struct td_arena_block *older = arena->blocks->older;
        free(arena->blocks);
        arena->blocks = older;
    }
    *arena = (td_arena){0};
}

void *td_vec_grow(td_arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t larger = *capacity ? *capacity * 2 : 4;
    void *moved = take(arena, larger, item_size);
    if (!moved)
        return items;
    if (items)
        memcpy(moved, items, *capacity * item_size);
    *capacity = larger;
    return moved;
}

void td_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
