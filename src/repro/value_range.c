/*
 * Which values an integer input may hold. The log has none, so the graph is followed from the
 * input to whatever uses it as an index or a divisor. Where nothing is known, zeros are safest.
 */
#include "repro/plan.h"

/* An op that indexes: where its tensor, dimension and indices are. */
static const struct {
    const char *ops;
    int dim; /* -1: the first dimension, or for a list of indices each one's own. */
    size_t indices;
} indexing[] = {
    {"embedding|_embedding_bag|_embedding_bag_forward_only", -1, 1},
    {"index|_unsafe_index|index_put|index_put_|_unsafe_index_put", -1, 1},
    {"_unsafe_masked_index|_unsafe_masked_index_put_accumulate", -1, 2},
    {"gather|index_select|scatter|scatter_add|scatter_reduce|index_add|index_copy|index_fill", 1,
     2},
};

static const char keeps_values[] =
    "view|reshape|_unsafe_view|unsqueeze|squeeze|expand|permute|t|transpose|slice|select|clone|"
    "alias|detach|convert_element_type|_to_copy|repeat|flip|cat|constant_pad_nd|split|where|"
    "_local_scalar_dense";
static const char divides[] = "div|floor_divide|remainder|fmod";

typedef struct {
    td_plan *plan;
    td_arena arena;
    td_table seen;
    TD_VEC(struct lead {
        const td_fx_node *node;
        bool unchanged; /* It holds the input's own values. */
    })
    leads;

    td_strs bounds;
    bool has_unknown_bound, is_rng_state;
    int least;
    td_str total; /* What its values must add up to. */
} search;

static void search_cleanup(search *s) { td_arena_cleanup(&s->arena); }

static bool is_node(const td_py *argument, const td_fx_node *node)
{
    return argument && argument->kind == TD_PY_NAME && td_str_equal(argument->text, node->name);
}

/* The dimension that `node` indexes in this call, or -1 if it is not the call's index. */
static long indexed_dim(const td_py *call, size_t rule, const td_fx_node *node, size_t rank)
{
    const td_py *indices = td_py_argument(call, indexing[rule].indices, NULL);
    for (size_t i = 0; indices && indices->kind == TD_PY_LIST && i < indices->items.count; i++)
        if (is_node(indices->items.items[i], node))
            return (long)i;
    if (!is_node(indices, node))
        return -1;
    const td_py *dim = indexing[rule].dim < 0 ? NULL : td_py_argument(call, 1, NULL);
    td_str number = dim ? dim->text : TD_LITERAL("0");
    bool from_end = td_str_eat(&number, "-");
    return from_end ? (long)rank - td_str_to_index(number) : td_str_to_index(number);
}

static bool has_only_known_symbols(const td_plan *plan, td_str size)
{
    for (td_py_token token; (token = td_py_next_token(&size)).kind != TD_PY_END;)
        if (td_fx_is_symbol(token.text) && !td_table_find(&plan->sizes, token.text))
            return false;
    return true;
}

/* True if `user` indexes with the lead, which ends the trail there. */
static bool note_indexing(search *s, struct lead lead, const td_fx_node *user)
{
    for (size_t rule = 0; rule < TD_COUNT(indexing); rule++) {
        if (!td_str_is_any(td_fx_aten_op(user), indexing[rule].ops))
            continue;
        const td_fx_node *table =
            td_fx_node_of(s->plan->graph, td_py_argument(user->value, 0, NULL));
        size_t rank = table ? table->type.sizes.count : 0;
        long dim = indexed_dim(user->value, rule, lead.node, rank);
        if (dim < 0)
            return false;
        if (lead.unchanged && (size_t)dim < rank &&
            has_only_known_symbols(s->plan, table->type.sizes.items[dim]))
            TD_PUSH(&s->arena, s->bounds, table->type.sizes.items[dim]);
        else
            s->has_unknown_bound = true;
        return true;
    }
    return false;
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
    const td_py *count = td_str_is(td_fx_aten_op(user), "repeat_interleave")
                             ? td_py_argument(user->value, SIZE_MAX, "output_size")
                             : NULL;
    const td_fx_node *symbolic = td_fx_node_of(s->plan->graph, count);
    if (count)
        s->total = symbolic ? symbolic->type.expression : count->text;
    s->is_rng_state |= td_str_ends(td_py_callee(user->value), ".run_with_rng_state") &&
                       is_node(td_py_argument(user->value, 0, NULL), node);
    TD_EACH (check, user->users)
        if (td_str_is(td_fx_aten_op(*check), "_assert_scalar"))
            s->least = TD_MAX(s->least, lower_bound(user->text, node->name));
}

/* x[mask] = values needs as many True as there are values. */
static td_str count_of_mask(const td_plan *plan, const td_fx_node *mask)
{
    TD_EACH (user, mask->users) {
        const td_py *call = (*user)->value;
        const td_fx_node *values = td_fx_node_of(plan->graph, td_py_argument(call, 2, NULL));
        if (td_str_starts(td_fx_aten_op(*user), "index_put") && values &&
            is_node(td_py_argument(td_py_argument(call, 1, NULL), 0, NULL), mask) &&
            values->type.sizes.count && td_str_starts(values->type.sizes.items[0], "u"))
            return values->type.sizes.items[0];
    }
    return TD_LITERAL("");
}

static void follow(search *s, struct lead lead, const td_fx_node *user)
{
    td_str op = td_fx_aten_op(user);
    if (note_indexing(s, lead, user))
        return;
    bool is_second = is_node(td_py_argument(user->value, 1, NULL), lead.node);
    if ((td_str_is_any(op, divides) && is_second) ||
        (op.size == 0 && td_str_has_any(user->text, " // | % ") &&
         td_str_equal(td_str_tail(user->text, lead.node->name.size), lead.node->name)))
        s->least = TD_MAX(s->least, 1);
    if (lead.unchanged)
        note_demands(s, lead.node, user);
    if (user->type.kind == TD_FX_TENSOR && !td_fx_is_integral(&user->type))
        return;

    bool keeps = td_str_is_any(op, keeps_values) || user->value->kind == TD_PY_NAME ||
                 td_str_ends(td_py_callee(user->value), ".item");
    struct lead next = {user, lead.unchanged && keeps};
    const uintptr_t key[] = {(uintptr_t)user, next.unchanged};
    if (td_table_first(&s->arena, &s->seen, (td_str){(const char *)key, sizeof key}))
        TD_PUSH(&s->arena, s->leads, next);
}

static void write_bound(search *s, td_buf *out)
{
    td_table distinct = {0};
    TD_EACH (bound, s->bounds)
        td_table_first(&s->arena, &distinct, *bound);
    bool several = distinct.entries.count > 1;
    td_buf_puts(out, several ? ", below=min(" : ", below=");
    TD_EACH (bound, distinct.entries) {
        td_buf_puts(out, bound == distinct.entries.items ? "" : ", ");
        td_write_size(s->plan, out, bound->key, NULL);
    }
    td_buf_puts(out, several ? ")" : "");
}

void td_write_value_range(td_plan *plan, td_buf *out, const td_fx_node *input)
{
    enum { STEPS_FOR_ALL_INPUTS = 1000000, FEWEST_STEPS = 20 };
    size_t longest_trail = TD_MAX(STEPS_FOR_ALL_INPUTS / plan->inputs.count, (size_t)FEWEST_STEPS);
    TD_AUTO(search) s = {.plan = plan};
    if (td_str_is(input->type.dtype, "bool"))
        s.total = count_of_mask(plan, input);
    if (td_fx_is_integral(&input->type))
        TD_PUSH(&s.arena, s.leads, (struct lead){input, true});
    for (size_t i = 0; i < s.leads.count && i < longest_trail; i++) {
        struct lead lead = s.leads.items[i];
        TD_EACH (user, lead.node->users)
            follow(&s, lead, *user);
    }

    if (s.total.size && !td_str_is(s.total, "None") && has_only_known_symbols(plan, s.total)) {
        td_buf_puts(out, ", total=");
        td_write_size(plan, out, s.total, NULL);
        return;
    }
    /* Zeros are a valid state for a GPU's generator, but not for the CPU's. */
    if (s.is_rng_state && td_str_is(plan->default_device, "cpu"))
        td_buf_puts(out, ", storage=torch.get_rng_state()");
    if (s.least > 0)
        td_buf_printf(out, ", least=%d", s.least);
    if (s.bounds.count && !s.has_unknown_bound)
        write_bound(&s, out);
}
