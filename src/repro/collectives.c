/* Collectives need process groups of the logged names and sizes. Fake ones will do. */
#include "repro/plan.h"

static void visit(td_plan *plan, const td_fx_graph *graph, td_fx_node *node, void *groups)
{
    (void)graph;
    const td_py *call = node->value;
    td_str op = td_py_callee(call);
    if (!td_str_starts_any(op,
                           "torch.ops._c10d_functional|torch.ops._dtensor.|torch.ops.symm_mem."))
        return;
    /* The name is the last string, and where an op takes the group's size, that comes before. */
    size_t position = call->items.count;
    while (position > 0 && call->items.items[position - 1]->kind != TD_PY_STRING)
        position--;
    if (position < 2)
        return;
    td_entry *group =
        td_table_entry(&plan->arena, groups, td_py_unquoted(call->items.items[position - 1]));
    const td_py *before = call->items.items[position - 2];
    if (group && td_str_has_any(op, "all_gather|reduce_scatter") &&
        td_str_to_index(before->text) > 0)
        group->number = td_str_to_index(before->text);
    else if (group && td_str_has(op, "all_to_all") && before->kind == TD_PY_LIST)
        group->number = (int64_t)before->items.count;
}

static int logged_size(const td_plan *plan, td_str name)
{
    const td_py *group = td_py_argument(plan->runnable.process_groups, SIZE_MAX, name.data);
    const td_py *size = td_py_argument(group, SIZE_MAX, "size");
    return size ? td_str_to_index(size->text) : -1;
}

/* A group of unknown size is taken to be all the ranks that left a log. */
static int guessed_size(const td_plan *plan)
{
    int size = 2;
    TD_EACH (compile, plan->dig->compiles)
        size = (*compile)->rank < INT32_MAX ? TD_MAX(size, (*compile)->rank + 1) : size;
    return size;
}

void td_plan_collectives(td_plan *plan)
{
    td_table groups = {0};
    td_plan_visit(plan, plan->graph, visit, &groups);
    if (groups.entries.count == 0)
        return;
    td_buf_puts(&plan->setup, "fake_process_groups({");
    TD_EACH (group, groups.entries) {
        int size = group->number > 0 ? (int)group->number : logged_size(plan, group->key);
        if (size < 1) {
            size = guessed_size(plan);
            td_plan_note(plan, &plan->losses, "The size of process group '%s' is a guess.",
                         group->key.data);
        }
        td_buf_puts(&plan->setup, group == groups.entries.items ? "" : ", ");
        td_py_quote(&plan->setup, group->key);
        td_buf_printf(&plan->setup, ": %d", size);
    }
    td_buf_puts(&plan->setup, "})\n");
    td_plan_need(plan, "fake_process_groups");
    td_plan_note(plan, &plan->repairs,
                 "Collectives use fake process groups, which exchange nothing.");
}
