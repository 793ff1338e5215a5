/* The graph's inputs: what each is, and the function that makes them. */
#include "base/json_skim.h"
#include "repro/plan.h"

td_str td_plan_printed_constant(const td_plan *plan, const td_fx_node *node)
{
    const td_py *value = td_table_get(&plan->constants, node->text);
    const td_py *data = td_py_argument(value, 0, NULL);
    bool is_printed = td_str_is(td_py_callee(value), "tensor") && data && td_py_is_literal(data);
    return is_printed ? data->text : TD_LITERAL("");
}

/* The repro generator writes other constants as torch.randn([2, 3], dtype=...).cuda(). */
static td_fx_type type_of_made_constant(td_plan *plan, const td_py *value)
{
    td_fx_type type = {0};
    const td_py *call =
        value && value->kind == TD_PY_OTHER ? td_py_argument(value, 0, NULL) : value;
    td_str callee = td_py_callee(call);
    const td_py *dtype = td_py_argument(call, SIZE_MAX, "dtype");
    const td_py *sizes = td_py_argument(call, td_str_is(callee, "torch.randint") ? 1 : 0, "size");
    if (!td_str_starts(callee, "torch.rand") || !dtype || !sizes)
        return type;
    type.kind = TD_FX_TENSOR;
    type.dtype = td_str_skip(dtype->text, strlen("torch."));
    type.device = td_str_of(td_str_has(value->text, ".cuda()") ? "cuda:0" : "cpu");
    TD_EACH (size, sizes->items)
        TD_PUSH(&plan->arena, type.sizes, (*size)->text);
    return type;
}

static void find_type_of_attribute(td_plan *plan, const td_fx_graph *graph, td_fx_node *node,
                                   void *user)
{
    (void)graph, (void)user;
    if (node->role != TD_FX_ATTRIBUTE || node->type.kind != TD_FX_UNKNOWN)
        return;
    TD_EACH (each, node->users)
        if (td_str_is(td_fx_aten_op(*each), "lift_fresh_copy"))
            node->type = (*each)->type;
    if (node->type.kind == TD_FX_UNKNOWN)
        node->type = type_of_made_constant(plan, td_table_get(&plan->constants, node->text));
}

/* Dynamo passes a Python float that may change as a tensor, which it does not describe. */
static bool is_wrapped_float(const td_fx_type *type)
{
    return td_str_is(type->dtype, "float64") && type->sizes.count == 0;
}

static void complete_from_description(td_plan *plan, td_plan_input *input)
{
    td_str json = td_plan_description(plan, input->node);
    bool is_float = td_str_starts_any(input->node->type.dtype, "float|bfloat|complex");
    if (json.size) {
        input->requires_grad = td_str_is(td_skim_member(json, "requires_grad"), "true");
        input->is_leaf = td_str_is(td_skim_member(json, "is_leaf"), "true");
        input->storage = td_skim_member(json, "storage");
        input->offset = td_skim_member(json, "storage_offset");
        if (td_str_starts(input->offset, "\""))
            input->offset = (td_str){0};
    } else if (is_float && !plan->is_inference && !plan->runnable.backend.size &&
               !is_wrapped_float(&input->node->type)) {
        input->requires_grad = true;
        td_plan_note(plan, &plan->losses,
                     "The input does not say which tensors need gradients, so all of them do.");
    }
}

static void complete_from_runnable(const td_plan *plan, td_plan_input *input)
{
    const td_runnable_input *known = td_table_get(&plan->runnable.inputs, input->node->name);
    td_fx_type *type = &input->node->type;
    if (!known)
        return;
    if (type->kind == TD_FX_UNKNOWN) {
        *type = known->type;
    } else if (!type->has_strides && known->type.sizes.count == type->sizes.count) {
        type->strides = known->type.strides;
        type->has_strides = known->type.has_strides;
        type->device = known->type.device;
    }
    input->storage = known->storage;
    input->offset = known->offset;
    input->is_none = known->is_none;
    input->is_generator = known->is_generator;
    input->requires_grad = known->requires_grad && plan->route == TD_VIA_COMPILE;
    input->is_leaf = true;
}

static void add_input(td_plan *plan, td_fx_node *node)
{
    td_plan_input input = {.node = node, .is_weight = node->role == TD_FX_ATTRIBUTE};
    complete_from_runnable(plan, &input);
    if (plan->route == TD_VIA_COMPILE)
        complete_from_description(plan, &input);
    input.is_generator |= node->type.kind == TD_FX_UNKNOWN && td_str_has(node->name, "rng_state");
    if (node->type.subclass.size)
        td_plan_note(plan, &plan->losses, "Each %.*s became a plain tensor.",
                     TD_FMT(node->type.subclass));
    td_str device = node->type.device;
    if (device.size && (!plan->default_device.size || td_str_is(plan->default_device, "cpu")))
        plan->default_device = device;
    TD_PUSH(&plan->arena, plan->inputs, input);
}

static void find_device(td_plan *plan, const td_fx_graph *graph, td_fx_node *node, void *user)
{
    (void)graph, (void)user;
    if (node->type.device.size && td_str_is(plan->default_device, "cpu"))
        plan->default_device = node->type.device;
}

/* torch.compile and export would bake an integer in, but they keep a tensor's size symbolic. */
static void take_sizes_from_tensors(td_plan *plan)
{
    td_table places = {0};
    TD_EACH (input, plan->inputs) {
        const td_fx_node *node = input->node;
        for (size_t dim = 0; dim < node->type.sizes.count; dim++)
            if (td_fx_is_symbol(node->type.sizes.items[dim]))
                td_table_set(&plan->arena, &places, node->type.sizes.items[dim],
                             td_format(&plan->arena, "%.*s.size(%zu)", TD_FMT(node->name), dim));
    }
    TD_EACH (input, plan->inputs)
        if (input->node->type.kind == TD_FX_SYMBOLIC)
            input->size_of = td_str_of(td_table_get(&places, input->node->type.expression));
}

void td_plan_inputs(td_plan *plan)
{
    td_plan_visit(plan, plan->graph, find_type_of_attribute, NULL);
    TD_EACH (node, plan->graph->inputs)
        add_input(plan, *node);
    TD_EACH (each, plan->graph->body) {
        td_fx_node *node = *each;
        if (node->role != TD_FX_ATTRIBUTE || node->type.kind != TD_FX_TENSOR ||
            td_plan_printed_constant(plan, node).size)
            continue;
        add_input(plan, node);
        node->role = TD_FX_INPUT;
        td_plan_note(plan, &plan->repairs, "Weights and constants became %s with random values.",
                     plan->route == TD_VIA_AOTI ? "buffers" : "inputs");
    }
    if (plan->default_device.size == 0)
        plan->default_device = TD_LITERAL("cpu");
    td_plan_visit(plan, plan->graph, find_device, NULL);
    if (plan->route != TD_VIA_INDUCTOR)
        take_sizes_from_tensors(plan);
}

static void write_offset(td_plan *plan, td_buf *out, const td_plan_input *input)
{
    if (input->offset.size == 0)
        return;
    td_buf_puts(out, ", offset=");
    td_write_size(plan, out, input->offset, NULL);
}

static void write_dynamic_dims(const td_plan *plan, td_buf *out, const td_fx_type *type)
{
    size_t count = 0;
    for (size_t dim = 0; plan->route != TD_VIA_INDUCTOR && dim < type->sizes.count; dim++)
        if (!td_str_all(type->sizes.items[dim], td_is_digit))
            td_buf_printf(out, "%s%zu", count++ ? ", " : ", dynamic=[", dim);
    td_buf_puts(out, count ? "]" : "");
}

static void write_tensor(td_plan *plan, td_buf *out, const td_plan_input *input, bool is_shared)
{
    td_buf_puts(out, "tensor(");
    td_write_layout(plan, out, &input->node->type, NULL);
    write_offset(plan, out, input);
    td_write_value_range(plan, out, input->node);
    write_dynamic_dims(plan, out, &input->node->type);
    if (is_shared)
        td_buf_printf(out, ", storage=storage_%.*s", TD_FMT(input->storage));
    td_buf_puts(out, ")");
    if (input->requires_grad)
        td_buf_puts(out, input->is_leaf ? ".requires_grad_()" : ".requires_grad_().clone()");
}

static void write_other(td_plan *plan, td_buf *out, const td_plan_input *input)
{
    const td_fx_node *node = input->node;
    if (node->type.kind == TD_FX_SYMBOLIC) {
        td_write_size(plan, out, node->type.expression, NULL);
    } else if (input->is_generator) {
        td_buf_puts(out, "torch.Generator(");
        td_py_quote(out, td_plan_device(plan, plan->default_device));
        td_buf_puts(out, ")");
    } else {
        td_buf_puts(out, "None");
        if (!input->is_none && node->users.count)
            td_plan_note(plan, &plan->obstacles,
                         "The input %.*s is no tensor and no number, and the log does not "
                         "describe it. None stands in for it.",
                         TD_FMT(node->name));
    }
}

typedef TD_VEC(const td_plan_input *) aliases;

/* The inputs that have this one's storage and dtype; NULL if it cannot share a storage. */
static aliases *aliases_of(td_plan *plan, td_table *storages, const td_plan_input *input)
{
    const td_fx_type *type = &input->node->type;
    if (type->kind != TD_FX_TENSOR || input->requires_grad ||
        !td_str_all(input->storage, td_is_word))
        return NULL;
    td_entry *entry = td_table_entry(&plan->arena, storages, input->storage);
    if (entry && !entry->value)
        entry->value = TD_NEW(&plan->arena, aliases);
    aliases *group = entry ? entry->value : NULL;
    if (group && group->count && !td_str_equal(group->items[0]->node->type.dtype, type->dtype))
        return NULL;
    return group;
}

/* Inputs that alias get one storage, as large as the furthest of them reaches. */
static void write_storages(td_plan *plan, td_buf *out, td_table *storages)
{
    TD_EACH (input, plan->inputs) {
        aliases *group = aliases_of(plan, storages, input);
        if (group)
            TD_PUSH(&plan->arena, *group, input);
    }
    TD_EACH (storage, storages->entries) {
        const aliases *group = storage->value;
        if (!group || group->count < 2)
            continue;
        td_plan_need(plan, "shared_storage");
        td_buf_printf(out, "    storage_%s = shared_storage(\n", storage->key.data);
        TD_EACH (input, *group) {
            td_buf_puts(out, "        ");
            write_tensor(plan, out, *input, false);
            td_buf_puts(out, ",\n");
        }
        td_buf_puts(out, "    )\n");
    }
}

void td_write_inputs(td_plan *plan, td_buf *out)
{
    td_buf_puts(out, "def inputs(");
    TD_EACH (size, plan->sizes.entries)
        td_buf_printf(out, "%s%s", size == plan->sizes.entries.items ? "" : ", ", size->key.data);
    td_buf_puts(out, "):\n");
    td_table storages = {0};
    write_storages(plan, out, &storages);
    td_buf_puts(out, "    return [\n");
    TD_EACH (input, plan->inputs) {
        if (input->size_of.size)
            continue;
        const aliases *group = aliases_of(plan, &storages, input);
        td_buf_puts(out, "        ");
        if (input->node->type.kind == TD_FX_TENSOR)
            write_tensor(plan, out, input, group && group->count > 1);
        else
            write_other(plan, out, input);
        td_buf_printf(out, ",  # %.*s\n", TD_FMT(input->node->name));
    }
    td_buf_puts(out, "    ]\n");
    td_plan_need(plan, "tensor");
}
