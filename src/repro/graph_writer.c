/* Writes the graph as a plain function, with its subgraphs as functions inside it. */
#include "base/text.h"
#include "repro/plan.h"

enum { WIDTH = 100 };

static const char python_names[] =
    "torch|True|False|None|Ellipsis|slice|abs|max|min|pow|round|int|float|bool|complex|len|range|"
    "getattr|setattr|tuple|list|dict|sum|divmod|isinstance|print|type|math|operator|not|and|or|in|"
    "is|if|else";
static const char gpu_only_ops[] =
    "_scaled_dot_product_flash_attention|_scaled_dot_product_flash_attention_backward|"
    "_scaled_dot_product_efficient_attention|_scaled_dot_product_efficient_attention_backward|"
    "_scaled_dot_product_cudnn_attention|_scaled_dot_product_cudnn_attention_backward|"
    "_flash_attention_forward|_flash_attention_backward|_efficient_attention_forward|"
    "_efficient_attention_backward|cudnn_batch_norm|cudnn_batch_norm_backward|_cudnn_rnn";

typedef struct {
    td_plan *plan;
    const td_fx_graph *graph;
    td_buf *out;
    int indent;
} writer;

static bool names_accelerator(td_str text)
{
    return td_str_is_any(td_str_before(text, ":"), "cuda|xpu|mps|mtia");
}

/* FX prints the globals that its code was given under made-up names, and not what they were. */
static void write_global(const writer *w, td_str name)
{
    td_str head = td_str_before(name, "."), rest = name;
    if (td_str_is_any(name, "inf|nan|pi") || td_str_eat(&rest, "math_")) {
        td_buf_printf(w->out, "math.%.*s", TD_FMT(rest));
        return;
    }
    if (td_str_eat(&rest, "_operator_") || td_str_eat(&rest, "_operator.")) {
        td_buf_printf(w->out, "operator.%.*s", TD_FMT(rest));
        return;
    }
    td_buf_add(w->out, name);
    if (td_str_is(head, "self")) {
        td_plan_note(w->plan, &w->plan->obstacles,
                     "The graph uses %.*s, which the log does not describe.", TD_FMT(name));
    } else if (!td_str_is_any(head, python_names) &&
               td_table_first(&w->plan->arena, &w->plan->globals, head)) {
        td_buf_printf(&w->plan->setup, "%.*s = find(\"%.*s\")\n", TD_FMT(head), TD_FMT(head));
        td_plan_need(w->plan, "find");
    }
}

static void write_device_call(const writer *w, td_str name, td_str *rest)
{
    td_str arguments;
    td_str_eat(rest, "(");
    td_py_next_part(rest, ')', &arguments);
    td_str call = {name.data, (size_t)(rest->data - name.data)};
    td_str logged = td_device_name(&w->plan->arena, td_py_parse(&w->plan->arena, call));
    td_buf_puts(w->out, "torch.device(");
    td_py_quote(w->out, td_plan_device(w->plan, logged));
    td_buf_putc(w->out, ')');
}

static void write_name(const writer *w, const td_fx_node *node, td_str name, td_str *rest)
{
    bool is_keyword = td_str_starts(*rest, " = ") || td_str_starts(*rest, "=");
    bool is_member = td_str_ends(td_buf_str(w->out), ".");
    if (td_str_is_any(name, "device|torch.device") && td_str_starts(*rest, "(type=") && !is_member)
        write_device_call(w, name, rest);
    else if (is_keyword || is_member || td_table_find(&w->graph->nodes, td_str_before(name, ".")))
        td_buf_add(w->out, name);
    else if (node->op_variable && td_str_starts(name, "torch.ops.") &&
             !td_str_starts(name, "torch.ops.higher_order."))
        td_buf_puts(w->out, node->op_variable);
    else
        write_global(w, name);
}

/* On one line, whatever comments and line breaks the printer put inside it. */
static void write_code(const writer *w, const td_fx_node *node, td_str code)
{
    bool after_break = false;
    for (td_py_token token; (token = td_py_next_token(&code)).kind != TD_PY_END;) {
        if (token.kind == TD_PY_NEWLINE || token.kind == TD_PY_COMMENT) {
            after_break = true;
            continue;
        }
        bool follows_comma = td_str_ends(td_buf_str(w->out), ",") && token.kind != TD_PY_SIGN;
        td_buf_puts(w->out, (after_break ? follows_comma : token.space.size) ? " " : "");
        after_break = false;
        td_str contents = td_py_unquoted(&(td_py){.kind = token.kind, .text = token.text});
        if (token.kind == TD_PY_NAME)
            write_name(w, node, token.text, &code);
        else if (names_accelerator(contents))
            td_py_quote(w->out, td_plan_device(w->plan, contents));
        else
            td_buf_add(w->out, token.text);
    }
}

static void write_attribute(const writer *w, const td_fx_node *node)
{
    td_str printed =
        w->graph == w->plan->graph ? td_plan_printed_constant(w->plan, node) : (td_str){0};
    if (printed.size) {
        td_buf_puts(w->out, "torch.tensor(");
        write_code(w, node, printed);
        if (node->type.kind == TD_FX_TENSOR) {
            td_buf_printf(w->out, ", dtype=torch.%.*s, device=", TD_FMT(node->type.dtype));
            td_py_quote(w->out, td_plan_device(w->plan, node->type.device));
        }
        td_buf_putc(w->out, ')');
    } else if (node->type.kind == TD_FX_TENSOR) {
        td_buf_puts(w->out, "result(");
        td_write_layout(w->plan, w->out, &node->type, NULL);
        td_buf_putc(w->out, ')');
        td_plan_need(w->plan, "result");
        td_plan_note(w->plan, &w->plan->losses, "The constants inside subgraphs became zeros.");
    } else if (td_fx_subgraph(w->graph, node->text)) {
        td_buf_add(w->out, node->text);
    } else {
        td_buf_puts(w->out, "None");
        td_plan_note(w->plan, &w->plan->obstacles,
                     "The graph uses self.%.*s, which the input does not hold.",
                     TD_FMT(node->text));
    }
}

static void write_annotation(const writer *w, const td_fx_type *type)
{
    if (type->kind == TD_FX_UNKNOWN)
        return;
    td_str text = type->text, device = {0};
    if (type->device.size && td_str_equal(td_str_tail(text, type->device.size), type->device)) {
        text.size -= type->device.size;
        device = td_plan_device(w->plan, type->device);
    }
    td_buf_puts(w->out, ": ");
    td_py_quote(w->out,
                td_str_of(td_format(&w->plan->arena, "%.*s%.*s", TD_FMT(text), TD_FMT(device))));
}

static void check_op(const writer *w, const td_fx_node *node)
{
    td_str op = td_fx_aten_op(node);
    if (td_str_is_any(op, gpu_only_ops) && td_same(w->plan->options->device, "cpu"))
        td_plan_note(w->plan, &w->plan->obstacles, "aten.%.*s has no CPU kernel.", TD_FMT(op));
    if (td_str_is_any(op, "_assert_scalar|_assert_async"))
        td_plan_note(w->plan, &w->plan->losses,
                     "The graph asserts things about its data, which made-up inputs may not meet.");
}

/* x: "Sym(0.1)" = p.item(): Dynamo has fixed the value, and a random one may not do. */
static bool is_known_item(const writer *w, const td_fx_node *node)
{
    return td_str_ends(td_py_callee(node->value), ".item") &&
           td_py_parse(&w->plan->arena, node->type.expression)->kind == TD_PY_NUMBER;
}

static void write_node(const writer *w, const td_fx_node *node)
{
    bool names_itself = node->role == TD_FX_ATTRIBUTE && td_str_equal(node->name, node->text) &&
                        td_fx_subgraph(w->graph, node->text);
    if (node->comment.size) {
        td_buf_printf(w->out, "%*s# ", w->indent, "");
        td_text_escape(w->out,
                       td_str_of(td_text_clip(&w->plan->arena, node->comment, 2 * (size_t)WIDTH)));
        td_buf_putc(w->out, '\n');
    }
    if (node->role == TD_FX_INPUT || names_itself)
        return;
    check_op(w, node);
    td_buf_printf(w->out, "%*s%s", w->indent, "", node->role == TD_FX_RETURN ? "return " : "");
    if (node->name.size) {
        td_buf_add(w->out, node->name);
        write_annotation(w, &node->type);
        td_buf_puts(w->out, " = ");
    }
    if (node->role == TD_FX_ATTRIBUTE)
        write_attribute(w, node);
    else if (is_known_item(w, node))
        td_buf_add(w->out, node->type.expression);
    else
        write_code(w, node, node->text);
    td_buf_putc(w->out, '\n');
}

static void write_signature(const writer *w, td_str name, const td_strs *parameters)
{
    td_buf_printf(w->out, "%*sdef %.*s(", w->indent - 4, "", TD_FMT(name));
    size_t column = (size_t)w->indent + name.size + 1;
    TD_EACH (parameter, *parameters) {
        if (parameter != parameters->items && column + parameter->size + 4 > WIDTH) {
            column = (size_t)w->indent + 4;
            td_buf_printf(w->out, ",\n%*s", (int)column, "");
        } else if (parameter != parameters->items) {
            td_buf_puts(w->out, ", ");
        }
        td_buf_add(w->out, *parameter);
        column += parameter->size + 2;
    }
    td_buf_puts(w->out, "):\n");
}

/* Other higher-order ops take plain functions, but this one interprets its subgraphs. */
static bool must_be_module(const td_fx_graph *graph, td_str subgraph)
{
    const td_fx_node *node = td_table_get(&graph->nodes, subgraph);
    return node && node->users.count &&
           td_str_ends(td_py_callee(node->users.items[0]->value), ".autograd_function_apply");
}

static void write_body(const writer *w)
{
    TD_EACH (each, w->graph->subgraphs) {
        writer inner = {w->plan, *each, w->out, w->indent + 4};
        if (!td_str_all(inner.graph->name, td_is_word))
            continue;
        td_strs parameters = {0};
        TD_EACH (input, inner.graph->inputs)
            TD_PUSH(&w->plan->arena, parameters, (*input)->name);
        if (must_be_module(w->graph, inner.graph->name)) {
            td_buf_printf(w->out, "%*s@as_module\n", w->indent, "");
            td_plan_need(w->plan, "as_module");
        }
        write_signature(&inner, inner.graph->name, &parameters);
        write_body(&inner);
        td_buf_putc(w->out, '\n');
    }
    TD_EACH (node, w->graph->body)
        write_node(w, *node);
}

void td_write_graph(td_plan *plan, td_buf *out)
{
    writer w = {plan, plan->graph, out, 4};
    td_strs parameters = {0};
    TD_EACH (input, plan->inputs)
        if (input->size_of.size == 0)
            TD_PUSH(&plan->arena, parameters, input->node->name);
    write_signature(&w, TD_LITERAL("graph"), &parameters);
    TD_EACH (input, plan->inputs)
        if (input->size_of.size && input->node->users.count)
            td_buf_printf(out, "    %.*s = %.*s\n", TD_FMT(input->node->name),
                          TD_FMT(input->size_of));
    write_body(&w);
}
