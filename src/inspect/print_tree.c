/* A value as indented lines. What fits on the rest of its line stays there. */
#include "base/text.h"
#include "base/wrap.h"
#include "inspect/one_line.h"
#include "inspect/printing.h"

enum {
    NARROWEST = 24, /* However little of a line is left. */
    DEEPEST_INDENT = 40,
    LONGEST_LABEL = 72,
    LONGEST_WHOLE = 400, /* Paths, hashes and the document's own fields are of no use when cut. */
    LIST_ROWS = 20,
    DICT_ROWS = 60,
    TEXT_ROWS = 20,
};

static void print_value(td_printing *p, const td_value *value, const td_place *place, size_t used);

/* Returns how many columns that takes. */
static size_t indent(td_printing *p)
{
    size_t columns = TD_MIN(2 * (size_t)p->depth, (size_t)DEEPEST_INDENT);
    for (size_t i = 0; i < columns; i++)
        td_buf_putc(&p->out.buf, ' ');
    return columns;
}

static size_t width_after(size_t used)
{
    return TD_LINE_WIDTH - TD_MIN(used, (size_t)(TD_LINE_WIDTH - NARROWEST));
}

static void print_clipped(td_printing *p, td_str text, size_t width)
{
    bool is_cut = text.size > width;
    size_t size = is_cut ? width - 3 : text.size;
    while (is_cut && size && ((uint8_t)text.data[size] & 0xC0) == 0x80)
        size--;
    td_out_text(&p->out, td_str_head(text, size));
    td_buf_puts(&p->out.buf, is_cut ? "..." : "");
}

static void end_line(td_printing *p) { td_out_bytes(&p->out, TD_LITERAL("\n")); }

static void print_more(td_printing *p, size_t hidden)
{
    if (hidden == 0)
        return;
    indent(p);
    td_print_styled(&p->out, TD_DIM, "... and %zu more (%s)", hidden,
                    td_printing_room(p) ? "--all shows them" : td_printing_limit(p));
    end_line(p);
}

static void print_lines(td_printing *p, td_str text)
{
    size_t count = 0, shown = 0;
    td_str line;
    for (td_str rest = text; td_str_next_line(&rest, &line);)
        count++;
    td_print_styled(&p->out, TD_DIM, "%zu line%s", count, td_plural(count));
    end_line(p);
    p->depth++;
    for (; shown < td_out_rows(&p->out, count, TEXT_ROWS) && td_printing_room(p); shown++) {
        td_str_next_line(&text, &line);
        size_t used = indent(p) + 2;
        td_buf_puts(&p->out.buf, line.size ? "| " : "|");
        print_clipped(p, line, p->out.printer.all ? SIZE_MAX : width_after(used));
        end_line(p);
    }
    print_more(p, count - shown);
    p->depth--;
}

static void print_long_scalar(td_printing *p, const td_value *value, size_t used)
{
    if (value->kind == TD_VALUE_STRING && td_str_has(value->text, "\n")) {
        print_lines(p, value->text);
        return;
    }
    size_t width = width_after(used);
    if (value->kind == TD_VALUE_BYTES) {
        td_print_styled(&p->out, TD_DIM, "%zu bytes ", value->text.size);
        width = width_after(used + strlen("1234567 bytes "));
    } else if (p->out.printer.all) {
        width = SIZE_MAX / 2;
    } else if (p->depth == 0 || !td_str_has(td_str_head(value->text, LONGEST_WHOLE), " ")) {
        width = LONGEST_WHOLE;
    }
    TD_AUTO(td_buf) line = {0};
    td_one_line(&line, value, width);
    print_clipped(p, td_buf_str(&line), width);
    end_line(p);
}

static void print_field(td_printing *p, const char *label, const td_value *value,
                        const td_place *parent)
{
    size_t used = indent(p) + strlen(label) + 2;
    td_print(&p->out, "%s: ", label);
    print_value(p, value, &(td_place){parent, td_str_of(label)}, used);
}

static void print_items(td_printing *p, const td_value *value, const td_place *place)
{
    size_t count = value->items.count, i = 0;
    for (; i < td_out_rows(&p->out, count, LIST_ROWS) && td_printing_room(p); i++) {
        size_t used = indent(p), before = p->out.buf.size;
        td_buf_printf(&p->out.buf, "[%zu] ", i);
        used += p->out.buf.size - before;
        print_value(p, value->items.items[i], &(td_place){place, .index = i}, used);
    }
    print_more(p, count - i);
}

static void print_pair(td_printing *p, const td_value *dict, size_t index, const td_place *parent)
{
    const td_value *key = dict->items.items[2 * index], *value = dict->items.items[2 * index + 1];
    td_place place = {parent, td_is_container(key) ? (td_str){0} : key->text, index};
    TD_AUTO(td_buf) label = {0};
    size_t used = indent(p);
    if (td_one_line(&label, key, LONGEST_LABEL)) {
        td_out_text(&p->out, td_buf_str(&label));
        td_buf_puts(&p->out.buf, ": ");
        print_value(p, value, &place, used + label.size + 2);
        return;
    }
    td_buf_puts(&p->out.buf, "? ");
    print_value(p, key, &(td_place){&place, TD_LITERAL("$key")}, used + 2);
    indent(p);
    td_buf_puts(&p->out.buf, ": ");
    print_value(p, value, &place, used + 2);
}

static void print_pairs(td_printing *p, const td_value *dict, const td_place *place)
{
    size_t count = dict->items.count / 2, i = 0;
    for (; i < td_out_rows(&p->out, count, DICT_ROWS) && td_printing_room(p); i++)
        print_pair(p, dict, i, place);
    print_more(p, count - i);
}

/* An object's attributes and items stand directly below it. */
static void print_part(td_printing *p, const char *label, const td_value *part,
                       const td_place *place)
{
    if (!part)
        return;
    const td_place *part_place = &(td_place){place, td_str_of(label)};
    if (part->kind == TD_VALUE_DICT && !td_printing_recall(p, part, &part_place))
        print_pairs(p, part, place);
    else
        print_field(p, label, part, place);
}

static void print_children(td_printing *p, const td_value *value, const td_place *place)
{
    if (value->callable && value->callable->kind != TD_VALUE_GLOBAL)
        print_field(p, "callable", value->callable, place);
    (value->kind == TD_VALUE_DICT ? print_pairs : print_items)(p, value, place);
    print_part(p, "items", value->contents, place);
    print_part(p, "state", value->state, place);
}

static void print_heading(td_printing *p, const td_value *value)
{
    static const char *const names[] = {[TD_VALUE_LIST] = "list",
                                        [TD_VALUE_TUPLE] = "tuple",
                                        [TD_VALUE_SET] = "set",
                                        [TD_VALUE_DICT] = "dict"};
    if (value->kind == TD_VALUE_OBJECT)
        td_print_styled(&p->out, TD_BOLD, "%.*s", TD_FMT(value->text));
    else
        td_print_styled(&p->out, TD_DIM, "%s of %zu", names[value->kind],
                        value->items.count / (value->kind == TD_VALUE_DICT ? 2 : 1));
    end_line(p);
}

static bool print_if_short(td_printing *p, const td_value *value, size_t used)
{
    TD_AUTO(td_buf) line = {0};
    if (!td_one_line(&line, value, width_after(used)))
        return false;
    td_out_text(&p->out, td_buf_str(&line));
    end_line(p);
    return true;
}

/* Goes on with a line of which `used` columns are taken. */
static void print_value(td_printing *p, const td_value *value, const td_place *place, size_t used)
{
    if (print_if_short(p, value, used))
        return;
    bool is_too_deep = p->depth >= TD_PRINT_DEPTH_LIMIT && td_is_container(value);
    const char *earlier = is_too_deep ? NULL : td_printing_recall(p, value, &place);
    if (earlier) {
        td_print_styled(&p->out, TD_DIM, "(same as %s)", earlier);
        end_line(p);
    } else if (is_too_deep) {
        td_print_styled(&p->out, TD_DIM, "(past the limit of %d levels; --get goes deeper)",
                        TD_PRINT_DEPTH_LIMIT);
        end_line(p);
    } else if (td_is_container(value)) {
        print_heading(p, value);
        p->depth++;
        print_children(p, value, place);
        p->depth--;
    } else {
        print_long_scalar(p, value, used);
    }
}

void td_print_tree(td_printing *self, const td_value *value, const td_place *place)
{
    if (place)
        print_value(self, value, place, 0);
    else
        print_pairs(self, value, NULL);
}
