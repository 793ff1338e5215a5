#include "inspect/printing.h"

#include "base/text.h"

enum { SMALL_WEIGHT = 256, WEIGHT_OF_A_VALUE = 8, LONGEST_PATH = 400 };

static td_error *write_counted(void *context, td_str bytes)
{
    td_printing *self = context;
    self->written += bytes.size;
    return self->destination.write(self->destination.context, bytes);
}

void td_printing_start(td_printing *self, const td_printer *printer)
{
    *self = (td_printing){.out = td_out_to(printer)};
    self->destination = self->out.sink;
    self->out.sink = (td_sink){write_counted, self};
}

size_t td_printing_room(const td_printing *self)
{
    if (self->out.error)
        return 0;
    size_t limit = TD_PRINT_SIZE_LIMIT +
                   (self->out.printer.all ? TD_PRINT_BYTES_PER_BYTE * self->file_size : 0);
    return limit - TD_MIN(limit, self->written + self->out.buf.size);
}

const char *td_printing_limit(const td_printing *self)
{
    return self->out.printer.all ? "past the limit of 48 MiB and 64 times the file's size"
                                 : "past the limit of 48 MiB of output, which --all raises";
}

/* The allowance also ends the walk around a cycle. */
static bool fits(const td_value *value, size_t *allowance)
{
    if (!value)
        return true;
    size_t weight = WEIGHT_OF_A_VALUE + value->text.size;
    if (weight > *allowance)
        return false;
    *allowance -= weight;
    TD_EACH (item, value->items)
        if (!fits(*item, allowance))
            return false;
    return fits(value->state, allowance) && fits(value->contents, allowance);
}

static void write_path(td_buf *path, const td_place *place)
{
    if (!place)
        return;
    write_path(path, place->parent);
    if (!place->key.data) {
        td_buf_printf(path, "[%zu]", place->index);
        return;
    }
    td_buf_puts(path, path->size ? "." : "");
    td_buf_add(path, td_str_head(place->key, LONGEST_PATH));
}

typedef struct {
    td_place place;
    const char *path; /* Spelt out when it is first needed. */
} first_print;

static const char *path_of(td_printing *self, first_print *first)
{
    if (!first->path) {
        TD_AUTO(td_buf) path = {0};
        write_path(&path, &first->place);
        first->path = td_text_clip_start(&self->out.scratch, td_buf_str(&path), LONGEST_PATH);
    }
    return first->path;
}

static const td_place *keep(td_arena *arena, const td_place *place)
{
    if (!place || place->is_kept)
        return place;
    td_place *copy = TD_NEW(arena, td_place);
    if (copy)
        *copy = (td_place){keep(arena, place->parent), place->key, place->index, true};
    return copy;
}

const char *td_printing_recall(td_printing *self, const td_value *value, const td_place **place)
{
    if (!*place || value->kind == TD_VALUE_GLOBAL || fits(value, &(size_t){SMALL_WEIGHT}))
        return NULL;
    td_arena *arena = &self->out.scratch;
    td_entry *entry = td_table_entry(arena, &self->places, td_value_identity(&value));
    if (entry && entry->value)
        return path_of(self, entry->value);
    first_print *first = TD_NEW(arena, first_print);
    const td_place *kept = keep(arena, *place);
    if (entry && first && kept) {
        first->place = *kept;
        entry->value = first;
        *place = kept;
    }
    return NULL;
}
