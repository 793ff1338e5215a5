/*
 * Before PyTorch 2.14 a runnable gives an integer input's value, but not which symbol it is:
 *
 *     reader.symint(50)  # primals_1
 *     reader.tensor(buf0, (s0, 3))  # tangents_1
 *
 * Without annotations two things tell: Dynamo passes a tensor's new symbols just before it, and a
 * view or an expansion of an input must fit that input's sizes.
 */
#include "repro/steps.h"

typedef struct {
    const td_case_maker *m;
    td_table unpaired; /* By node: the td_case_input of an integer that has no symbol. */
    td_table paired;   /* The symbols that have an integer. */
} pairing;

static void pair(pairing *p, const td_fx_node *integer, td_str symbol)
{
    td_arena *arena = p->m->arena;
    td_case_input *input = td_table_get(&p->unpaired, TD_KEY(integer));
    td_fx_type *type = TD_NEW(arena, td_fx_type);
    if (!input || !type || !td_symbol_family_of(symbol))
        return;
    *type = (td_fx_type){TD_FX_SYMBOLIC, .expression = symbol};
    input->type = type;
    td_table_set(arena, &p->m->c->types, TD_KEY(integer), type);
    td_table_set(arena, &p->unpaired, TD_KEY(integer), NULL);
    td_table_first(arena, &p->paired, symbol);
}

static void pair_by_order(pairing *p)
{
    td_arena *arena = p->m->arena;
    td_table seen = {0};
    td_fx_nodes integers = {0};
    TD_EACH (input, p->m->c->inputs) {
        if (input->kind == TD_ARGUMENT_SCALAR) {
            TD_PUSH(arena, integers, input->node);
            continue;
        }
        td_strs symbols = {0};
        TD_EACH (size, input->type->sizes)
            if (td_symbol_family_of(*size) && td_table_first(arena, &seen, *size))
                TD_PUSH(arena, symbols, *size);
        for (size_t i = 0; symbols.count == integers.count && i < symbols.count; i++)
            pair(p, integers.items[i], symbols.items[i]);
        integers.count = 0;
    }
}

/* The only size that is no number, and the product of the others; empty if there are more. */
static td_str only_unknown(const td_strs *sizes, double *product)
{
    td_str unknown = {0};
    size_t count = 0;
    *product = 1;
    TD_EACH (size, *sizes) {
        if (td_str_to_index(*size) >= 0) {
            *product *= td_str_to_index(*size);
        } else {
            unknown = *size;
            count++;
        }
    }
    return count == 1 ? unknown : TD_LITERAL("");
}

static void pair_by_use(pairing *p, const td_fx_node *node)
{
    const td_fx_node *tensor = td_fx_argument(node, 0);
    td_op_kind kind = node->known->kind;
    if (!tensor || (kind != TD_OP_EXPANDS && kind != TD_OP_RESHAPES))
        return;
    const td_strs *before = &td_case_type(p->m->c, tensor)->sizes;
    td_strs after = td_py_item_texts(p->m->arena, td_py_argument(node->value, 1, NULL));
    if (kind == TD_OP_EXPANDS) {
        for (size_t i = 1; i <= TD_MIN(before->count, after.count); i++)
            pair(p, td_table_get(&node->graph->nodes, after.items[after.count - i]),
                 before->items[before->count - i]);
    } else {
        double product_before, product_after;
        td_str symbol = only_unknown(before, &product_before);
        td_str integer = only_unknown(&after, &product_after);
        if (product_before == product_after)
            pair(p, td_table_get(&node->graph->nodes, integer), symbol);
    }
}

static bool has_lone_symbol(const pairing *p)
{
    TD_EACH (input, p->m->c->inputs)
        TD_EACH (size, input->type->sizes)
            for (td_str rest = *size, symbol; td_fx_next_symbol(&rest, &symbol);)
                if (!td_table_find(&p->paired, symbol))
                    return true;
    return false;
}

void td_pair_integers_with_sizes(const td_case_maker *m)
{
    pairing p = {m};
    TD_EACH (input, m->c->inputs)
        if (input->kind == TD_ARGUMENT_SCALAR && input->node->type.kind == TD_FX_UNKNOWN &&
            td_py_is_literal(td_py_parse(m->arena, input->type->expression)))
            td_table_set(m->arena, &p.unpaired, TD_KEY(input->node), input);
    if (p.unpaired.entries.count == 0)
        return;
    TD_EACH (node, m->c->graph->body)
        pair_by_use(&p, *node);
    if (m->c->route.direction != TD_BACKWARD)
        pair_by_order(&p);
    bool may_be_a_size = has_lone_symbol(&p);
    TD_EACH (entry, p.unpaired.entries) {
        const td_case_input *input = entry->value;
        if (input && input->node->users.count &&
            (may_be_a_size || td_str_is(input->type->expression, "None")))
            td_case_note(
                m, TD_NOTE_OBSTACLE,
                "The input does not say which size the integer %.*s is. Make it agree with "
                "SIZES.",
                TD_FMT(input->node->name));
    }
}
