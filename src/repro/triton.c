/*
 * The user's Triton kernels. A graph names them, and their constant arguments, only by their
 * numbers in a table of the process. Newer runnables refill that table; otherwise the generated
 * code has each kernel's source and its launch.
 */
#include "repro/plan.h"

static const char side_table[] = "torch._higher_order_ops.triton_kernel_wrap.kernel_side_table";

static void collect(td_plan *plan, const td_fx_graph *graph, td_fx_node *node, void *launches)
{
    (void)graph;
    if (td_str_has(td_py_callee(node->value), "triton_kernel_wrapper_"))
        TD_PUSH(&plan->arena, *(td_fx_nodes *)launches, node);
}

static int number_argument(const td_fx_node *launch, const char *keyword)
{
    const td_py *argument = td_py_argument(launch->value, SIZE_MAX, keyword);
    return argument ? td_str_to_index(argument->text) : -1;
}

/* Kernels are numbered as they are added, so only those after the last one used can go. */
static void copy_from_runnable(td_plan *plan, int last_used)
{
    int added = 0;
    for (td_str rest = plan->runnable.triton_kernels, line; td_str_next_line(&rest, &line);) {
        bool is_complaint = td_str_starts_any(line, "ERROR: |User defined triton kernel exception");
        if (is_complaint)
            td_plan_note(plan, &plan->obstacles, "PyTorch could not write one Triton kernel.");
        else if (added <= last_used || td_str_has(line, "kernel_side_table.constant_args"))
            td_buf_printf(&plan->definitions, "%.*s\n", TD_FMT(line));
        added += td_str_has(line, "kernel_side_table.add_kernel(");
    }
    if (added <= last_used)
        td_plan_note(plan, &plan->obstacles, "The runnable lacks Triton kernel %d.", last_used);
}

typedef struct {
    td_str variable; /* In the generated code. */
    td_str function, source;
    const td_py *decorator;
    td_strs parameters;
    int number; /* In the graph; -1 until a launch fits. */
} kernel;

typedef TD_VEC(kernel) kernels;

static void read_kernel(td_plan *plan, const td_artifact *artifact, td_str text, kernels *found)
{
    td_str decorator, signature, parameter;
    kernel k = {.variable = td_str_before(td_path_name(td_str_of(artifact->path)), "."),
                .number = -1};
    if (!td_str_cut(text, "@triton_heuristics.user_autotune", NULL, &text) ||
        !td_str_cut(text, "\n@triton.jit", &decorator, NULL))
        return;
    k.source = td_str_trim(td_str_skip(text, decorator.size));
    k.decorator = td_py_parse(&plan->arena, decorator);
    if (!td_str_cut(k.source, "\ndef ", NULL, &signature))
        return;
    k.function = td_str_take(&signature, td_is_word);
    td_str_eat(&signature, "(");
    td_py_next_part(&(td_str){signature.data, signature.size}, ')', &signature);
    while (td_py_next_part(&signature, ',', &parameter)) {
        td_py_token name;
        while ((name = td_py_next_token(&parameter)).kind != TD_PY_END && name.kind != TD_PY_NAME)
            continue;
        if (name.kind == TD_PY_NAME)
            TD_PUSH(&plan->arena, k.parameters, name.text);
    }
    TD_PUSH(&plan->arena, *found, k);
}

static bool takes_all(const kernel *k, const td_py *arguments)
{
    size_t matched = 0;
    TD_EACH (parameter, k->parameters)
        TD_EACH (argument, arguments->items)
            matched += td_str_equal((*argument)->key, *parameter);
    return matched == arguments->items.count;
}

static kernel *kernel_for(kernels *found, int number, const td_py *arguments)
{
    TD_EACH (k, *found)
        if (k->number == number)
            return k;
    TD_EACH (k, *found)
        if (k->number < 0 && arguments && takes_all(k, arguments))
            return k;
    return NULL;
}

/* Constants are compiled in, chosen by autotuning, or passed to run() in the parameters' order. */
static void write_constants(td_plan *plan, const kernel *k, const td_py *arguments)
{
    td_arena *arena = &plan->arena;
    const td_py *meta = td_py_argument(k->decorator, SIZE_MAX, "triton_meta");
    const td_py *constants = td_py_argument(meta, SIZE_MAX, "constants");
    const td_py *tuned = td_py_argument(td_py_argument(k->decorator, SIZE_MAX, "configs"), 0, NULL);
    td_str call = {0};
    td_str_cut(plan->output_code, td_format(arena, " %.*s.run", TD_FMT(k->variable)), NULL, &call);
    const td_py *passed = td_py_parse(arena, td_str_before(call, "\n"));

    size_t position = 0;
    for (size_t i = 0; i < k->parameters.count; i++) {
        const char *name = td_str_copy(arena, k->parameters.items[i]).data;
        const td_py *value = td_py_argument(constants, SIZE_MAX, name);
        if (!value)
            value = td_py_argument(constants, SIZE_MAX, td_format(arena, "%zu", i));
        if (!value)
            value = td_py_argument(tuned, SIZE_MAX, name);
        if (!value)
            value = td_py_argument(passed, position++, NULL);
        if (td_py_argument(arguments, SIZE_MAX, name))
            continue;
        if (value && td_py_is_literal(value))
            td_buf_printf(&plan->definitions, "\"%s\": %.*s, ", name, TD_FMT(value->text));
        else
            td_plan_note(plan, &plan->obstacles,
                         "The argument %s of the kernel %.*s is not logged.", name,
                         TD_FMT(k->function));
    }
}

static td_error *recover_from_code(td_plan *plan, const td_fx_nodes *launches)
{
    kernels found = {0};
    TD_EACH (artifact, plan->subject.compile->artifacts) {
        td_str text;
        if ((*artifact)->kind != TD_KIND_KERNEL || (*artifact)->is_backward != plan->is_backward)
            continue;
        TD_TRY(td_plan_load(plan, *artifact, &text));
        read_kernel(plan, *artifact, text, &found);
    }
    td_buf *out = &plan->definitions;
    td_buf_printf(out, "kernels = %s\n", side_table);
    TD_EACH (launch, *launches) {
        int number = number_argument(*launch, "kernel_idx");
        const td_py *arguments = td_py_argument((*launch)->value, SIZE_MAX, "kwargs");
        kernel *k = kernel_for(&found, number, arguments);
        if (!k) {
            td_plan_note(plan, &plan->obstacles,
                         "The source of Triton kernel %d is not in the input. PyTorch 2.10 and "
                         "later put it into the trace.",
                         number);
            continue;
        }
        if (k->number < 0)
            td_buf_printf(out,
                          "\n\n%.*s\n\n\nkernels.id_to_kernel[%d] = %.*s\n"
                          "kernels.kernel_to_id[%.*s] = %d\n",
                          TD_FMT(k->source), number, TD_FMT(k->function), TD_FMT(k->function),
                          number);
        k->number = number;
        td_buf_printf(out, "kernels.constant_args[%d] = {",
                      number_argument(*launch, "constant_args_idx"));
        write_constants(plan, k, arguments);
        td_buf_puts(out, "}\n");
        td_plan_note(plan, &plan->repairs,
                     "The Triton kernel %.*s comes from the generated code, without autotuning.",
                     TD_FMT(k->function));
    }
    return NULL;
}

td_error *td_plan_triton(td_plan *plan)
{
    td_fx_nodes launches = {0};
    td_plan_visit(plan, plan->graph, collect, &launches);
    if (launches.count == 0)
        return NULL;
    if (td_str_is(td_plan_device(plan, plan->default_device), "cpu"))
        td_plan_note(plan, &plan->obstacles,
                     "The graph launches Triton kernels, which need a GPU.");
    td_buf_puts(&plan->definitions, "import torch._higher_order_ops.triton_kernel_wrap\n"
                                    "import triton\nimport triton.language as tl\n\n");
    if (plan->runnable.triton_kernels.size == 0)
        return recover_from_code(plan, &launches);
    int last_used = 0;
    TD_EACH (launch, launches)
        last_used = TD_MAX(last_used, number_argument(*launch, "kernel_idx"));
    copy_from_runnable(plan, last_used);
    return NULL;
}
