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
    td_str name;
    bool is_constexpr;
} parameter;

typedef struct {
    td_str function, source;
    const td_py *decorator;
    TD_VEC(parameter) parameters;
} kernel;

/* A line of the generated code that launches a kernel. */
typedef struct {
    const kernel *kernel;
    const td_py *call;
    bool is_taken;
} run;

typedef struct {
    td_plan *plan;
    td_table kernels; /* By their variables in the generated code. */
    TD_VEC(run) runs;
    size_t first_free; /* All runs before it are taken. */
    td_table defined;  /* A function's name to the kernel last written under it. */
    td_table numbered; /* A number in the graph to its kernel. */
} recovery;

static void read_parameters(td_arena *arena, kernel *k, td_str signature)
{
    td_str_eat(&signature, "(");
    td_py_next_part(&(td_str){signature.data, signature.size}, ')', &signature);
    for (td_str text; td_py_next_part(&signature, ',', &text);) {
        parameter found = {0};
        for (td_py_token token; (token = td_py_next_token(&text)).kind != TD_PY_END;) {
            if (token.kind == TD_PY_NAME && found.name.size == 0)
                found.name = token.text;
            else if (token.kind != TD_PY_COMMENT)
                found.is_constexpr |= td_str_has(token.text, "constexpr");
        }
        if (found.name.size)
            TD_PUSH(arena, k->parameters, found);
    }
}

static kernel *read_kernel(td_arena *arena, td_str text)
{
    td_str decorator, signature;
    kernel *k = TD_NEW(arena, kernel);
    if (!k || !td_str_cut(text, "@triton_heuristics.user_autotune", NULL, &text) ||
        !td_str_cut(text, "\n@triton.jit", &decorator, NULL))
        return NULL;
    k->source = td_str_trim(td_str_skip(text, decorator.size));
    k->decorator = td_py_parse(arena, decorator);
    if (!td_str_cut(k->source, "\ndef ", NULL, &signature))
        return NULL;
    k->function = td_str_take(&signature, td_is_word);
    read_parameters(arena, k, signature);
    return k;
}

static td_error *read_generated_code(recovery *r)
{
    td_plan *plan = r->plan;
    TD_EACH (artifact, plan->subject.compile->artifacts) {
        td_str text, variable = td_str_before(td_path_name(td_str_of((*artifact)->path)), ".");
        if ((*artifact)->kind != TD_KIND_KERNEL || (*artifact)->is_backward != plan->is_backward)
            continue;
        TD_TRY(td_plan_load(plan, *artifact, &text));
        td_table_set(&plan->arena, &r->kernels, variable, read_kernel(&plan->arena, text));
    }
    for (td_str rest = plan->output_code, line, variable; td_str_next_line(&rest, &line);) {
        const kernel *k = td_str_cut(td_str_trim(line), ".run(", &variable, NULL)
                              ? td_table_get(&r->kernels, variable)
                              : NULL;
        if (k)
            TD_PUSH(&plan->arena, r->runs, (run){k, td_py_parse(&plan->arena, line), false});
    }
    return NULL;
}

static bool takes_all(const kernel *k, const td_py *arguments)
{
    size_t matched = 0;
    TD_EACH (each, k->parameters)
        TD_EACH (argument, arguments->items)
            matched += td_str_equal((*argument)->key, each->name);
    return matched == arguments->items.count;
}

/* Nothing ties a run to a launch in the graph but their order and the names of their arguments. */
static const run *take_run(recovery *r, const kernel *known, const td_py *arguments)
{
    for (size_t step = 0; arguments && step < r->runs.count; step++) {
        size_t index = (r->first_free + step) % r->runs.count;
        run *candidate = &r->runs.items[index];
        bool may_repeat = index < r->first_free; /* Every free one has been tried by now. */
        if ((candidate->is_taken && !may_repeat) || !takes_all(candidate->kernel, arguments) ||
            (known && !td_str_equal(known->source, candidate->kernel->source)))
            continue;
        candidate->is_taken = true;
        while (r->first_free < r->runs.count && r->runs.items[r->first_free].is_taken)
            r->first_free++;
        return candidate;
    }
    return NULL;
}

static const td_py *member(const td_py *dictionary, const char *key)
{
    return td_py_argument(dictionary, SIZE_MAX, key);
}

/* Whether run() is also given the constexpr arguments depends on the version of Triton. */
static bool passes_constexprs(const run *chosen)
{
    const td_py *decorator = chosen->kernel->decorator;
    const td_py *grid = member(member(decorator, "inductor_meta"), "extra_launcher_args");
    size_t passed = 0, needed = grid ? grid->items.count : 0;
    TD_EACH (argument, chosen->call->items)
        passed += (*argument)->key.size == 0;
    TD_EACH (each, chosen->kernel->parameters)
        needed += !each->is_constexpr;
    return passed > needed;
}

/* A constant is passed to run() in the parameters' order, compiled in, or chosen by autotuning. */
static void write_constants(td_plan *plan, const run *chosen, const td_py *arguments)
{
    const kernel *k = chosen->kernel;
    const td_py *constants = member(member(k->decorator, "triton_meta"), "constants");
    const td_py *tuned = td_py_argument(member(k->decorator, "configs"), 0, NULL);
    if (member(tuned, "kwargs"))
        tuned = member(tuned, "kwargs");
    bool passes_all = passes_constexprs(chosen);
    size_t position = 0;
    for (size_t i = 0; i < k->parameters.count; i++) {
        const char *name = td_str_copy(&plan->arena, k->parameters.items[i].name).data;
        const td_py *value = member(tuned, name);
        if (!value && (passes_all || !k->parameters.items[i].is_constexpr))
            value = td_py_argument(chosen->call, position++, NULL);
        if (!value)
            value = member(constants, name);
        if (!value)
            value = member(constants, td_format(&plan->arena, "%zu", i));
        if (member(arguments, name))
            continue;
        if (value && td_py_is_literal(value))
            td_buf_printf(&plan->definitions, "\"%s\": %.*s, ", name, TD_FMT(value->text));
        else
            td_plan_note(plan, &plan->obstacles,
                         "The argument %s of the kernel %.*s is not logged.", name,
                         TD_FMT(k->function));
    }
}

static void register_launch(recovery *r, const td_fx_node *launch)
{
    td_plan *plan = r->plan;
    td_buf *out = &plan->definitions;
    int number = number_argument(launch, "kernel_idx");
    td_str key = td_str_of(td_format(&plan->arena, "%d", number));
    const kernel *known = td_table_get(&r->numbered, key);
    const td_py *arguments = member(launch->value, "kwargs");
    const run *chosen = take_run(r, known, arguments);
    if (!chosen) {
        td_plan_note(plan, &plan->obstacles,
                     "The source of a Triton kernel is not in the input. PyTorch 2.10 and later "
                     "put it into the trace.");
        return;
    }
    const kernel *k = chosen->kernel, *namesake = td_table_get(&r->defined, k->function);
    if (!known && !(namesake && td_str_equal(namesake->source, k->source))) {
        td_buf_printf(out, "\n\n%.*s\n\n\n", TD_FMT(k->source));
        td_table_set(&plan->arena, &r->defined, k->function, k);
    }
    if (!known)
        td_buf_printf(out, "kernels.id_to_kernel[%d] = %.*s\n", number, TD_FMT(k->function));
    td_table_set(&plan->arena, &r->numbered, key, k);
    td_buf_printf(out, "kernels.constant_args[%d] = {",
                  number_argument(launch, "constant_args_idx"));
    write_constants(plan, chosen, arguments);
    td_buf_puts(out, "}\n");
    td_plan_note(plan, &plan->repairs,
                 "The Triton kernel %.*s comes from the generated code, without autotuning.",
                 TD_FMT(k->function));
}

static td_error *recover_from_code(td_plan *plan, const td_fx_nodes *launches)
{
    recovery r = {.plan = plan};
    TD_TRY(read_generated_code(&r));
    td_buf_printf(&plan->definitions, "kernels = %s\n", side_table);
    TD_EACH (launch, *launches)
        register_launch(&r, *launch);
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
