/* The values that symbolic sizes had in the real run, and sizes as Python. */
#include "base/json_skim.h"
#include "repro/plan.h"

static void collect(td_plan *plan, td_str expression)
{
    for (td_py_token token; (token = td_py_next_token(&expression)).kind != TD_PY_END;)
        if (td_fx_is_symbol(token.text))
            td_table_first(&plan->arena, &plan->sizes, token.text);
}

static void collect_symbols(td_plan *plan)
{
    TD_EACH (input, plan->inputs) {
        const td_fx_type *type = &input->node->type;
        collect(plan, type->expression);
        TD_EACH (size, type->sizes)
            collect(plan, *size);
        TD_EACH (stride, type->strides)
            collect(plan, *stride);
        collect(plan, input->offset);
    }
}

/* Later calls win, so the least reliable source goes first. */
static void learn(td_plan *plan, td_str symbol, td_str value)
{
    td_entry *entry = td_table_find(&plan->sizes, symbol);
    if (entry && td_py_parse(&plan->arena, value)->kind == TD_PY_NUMBER)
        entry->value = (void *)td_str_copy(&plan->arena, value).data;
}

static void learn_list(td_plan *plan, const td_strs *symbols, const td_py *values)
{
    if (values && values->items.count == symbols->count)
        for (size_t i = 0; i < symbols->count; i++)
            learn(plan, symbols->items[i], values->items.items[i]->text);
}

/* Dynamo's graph has the same symbols as those made from it, and names its tensors' sources. */
static td_error *learn_from_descriptions(td_plan *plan)
{
    td_fx_graph *graph = NULL;
    TD_TRY(td_plan_try_graph(plan, td_subject_last(&plan->subject, "dynamo_output_graph"), &graph));
    if (!graph)
        return NULL;
    TD_EACH (input, graph->inputs) {
        td_str json = td_plan_description(plan, *input);
        const td_fx_type *type = &(*input)->type;
        learn_list(plan, &type->sizes, td_py_parse(&plan->arena, td_skim_member(json, "size")));
        learn_list(plan, &type->strides, td_py_parse(&plan->arena, td_skim_member(json, "stride")));
    }
    return NULL;
}

/* Generated code ends with a benchmark that builds the inputs at their real sizes. */
static void learn_from_output_code(td_plan *plan)
{
    td_str rest;
    if (!td_str_rcut(plan->output_code, "import rand_strided", NULL, &rest))
        return;
    for (td_str line, name, value; td_str_next_line(&rest, &line);) {
        const td_fx_node *input = td_str_cut(td_str_trim(line), " = ", &name, &value)
                                      ? td_table_get(&plan->graph->nodes, name)
                                      : NULL;
        if (!input)
            continue;
        const td_py *call = td_py_parse(&plan->arena, value);
        learn(plan, input->type.expression, value);
        learn_list(plan, &input->type.sizes, td_py_argument(call, 0, NULL));
        learn_list(plan, &input->type.strides, td_py_argument(call, 1, NULL));
    }
}

static void learn_from_runnable(td_plan *plan)
{
    TD_EACH (input, plan->inputs) {
        const td_runnable_input *known = td_table_get(&plan->runnable.inputs, input->node->name);
        if (known)
            learn(plan, input->node->type.expression, known->value);
    }
    TD_EACH (symbol, plan->runnable.symbols) {
        learn(plan, symbol->name, symbol->value);
        if (!td_fx_is_symbol(symbol->name))
            td_plan_note(plan, &plan->repairs, "Dropped, because it is not Python: %.*s = %.*s",
                         TD_FMT(symbol->name), TD_FMT(symbol->value));
    }
}

static void learn_from_records(td_plan *plan)
{
    for (td_str rest = plan->records, line; td_str_next_line(&rest, &line);) {
        if (!td_str_starts(line, "{\"create_symbol\""))
            continue;
        td_str fields = td_skim_member(line, "create_symbol");
        learn(plan, td_skim_unquoted(td_skim_member(fields, "symbol")),
              td_skim_unquoted(td_skim_member(fields, "val")));
    }
}

/* Distinct, so that none is taken for another, and multiples of 8, which most reshapes accept. */
static void guess_the_rest(td_plan *plan)
{
    TD_AUTO(td_buf) guessed = {0};
    int value = 8;
    TD_EACH (size, plan->sizes.entries) {
        if (td_str_starts(size->key, "u") && plan->route != TD_VIA_INDUCTOR)
            td_plan_note(plan, &plan->losses,
                         "%s depended on data; here it is an ordinary dynamic size.",
                         size->key.data);
        if (size->value)
            continue;
        size->value =
            (void *)(td_str_starts(size->key, "z") ? "0.5"
                                                   : td_format(&plan->arena, "%d", value += 8));
        td_buf_printf(&guessed, "%s%s", guessed.size ? ", " : "", size->key.data);
    }
    if (guessed.size)
        td_plan_note(plan, &plan->losses, "The input gives no value for %s. SIZES has a guess.",
                     td_buf_cstr(&guessed));
}

td_error *td_plan_sizes(td_plan *plan)
{
    collect_symbols(plan);
    if (plan->sizes.entries.count == 0)
        return NULL;
    TD_TRY(learn_from_descriptions(plan));
    learn_from_output_code(plan);
    learn_from_records(plan);
    learn_from_runnable(plan);
    guess_the_rest(plan);
    return NULL;
}

static const char *python_for(td_plan *plan, td_str function)
{
    static const struct {
        const char *sympy, *python, *helper;
    } functions[] = {
        {"Max", "largest", "largest"},
        {"Min", "smallest", "smallest"},
        {"CeilToInt|ceiling", "math.ceil"},
        {"FloorToInt|floor", "math.floor"},
        {"TruncToInt", "math.trunc"},
        {"RoundToInt", "round"},
        {"ToFloat", "torch.sym_float"},
        {"Abs", "abs"},
        {"Mod|PythonMod", "operator.mod"},
        {"FloorDiv|CleanDiv", "operator.floordiv"},
        {"IntTrueDiv|FloatTrueDiv", "operator.truediv"},
        {"PowByNatural|FloatPow", "operator.pow"},
        {"Eq", "operator.eq"},
        {"Ne", "operator.ne"},
        {"Identity", ""},
        {"True", "True"},
        {"False", "False"},
        {"None", "None"},
    };
    for (size_t i = 0; i < TD_COUNT(functions); i++) {
        if (td_str_is_any(function, functions[i].sympy)) {
            td_plan_need(plan, functions[i].helper);
            return functions[i].python;
        }
    }
    td_plan_note(plan, &plan->obstacles, "A size uses %.*s, which torchdig cannot translate.",
                 TD_FMT(function));
    return td_str_copy(&plan->arena, function).data;
}

void td_write_size(td_plan *plan, td_buf *out, td_str expression, const td_table *names)
{
    for (td_py_token token; (token = td_py_next_token(&expression)).kind > TD_PY_COMMENT;) {
        const char *replacement = names ? td_table_get(names, token.text) : NULL;
        if (!replacement && token.kind == TD_PY_NAME && !td_fx_is_symbol(token.text))
            replacement = python_for(plan, token.text);
        td_buf_puts(out, token.space.size ? " " : "");
        td_buf_add(out, replacement ? td_str_of(replacement) : token.text);
    }
}

static void write_tuple(td_plan *plan, td_buf *out, const td_strs *sizes, const td_table *names)
{
    td_buf_putc(out, '(');
    TD_EACH (size, *sizes) {
        td_buf_puts(out, size == sizes->items ? "" : ", ");
        td_write_size(plan, out, *size, names);
    }
    td_buf_puts(out, sizes->count == 1 ? ",)" : ")");
}

void td_write_layout(td_plan *plan, td_buf *out, const td_fx_type *type, const td_table *names)
{
    write_tuple(plan, out, &type->sizes, names);
    td_buf_puts(out, ", ");
    if (type->has_strides)
        write_tuple(plan, out, &type->strides, names);
    else
        td_buf_puts(out, "None");
    td_buf_printf(out, ", torch.%.*s, ", TD_FMT(type->dtype));
    td_py_quote(out, td_plan_device(plan, type->device));
}
