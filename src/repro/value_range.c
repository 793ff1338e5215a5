/*
 * Which values an integer input may hold. The log has none, so the graph is searched breadth first
 * from the input, through integer results, to whatever uses one as an index, a divisor or a count.
 * Where nothing is known, zeros are safest.
 */
#include "repro/steps.h"

/* A node whose values come from the input. */
typedef struct {
    const td_fx_node *node;
    bool is_unchanged; /* It holds the input's own values. */
} descendant;

typedef struct {
    const td_case *c;
    td_arena arena;
    td_table seen;
    TD_VEC(descendant) queue;

    td_table bounds;
    bool has_unknown_bound;
    td_value_range range;
} search;

static void search_cleanup(search *s) { td_arena_cleanup(&s->arena); }

static bool has_only_known_symbols(const td_case *c, td_str size)
{
    for (td_str symbol; td_fx_next_symbol(&size, &symbol);)
        if (!td_table_find(&c->sizes, symbol))
            return false;
    return true;
}

/* The dimension that `index` indexes in this call, or -1 if it is not the call's index. */
static long indexed_dim(const td_fx_node *call, const td_fx_node *index, size_t rank)
{
    const td_py *indices = td_py_argument(call->value, call->known->indices, NULL);
    for (size_t i = 0; indices && indices->kind == TD_PY_LIST && i < indices->items.count; i++)
        if (td_fx_node_of(call->graph, indices->items.items[i]) == index)
            return (long)i;
    if (td_fx_node_of(call->graph, indices) != index)
        return -1;
    const td_py *dim =
        call->known->dim ? td_py_argument(call->value, call->known->dim, NULL) : NULL;
    td_str number = dim ? dim->text : TD_LITERAL("0");
    bool from_end = td_str_eat(&number, "-");
    return from_end ? (long)rank - td_str_to_index(number) : td_str_to_index(number);
}

/* True if `user` indexes with those values, which ends the search along this path. */
static bool note_indexing(search *s, descendant from, const td_fx_node *user)
{
    if (user->known->kind != TD_OP_INDEXES)
        return false;
    const td_fx_node *indexed = td_fx_argument(user, 0);
    td_strs sizes = indexed ? td_case_type(s->c, indexed)->sizes : (td_strs){0};
    long dim = indexed_dim(user, from.node, sizes.count);
    if (dim < 0)
        return false;
    if (from.is_unchanged && (size_t)dim < sizes.count &&
        has_only_known_symbols(s->c, sizes.items[dim]))
        td_table_set(&s->arena, &s->bounds, sizes.items[dim], &sizes.items[dim]);
    else
        s->has_unknown_bound = true;
    return true;
}

static bool divides_by(const td_fx_node *user, const td_fx_node *node)
{
    td_str divisor;
    if (user->op == TD_FX_EXPRESSION && (td_str_rcut(user->text, " // ", NULL, &divisor) ||
                                         td_str_rcut(user->text, " % ", NULL, &divisor)))
        return td_str_equal(divisor, node->name);
    return user->known->kind == TD_OP_DIVIDES && td_fx_argument(user, 1) == node;
}

/* The least value that meets "name >= 2" or the like; -1 for any other text. */
static int lower_bound(td_str comparison, td_str name)
{
    if (!td_str_equal(td_str_take(&comparison, td_is_word), name))
        return -1;
    if (td_str_eat(&comparison, " >= ") || td_str_eat(&comparison, " == "))
        return td_str_to_index(comparison);
    int bound = td_str_eat(&comparison, " > ") ? td_str_to_index(comparison) : -1;
    return bound >= 0 && bound < INT32_MAX ? bound + 1 : -1;
}

static void note_demands(search *s, const td_fx_node *node, const td_fx_node *user)
{
    const td_py *count = user->known->kind == TD_OP_REPEAT_INTERLEAVE
                             ? td_py_argument(user->value, SIZE_MAX, "output_size")
                             : NULL;
    const td_fx_node *symbolic = td_fx_node_of(user->graph, count);
    if (count && !td_str_is(count->text, "None"))
        s->range.total = symbolic ? td_case_type(s->c, symbolic)->expression : count->text;
    if (user->known->kind == TD_OP_WITH_RNG_STATE && td_fx_argument(user, 0) == node)
        s->range.is_rng_state = true;
    TD_EACH (check, user->users)
        if ((*check)->known->kind == TD_OP_ASSERTS)
            s->range.least = TD_MAX(s->range.least, lower_bound(user->text, node->name));
}

/* x[mask] = values needs as many True as there are values. */
static td_str count_of_mask(const td_case *c, const td_fx_node *mask)
{
    TD_EACH (each, mask->users) {
        const td_fx_node *user = *each;
        const td_fx_node *values =
            user->known->values ? td_fx_argument(user, user->known->values) : NULL;
        const td_fx_type *type = values ? td_case_type(c, values) : NULL;
        if (!type || type->sizes.count == 0 || indexed_dim(user, mask, 0) != 0)
            continue;
        const td_symbol_family *family = td_symbol_family_of(type->sizes.items[0]);
        if (family && family->is_unbacked)
            return type->sizes.items[0];
    }
    return TD_LITERAL("");
}

static bool keeps_values(const td_fx_node *node)
{
    return td_op_keeps_values(node->known) || node->value->kind == TD_PY_NAME ||
           (node->op == TD_FX_CALL_METHOD && td_str_is(node->target, "item"));
}

static void follow(search *s, descendant from, const td_fx_node *user)
{
    if (note_indexing(s, from, user))
        return;
    if (divides_by(user, from.node))
        s->range.least = TD_MAX(s->range.least, 1);
    if (from.is_unchanged)
        note_demands(s, from.node, user);
    if (user->type.kind == TD_FX_TENSOR && !td_fx_is_tensor_of(&user->type, TD_DTYPE_INTEGER))
        return;
    descendant next = {user, from.is_unchanged && keeps_values(user)};
    const uintptr_t key[] = {(uintptr_t)user, next.is_unchanged};
    if (td_table_first(&s->arena, &s->seen, TD_KEY(key)))
        TD_PUSH(&s->arena, s->queue, next);
}

static td_value_range range_of(const td_case_maker *m, const td_case_input *input, size_t steps)
{
    TD_AUTO(search) s = {.c = m->c};
    if (td_fx_is_tensor_of(input->type, TD_DTYPE_BOOL))
        s.range.total = count_of_mask(m->c, input->node);
    if (td_fx_is_tensor_of(input->type, TD_DTYPE_INTEGER))
        TD_PUSH(&s.arena, s.queue, (descendant){input->node, true});
    for (size_t i = 0; i < s.queue.count && i < steps; i++) {
        descendant from = s.queue.items[i];
        TD_EACH (user, from.node->users)
            follow(&s, from, *user);
    }
    if (s.range.total.size && has_only_known_symbols(m->c, s.range.total))
        return (td_value_range){.total = s.range.total};
    s.range.total = TD_LITERAL("");
    TD_EACH (bound, s.bounds.entries)
        if (!s.has_unknown_bound)
            TD_PUSH(m->arena, s.range.bounds, *(const td_str *)bound->value);
    return s.range;
}

void td_choose_value_ranges(const td_case_maker *m)
{
    enum { STEPS_FOR_ALL_INPUTS = 1000000, FEWEST_STEPS = 20 };
    TD_EACH (input, m->c->inputs)
        input->values = range_of(
            m, input, TD_MAX(STEPS_FOR_ALL_INPUTS / m->c->inputs.count, (size_t)FEWEST_STEPS));
}
