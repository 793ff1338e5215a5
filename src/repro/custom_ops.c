/*
 * Ops that PyTorch does not have. Each call gets a stand-in, whose schema comes from the call's
 * arguments and whose results have the logged shapes. Calls that are alike share one.
 */
#include "repro/plan.h"

enum { RESULT_LIMIT = 4096 };

typedef struct {
    td_str name;
    const td_py *value; /* NULL for a mutated argument that is not passed as itself. */
    const char *type;
    bool is_mutated;
} parameter;

typedef struct {
    td_plan *plan;
    td_arena arena;
    const td_fx_graph *graph;
    const td_fx_node *node;
    TD_VEC(parameter) parameters;
    td_table symbols; /* Each symbol, as the stand-in computes it from its arguments. */
    td_buf schema, results;
} call;

static void call_cleanup(call *c)
{
    td_buf_cleanup(&c->schema);
    td_buf_cleanup(&c->results);
    td_arena_cleanup(&c->arena);
}

static const char *type_of_node(const td_fx_node *node)
{
    if (node->type.kind != TD_FX_SYMBOLIC)
        return "Tensor";
    td_str expression = node->type.expression;
    if (td_str_starts_any(expression, "Eq(|Ne(|True|False") || td_str_has_any(expression, "<|>"))
        return "bool";
    return td_str_has_any(expression, "zf|zuf|.|Float") ? "float" : "SymInt";
}

static const char *type_of(call *c, const td_py *value)
{
    const td_fx_node *node = td_fx_node_of(c->graph, value);
    td_str text = value->text;
    if (node)
        return type_of_node(node);
    if (value->kind == TD_PY_LIST) {
        const char *element = NULL;
        bool has_none = false;
        TD_EACH (item, value->items) {
            has_none |= td_str_is((*item)->text, "None");
            if (!td_str_is((*item)->text, "None") && !td_same(element, "float"))
                element = type_of(c, *item);
        }
        return td_format(&c->arena, "%s%s[]",
                         element    ? element
                         : has_none ? "Tensor"
                                    : "SymInt",
                         has_none ? "?" : "");
    }
    if (value->kind == TD_PY_NUMBER || td_str_is_any(text, "inf|nan"))
        return td_str_has_any(text, ".|e|n") ? "float" : "SymInt";
    return value->kind == TD_PY_STRING                       ? "str"
           : td_str_is_any(text, "True|False")               ? "bool"
           : td_str_starts(text, "device(")                  ? "Device"
           : td_str_ends_any(text, "_format|_last|_last_3d") ? "MemoryFormat"
           : td_str_is(text, "torch.strided")                ? "Layout"
           : td_str_starts(text, "torch.")                   ? "ScalarType"
                                                             : "Tensor?";
}

static void add_parameter(call *c, td_str name, const td_py *value, const char *type)
{
    parameter added = {name, value, type ? type : type_of(c, value), type != NULL};
    if (name.size == 0)
        added.name = td_str_of(td_format(&c->arena, "a%zu", c->parameters.count));
    TD_PUSH(&c->arena, c->parameters, added);
}

/* auto_functionalized_v2 passes a mutated `out` as _out_base_index, and a list as _out_length. */
static void read_arguments(call *c, size_t first)
{
    const td_py *whole = c->node->value;
    td_table lists = {0};
    for (size_t i = first; i < whole->items.count; i++) {
        const td_py *argument = whole->items.items[i];
        td_str name = argument->key;
        if (first == 0 || !td_str_eat(&name, "_")) {
            add_parameter(c, name, argument, NULL);
        } else if (td_str_eat_end(&name, "_length")) {
            td_table_first(&c->arena, &lists, name);
            add_parameter(c, name, NULL,
                          td_str_is(argument->text, "None") ? "Tensor[]?" : "Tensor[]");
        } else if (td_str_eat_end(&name, "_base_index")) {
            td_str list = name;
            td_str_rcut(name, "_", &list, NULL);
            if (!td_table_find(&lists, list))
                add_parameter(c, name, NULL,
                              td_str_is(argument->text, "None") ? "Tensor?" : "Tensor");
        }
    }
}

static void bind_to_argument(call *c, const td_py *value, const char *name)
{
    td_arena *arena = &c->arena;
    for (size_t i = value && value->kind == TD_PY_LIST ? value->items.count : 0; i > 0; i--)
        bind_to_argument(c, value->items.items[i - 1], td_format(arena, "%s[%zu]", name, i - 1));
    const td_fx_node *node = td_fx_node_of(c->graph, value);
    if (!node)
        return;
    if (node->type.kind == TD_FX_SYMBOLIC)
        td_table_set(arena, &c->symbols, node->type.expression, name);
    for (size_t dim = 0; dim < node->type.sizes.count; dim++)
        if (!td_str_all(node->type.sizes.items[dim], td_is_digit))
            td_table_set(arena, &c->symbols, node->type.sizes.items[dim],
                         td_format(arena, "%s.size(%zu)", name, dim));
}

static void bind_symbols(call *c)
{
    TD_EACH (each, c->parameters)
        bind_to_argument(c, each->value, td_str_copy(&c->arena, each->name).data);
}

/* The node `name = source[index]`, or NULL. */
static const td_fx_node *element_of(const td_fx_node *source, size_t index)
{
    TD_EACH (user, source->users) {
        const td_py *value = (*user)->value;
        if (value->kind == TD_PY_INDEX && value->items.count == 1 &&
            td_str_to_index(value->items.items[0]->text) == (int)index)
            return *user;
    }
    return NULL;
}

static size_t element_count(const call *c, const td_fx_node *source)
{
    if (source->type.kind != TD_FX_UNKNOWN)
        return 0;
    size_t count = 0;
    TD_EACH (user, source->users) {
        const td_py *value = (*user)->value;
        int index = value->kind == TD_PY_INDEX && value->items.count == 1
                        ? td_str_to_index(value->items.items[0]->text)
                        : -1;
        if (index >= RESULT_LIMIT)
            td_plan_note(c->plan, &c->plan->losses,
                         "A stand-in leaves out the results past the limit of %d.", RESULT_LIMIT);
        else if (index >= 0)
            count = TD_MAX(count, (size_t)index + 1);
    }
    return count;
}

/* A symbol that no argument has keeps its logged value, or is a size that comes from data. */
static void bind_other_symbols(call *c, td_str text)
{
    for (td_py_token token; (token = td_py_next_token(&text)).kind != TD_PY_END;) {
        if (!td_fx_is_symbol(token.text) || td_table_get(&c->symbols, token.text))
            continue;
        const char *value = td_table_get(&c->plan->sizes, token.text);
        if (!value)
            value = td_format(&c->arena, "fresh(\"%.*s\")", TD_FMT(token.text));
        td_table_set(&c->arena, &c->symbols, token.text, value);
    }
}

static const char *write_result(call *c, const td_fx_node *result, bool may_be_list)
{
    size_t count = result && may_be_list ? element_count(c, result) : 0;
    if (count) {
        for (size_t i = 0; i < count; i++) {
            td_buf_puts(&c->results, i ? ", " : "[");
            write_result(c, element_of(result, i), false);
        }
        td_buf_putc(&c->results, ']');
        return "Tensor[]";
    }
    if (result && result->type.kind != TD_FX_UNKNOWN)
        bind_other_symbols(c, result->type.text);
    if (result && result->type.kind == TD_FX_SYMBOLIC) {
        td_write_size(c->plan, &c->results, result->type.expression, &c->symbols);
        return type_of_node(result);
    }
    if (result && result->type.kind == TD_FX_TENSOR) {
        td_buf_puts(&c->results, "result(");
        td_write_layout(c->plan, &c->results, &result->type, &c->symbols);
        td_buf_putc(&c->results, ')');
        return "Tensor";
    }
    const parameter *like = NULL;
    TD_EACH (each, c->parameters)
        if (!like && td_same(each->type, "Tensor"))
            like = each;
    if (result && result->users.count)
        td_plan_note(c->plan, &c->plan->losses,
                     "The input does not give the results of custom ops. Each stand-in returns "
                     "what is like its first tensor.");
    if (like)
        td_buf_printf(&c->results, "torch.zeros_like(%.*s)", TD_FMT(like->name));
    else
        td_buf_puts(&c->results, "torch.zeros(0)");
    return "Tensor";
}

/* The op's results are the node's elements from `first` up to `end`. */
static void write_results(call *c, size_t first, size_t end)
{
    td_buf_puts(&c->schema, " -> (");
    td_buf_puts(&c->results, end - first > 1 ? "(" : end == first ? "None" : "");
    for (size_t i = first; i < end; i++) {
        td_buf_puts(&c->results, i > first ? ", " : "");
        td_buf_puts(&c->schema, i > first ? ", " : "");
        td_buf_puts(&c->schema, write_result(c, element_of(c->node, i), true));
    }
    td_buf_puts(&c->results, end - first > 1 ? ")" : "");
    td_buf_puts(&c->schema, ")");
}

/* The first auto_functionalized does not say what is mutated, but it returns those tensors last. */
static size_t guess_mutated(call *c, size_t count)
{
    for (size_t i = c->parameters.count; i > 0 && count > 1; i--) {
        parameter *each = &c->parameters.items[i - 1];
        const td_fx_node *passed = td_fx_node_of(c->graph, each->value);
        const td_fx_node *returned = element_of(c->node, count - 1);
        bool fits = td_same(each->type, "Tensor[]")
                        ? returned && element_count(c, returned)
                        : td_same(each->type, "Tensor") && passed &&
                              (!returned || td_str_equal(passed->type.text, returned->type.text));
        each->is_mutated = fits;
        count -= fits;
    }
    return count;
}

static void write_parameters(call *c, td_buf *names)
{
    td_buf_putc(&c->schema, '(');
    TD_EACH (each, c->parameters) {
        const char *comma = each == c->parameters.items ? "" : ", ";
        td_str suffix = td_str_of(each->type);
        td_str type = td_str_take(&suffix, td_is_word);
        td_buf_printf(&c->schema, "%s%.*s", comma, TD_FMT(type));
        if (each->is_mutated)
            td_buf_printf(&c->schema, "(m%td!)", each - c->parameters.items);
        td_buf_printf(&c->schema, "%.*s %.*s", TD_FMT(suffix), TD_FMT(each->name));
        td_buf_printf(names, ", %.*s", TD_FMT(each->name));
    }
    td_buf_putc(&c->schema, ')');
}

static void describe(call *c, td_str wrapper, td_buf *names)
{
    size_t count = element_count(c, c->node);
    const td_py *bases = td_py_argument(c->node->value, SIZE_MAX, "_all_bases");
    bool is_wrapped = td_str_has(wrapper, "auto_functionalized");
    bool has_token = td_str_ends(wrapper, "with_effects");
    bool is_unused = !is_wrapped && c->node->type.kind == TD_FX_UNKNOWN && !c->node->users.count;
    read_arguments(c, is_wrapped ? 1 : has_token ? 2 : 0);
    if (is_wrapped)
        count = bases ? count - TD_MIN(count, bases->items.count) : guess_mutated(c, count);
    TD_EACH (each, c->parameters) /* A call whose result goes unused is there for its writes. */
        each->is_mutated |= is_unused && td_same(each->type, "Tensor");
    bind_symbols(c);
    write_parameters(c, names);

    if (is_wrapped || is_unused)
        write_results(c, 0, count > 1 || element_of(c->node, 0) ? count : 0);
    else if (has_token || count > 1)
        write_results(c, has_token, TD_MAX(count, 1));
    else
        td_buf_printf(&c->schema, " -> %s", write_result(c, c->node, true));
}

static const char *variable_for(td_plan *plan, td_table *taken, td_str op)
{
    TD_AUTO(td_buf) name = {0};
    td_str_eat_end(&op, ".default");
    for (size_t i = 0; i < op.size; i++)
        td_buf_putc(&name, (char)(op.data[i] == '.' ? '_' : op.data[i]));
    int64_t number = td_table_add(&plan->arena, taken, td_buf_str(&name), 1);
    td_buf_puts(&name, "_op");
    if (number > 1)
        td_buf_printf(&name, "_%d", (int)number);
    return td_str_copy(&plan->arena, td_buf_str(&name)).data;
}

static void visit(td_plan *plan, const td_fx_graph *graph, td_fx_node *node, void *known)
{
    td_str wrapper = td_py_callee(node->value), op = wrapper;
    const td_py *wrapped = td_py_argument(node->value, td_str_ends(wrapper, "with_effects"), NULL);
    if (wrapped && td_str_starts_any(wrapper, "torch.ops.higher_order.|torch._higher_order_ops."))
        op = wrapped->text;
    if (!td_fx_is_custom_op(op) || !td_str_all(op, td_is_dotted))
        return;

    TD_AUTO(call) c = {.plan = plan, .graph = graph, .node = node};
    TD_AUTO(td_buf) names = {0};
    describe(&c, wrapper, &names);
    td_str_eat(&op, "torch.ops.");
    const char *arguments =
        td_format(&c.arena, "\n    \"%.*s\",\n    \"%s\",\n    lambda fresh%s: %s,\n", TD_FMT(op),
                  td_buf_cstr(&c.schema), td_buf_cstr(&names), td_buf_cstr(&c.results));
    const char *variable = td_table_get(known, td_str_of(arguments));
    if (!variable) {
        variable = variable_for(plan, known, op);
        td_table_set(&plan->arena, known, td_str_of(arguments), variable);
        td_buf_printf(&plan->setup, "%s = custom_op(%s)\n", variable, arguments);
    }
    node->op_variable = variable;
    td_plan_need(plan, "custom_op|tensor");
    td_plan_note(plan, &plan->repairs,
                 "Unless an import registers %.*s, a stand-in returns zeros of the logged shapes.",
                 TD_FMT(op));
}

void td_plan_custom_ops(td_plan *plan)
{
    td_table known = {0};
    td_plan_visit(plan, plan->graph, visit, &known);
}
