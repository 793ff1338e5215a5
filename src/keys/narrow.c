#include "keys/narrow.h"

#include "base/text.h"
#include "decode/python.h"

enum { VALUE_WIDTH = 60, LINE_WIDTH = 110, LEAF_LIMIT = 4 };

typedef struct {
    td_arena *arena;
    td_buf *lines;
    size_t leaves;
} narrower;

static bool is_binary(td_str value)
{
    return td_str_is(value, "<bytes>") || td_str_has_any(value, "\xEF\xBF\xBD|" TD_NUL_STAND_IN);
}

static const char *shown(td_arena *arena, td_str value)
{
    value = td_str_trim(value);
    if (td_str_eat(&value, "torch.Size("))
        td_str_eat_end(&value, ")");
    return value.size ? td_text_clip(arena, value, VALUE_WIDTH) : "''";
}

static const char *why_hash_differs(td_str name, td_str value)
{
    if (is_binary(value))
        return td_str_is(name, "autograd_config") ? "a torch._functorch.config setting changed"
                                                  : "these bytes are not printed, and they changed";
    if (td_str_is(name, "gm"))
        return "same text, other hash; probably a constant tensor in it has other values";
    if (td_str_starts(name, "example_inputs"))
        return "same text, other hash; probably its values count, as a constant's do";
    if (td_str_has(value, "{"))
        return "same text, other hash; probably a set is pickled in another order (PYTHONHASHSEED)";
    return "same text, other hash; probably another type, such as 1 for '1', or state that is not "
           "printed";
}

static bool has_same_items(td_arena *arena, const td_py *before, const td_py *after)
{
    td_table balance = {0};
    TD_EACH (item, before->items)
        td_table_add(
            arena, &balance,
            td_str_of(td_format(arena, "%.*s=%.*s", TD_FMT((*item)->key), TD_FMT((*item)->text))),
            1);
    TD_EACH (item, after->items)
        if (td_table_add(arena, &balance,
                         td_str_of(td_format(arena, "%.*s=%.*s", TD_FMT((*item)->key),
                                             TD_FMT((*item)->text))),
                         -1) < 0)
            return false;
    return before->items.count == after->items.count && before->items.count > 1;
}

/* The items of a list of numbers, such as a shape, mean something by their places. */
static bool is_reordered(td_arena *arena, const td_py *before, const td_py *after)
{
    while (before->kind == TD_PY_CALL && after->kind == TD_PY_CALL && before->items.count == 1 &&
           after->items.count == 1) {
        before = before->items.items[0]; /* frozenset({...}), OrderedSet([...]) */
        after = after->items.items[0];
    }
    bool is_collection =
        before->kind == TD_PY_DICT || (before->kind == TD_PY_LIST && before->items.count &&
                                       before->items.items[0]->kind == TD_PY_STRING);
    return is_collection && after->kind == before->kind && has_same_items(arena, before, after);
}

bool td_differs_in_order(td_arena *arena, const td_difference *difference)
{
    return difference->before && difference->after &&
           !td_same(difference->before->value, difference->after->value) &&
           is_reordered(arena, td_py_parse(arena, td_str_of(difference->before->value)),
                        td_py_parse(arena, td_str_of(difference->after->value)));
}

static bool has_same_parts(const td_py *before, const td_py *after)
{
    if (before->kind != after->kind || before->items.count != after->items.count ||
        before->items.count == 0 || before->kind == TD_PY_OTHER ||
        !td_str_equal(td_py_callee(before), td_py_callee(after)) ||
        td_str_is(td_py_callee(before), "torch.Size"))
        return false;
    for (size_t i = 0; i < before->items.count; i++)
        if (!td_str_equal(before->items.items[i]->key, after->items.items[i]->key))
            return false;
    /* A short list reads best whole. */
    return before->kind != TD_PY_LIST || before->text.size > VALUE_WIDTH / 2;
}

static void descend(narrower *n, const char *path, const td_py *before, const td_py *after)
{
    if (td_str_equal(before->text, after->text) || n->leaves > LEAF_LIMIT)
        return;
    if (is_reordered(n->arena, before, after) || !has_same_parts(before, after)) {
        if (n->leaves++ == LEAF_LIMIT)
            td_buf_puts(n->lines, "...\n");
        else if (is_reordered(n->arena, before, after))
            td_buf_printf(n->lines, "%s: the same items in another order\n", path);
        else
            td_buf_printf(n->lines, "%s: %s -> %s\n", path, shown(n->arena, before->text),
                          shown(n->arena, after->text));
        return;
    }
    for (size_t i = 0; i < before->items.count; i++) {
        td_str key = before->items.items[i]->key;
        const char *step = key.size == 0 ? td_format(n->arena, "%s[%zu]", path, i)
                           : before->kind == TD_PY_DICT
                               ? td_format(n->arena, "%s[%.*s]", path, TD_FMT(key))
                               : td_format(n->arena, "%s.%.*s", path, TD_FMT(key));
        descend(n, step, before->items.items[i], after->items.items[i]);
    }
}

/* Without ";  x = None", which changes wherever a value's last use moves. */
static td_str statement_of(td_str line) { return td_str_trim(td_str_before(line, ";  ")); }

/* A graph's lines each assign a name of their own, so a diff needs no alignment. */
static td_strs lines_only_in(td_arena *arena, td_str text, td_str other)
{
    td_table counts = {0};
    td_strs only = {0};
    for (td_str line; td_str_next_line(&other, &line);)
        td_table_add(arena, &counts, statement_of(line), 1);
    for (td_str line; td_str_next_line(&text, &line);)
        if (statement_of(line).size && td_table_add(arena, &counts, statement_of(line), -1) < 0)
            TD_PUSH(arena, only, statement_of(line));
    return only;
}

size_t td_count_changed_lines(td_arena *arena, td_str before, td_str after)
{
    return lines_only_in(arena, before, after).count + lines_only_in(arena, after, before).count;
}

static void write_side(narrower *n, char sign, td_strs changed, size_t limit)
{
    for (size_t i = 0; i < TD_MIN(changed.count, limit); i++)
        td_buf_printf(
            n->lines, "  %c %s\n", sign,
            td_text_clip(n->arena, changed.items[i], limit == SIZE_MAX ? limit : LINE_WIDTH));
    if (changed.count > limit)
        td_buf_printf(n->lines, "  %c ... and %zu more lines\n", sign, changed.count - limit);
}

static void narrow_lines(narrower *n, const char *name, td_str before, td_str after, size_t limit)
{
    td_strs removed = lines_only_in(n->arena, before, after),
            added = lines_only_in(n->arena, after, before);
    td_buf_printf(n->lines, "%s: %s\n", name,
                  removed.count + added.count ? "other lines" : "the same lines in another order");
    write_side(n, '-', removed, limit);
    write_side(n, '+', added, limit);
}

/* Text that is not Python is cut to the place where it starts to differ. */
static void narrow_text(narrower *n, const char *name, td_str before, td_str after)
{
    enum { CONTEXT = 15 };
    size_t same = 0;
    while (same < before.size && td_str_at(after, same) == before.data[same])
        same++;
    size_t skipped = TD_MAX(before.size, after.size) > VALUE_WIDTH && same > 2 * (size_t)CONTEXT
                         ? same - CONTEXT
                         : 0;
    const char *dots = skipped ? "..." : "";
    td_buf_printf(n->lines, "%s: %s%s -> %s%s\n", name, dots,
                  shown(n->arena, td_str_skip(before, skipped)), dots,
                  shown(n->arena, td_str_skip(after, skipped)));
}

td_str td_comparable_text(td_arena *arena, const td_component *component)
{
    bool is_escaped = false;
    td_str text = !component                       ? TD_LITERAL("")
                  : td_same(component->name, "gm") ? td_graph_code(component, &is_escaped)
                                                   : td_str_of(component->value);
    if (!is_escaped)
        return td_str_trim(text);
    TD_AUTO(td_buf) code = {0};
    td_py_unescape(&code, text);
    return td_str_copy(arena, td_str_trim(td_buf_str(&code)));
}

void td_narrow(td_arena *arena, td_buf *lines, const td_difference *difference, size_t limit)
{
    const char *name = td_difference_name(difference);
    td_str before = td_comparable_text(arena, difference->before);
    td_str after = td_comparable_text(arena, difference->after);
    narrower n = {arena, lines};
    if (!difference->before || !difference->after) {
        td_buf_printf(lines, "%s: %s -> %s\n", name,
                      difference->before ? shown(arena, before) : "(absent)",
                      difference->after ? shown(arena, after) : "(absent)");
    } else if (td_str_equal(before, after) || is_binary(after)) {
        td_buf_printf(lines, "%s: %s\n", name, why_hash_differs(td_str_of(name), after));
    } else if (td_str_has(before, "\n") || td_str_has(after, "\n")) {
        narrow_lines(&n, name, before, after, limit);
    } else {
        const td_py *old = td_py_parse(arena, before), *new = td_py_parse(arena, after);
        if (has_same_parts(old, new) || is_reordered(arena, old, new))
            descend(&n, name, old, new);
        if (n.leaves == 0)
            narrow_text(&n, name, before, after);
    }
}
