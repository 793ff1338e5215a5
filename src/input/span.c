#include "input/span.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/staged.h"

#define READ_SIZE TD_KIB(256)
#define EXTENSION TD_KIB(32)

static const char spool_name[] = "a temporary file (TMPDIR chooses its folder)";

void td_spool_close(td_file *spool)
{
    if (spool->overflowed)
        close(spool->overflow_fd);
    free(spool->memory);
    *spool = (td_file){0};
}

static td_error *open_overflow(td_file *spool)
{
    TD_AUTO(td_buf) path = {0};
    td_buf_printf(&path, "%s/torchdig-XXXXXX", td_temporary_folder());
    TD_TRY(td_checkpoint());
    spool->overflow_fd = mkostemp(path.data, O_CLOEXEC);
    if (spool->overflow_fd < 0)
        return td_error_system(errno, "creating %s", spool_name);
    unlink(path.data);
    spool->overflowed = true;
    if (lseek(spool->overflow_fd, (off_t)TD_SPOOL_MEMORY, SEEK_SET) < 0)
        return td_error_system(errno, "creating %s", spool_name);
    return NULL;
}

static td_error *append(void *context, td_str bytes)
{
    td_file *spool = context;
    if (!spool->memory)
        spool->memory = td_realloc(NULL, TD_SPOOL_MEMORY);
    if (!spool->memory)
        return td_error_no_memory();
    if (spool->size < TD_SPOOL_MEMORY && bytes.size) {
        td_str part = td_str_head(bytes, TD_SPOOL_MEMORY - (size_t)spool->size);
        memcpy(spool->memory + spool->size, part.data, part.size);
        spool->size += part.size;
        bytes = td_str_skip(bytes, part.size);
    }
    if (bytes.size && !spool->overflowed)
        TD_TRY(open_overflow(spool));
    spool->size += bytes.size;
    return td_write_all(spool->overflow_fd, bytes, spool_name);
}

td_sink td_spool_sink(td_file *spool) { return (td_sink){append, spool}; }

td_error *td_spool_add(td_file *spool, td_str bytes, td_span *out)
{
    *out = (td_span){spool, spool->size, bytes.size};
    return append(spool, bytes);
}

static void close_file(td_window *window)
{
    if (window->open_file)
        close(window->fd);
    window->open_file = NULL;
}

void td_window_cleanup(td_window *window)
{
    close_file(window);
    free(window->memory);
    *window = (td_window){0};
}

static td_error *read_exactly(int fd, const char *name, uint64_t offset, char *into, size_t size)
{
    while (size) {
        TD_TRY(td_checkpoint());
        ssize_t got = pread(fd, into, size, (off_t)offset);
        if (got == 0)
            return td_error_shrunk(name);
        if (got < 0 && errno != EINTR)
            return td_error_system(errno, "reading %s", name);
        size_t count = (size_t)TD_MAX(got, 0);
        into += count;
        offset += count;
        size -= count;
    }
    return NULL;
}

static td_error *read_spool(td_span span, char *into)
{
    size_t size = (size_t)span.size, copied = 0;
    if (span.offset < TD_SPOOL_MEMORY) {
        copied = TD_MIN(size, TD_SPOOL_MEMORY - (size_t)span.offset);
        memcpy(into, span.file->memory + span.offset, copied);
    }
    if (copied == size)
        return NULL;
    return read_exactly(span.file->overflow_fd, spool_name, span.offset + copied, into + copied,
                        size - copied);
}

static td_error *read_file(td_window *window, td_span span, char *into)
{
    if (window->open_file != span.file) {
        close_file(window);
        window->fd = open(span.file->path, O_RDONLY | O_CLOEXEC);
        if (window->fd < 0)
            return td_error_system(errno, "%s", span.file->path);
        window->open_file = span.file;
    }
    return read_exactly(window->fd, span.file->path, span.offset, into, (size_t)span.size);
}

/* Appends `more`, which follows what is held and has room. */
static td_error *extend(td_window *window, td_span more)
{
    char *into = window->data + window->held.size;
    TD_TRY(more.file->path ? read_file(window, more, into) : read_spool(more, into));
    window->held.size += more.size;
    return NULL;
}

/* An AMD EPYC copies five times slower if the target lies 1 to 31 bytes further into its page than
 * the source, and a large block from malloc() starts 16 bytes into one. */
enum { PAGE = 4096, SLOW_LEAD = 32 };

static char *place_for(char *memory, uint64_t offset)
{
    char *later = memory + SLOW_LEAD;
    return ((uintptr_t)later - offset) % PAGE < SLOW_LEAD ? memory : later;
}

static td_error *refill(td_window *window, td_span span)
{
    window->held = (td_span){span.file, span.offset, 0};
    if (span.size > window->capacity) {
        /* A reader of long stretches often wants a little more, and then goes back over it all. */
        size_t capacity = (size_t)span.size + (span.size > READ_SIZE ? READ_SIZE : 0);
        free(window->memory);
        window->memory = td_realloc(NULL, capacity + SLOW_LEAD);
        window->capacity = window->memory ? capacity : 0;
    }
    window->data = window->memory ? place_for(window->memory, span.offset) : NULL;
    return window->data ? extend(window, span) : td_error_no_memory();
}

td_error *td_window_fetch(td_window *window, td_span span, uint64_t at, size_t wanted)
{
    td_span needed = td_span_part(span, at, wanted);
    const td_span *held = &window->held;
    uint64_t held_end = held->offset + held->size;
    uint64_t further = TD_MIN(needed.offset + needed.size + EXTENSION, span.offset + span.size);
    bool follows =
        held->file == span.file && held->offset <= needed.offset && needed.offset <= held_end;
    return follows && held->size > READ_SIZE && further - held->offset <= window->capacity
               ? extend(window, (td_span){span.file, held_end, further - held_end})
               : refill(window, td_span_part(span, at, TD_MAX(wanted, READ_SIZE)));
}

td_error *td_window_line(td_window *window, td_span span, uint64_t at, td_str *out)
{
    for (size_t wanted = 1;; wanted = TD_MIN(2 * out->size, TD_LINE_LIMIT)) {
        TD_TRY(td_window_read(window, span, at, wanted, out));
        *out = td_str_head(*out, TD_LINE_LIMIT);
        const char *end = memchr(out->data, '\n', out->size);
        if (end)
            out->size = (size_t)(end + 1 - out->data);
        if (end || out->size == TD_LINE_LIMIT || at + out->size >= span.size)
            return NULL;
    }
}
