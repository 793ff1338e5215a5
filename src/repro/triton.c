/*
 * The user's Triton kernels. A graph names them, and their constant arguments, only by their
 * numbers in a table of the process. Newer runnables refill that table; otherwise the generated
 * code has each kernel's source and its launch.
 */
#include "pytorch/triton_code.h"
#include "repro/steps.h"

static int number_argument(const td_fx_node *launch, const char *keyword)
{
    const td_py *argument = td_py_argument(launch->value, SIZE_MAX, keyword);
    return argument ? td_str_to_index(argument->text) : -1;
}

/* Kernels are numbered as they are added, so only those after the last one used can go. */
static void copy_from_runnable(const td_case_maker *m, int last_used)
{
    int added = 0;
    for (td_str rest = m->evidence->runnable.triton_kernels, line;
         td_str_next_line(&rest, &line);) {
        if (td_str_starts(line, "ERROR: ") ||
            td_str_starts(line, "User defined triton kernel exception"))
            td_case_note(m, TD_NOTE_OBSTACLE, "PyTorch could not write one Triton kernel.");
        else if (added <= last_used || td_str_has(line, "kernel_side_table.constant_args"))
            TD_PUSH(m->arena, m->c->triton.logged_lines, line);
        added += td_str_has(line, "kernel_side_table.add_kernel(");
    }
    if (added <= last_used)
        td_case_note(m, TD_NOTE_OBSTACLE, "The runnable lacks Triton kernel %d.", last_used);
}

typedef struct {
    td_str name;
    bool is_constexpr;
} parameter;

typedef struct {
    td_str imports, function, source;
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
    const td_case_maker *m;
    TD_VEC(run) runs;
    size_t first_free; /* All runs before it are taken. */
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
    if (!k || !td_str_cut(text, TD_USER_HEURISTIC, &k->imports, &text) ||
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

/* Inductor gives every kernel the same imports, of which `code` needs those that it names. */
static void keep_imports(const td_case_maker *m, td_str imports, td_str code)
{
    td_table names = {0};
    for (td_py_token token; (token = td_py_next_token(&code)).kind != TD_PY_END;)
        if (token.kind == TD_PY_NAME)
            td_table_first(m->arena, &names, td_str_before(token.text, "."));
    for (td_str line, from, list; td_str_next_line(&imports, &line);) {
        if (!td_str_starts(line, "from ") || !td_str_cut(line, " import ", &from, &list))
            continue;
        for (td_str item; td_str_next(&list, ", ", &item);) {
            td_str name = item;
            td_str_cut(item, " as ", NULL, &name);
            const char *statement =
                td_format(m->arena, "%.*s import %.*s", TD_FMT(from), TD_FMT(item));
            if (td_table_find(&names, name))
                td_table_first(m->arena, &m->c->triton.imports, td_str_of(statement));
        }
    }
}

static void read_generated_code(recovery *r)
{
    td_arena *arena = r->m->arena;
    td_table kernels = {0};
    TD_EACH (logged, r->m->evidence->kernels.entries)
        td_table_set(arena, &kernels, logged->key, read_kernel(arena, td_str_of(logged->value)));
    for (td_str rest = r->m->evidence->wrapper, line, variable; td_str_next_line(&rest, &line);) {
        const kernel *k = td_str_cut(td_str_trim(line), ".run(", &variable, NULL)
                              ? td_table_get(&kernels, variable)
                              : NULL;
        if (k)
            TD_PUSH(arena, r->runs, (run){k, td_py_parse(arena, line), false});
    }
}

static bool takes_all(const kernel *k, const td_py *arguments)
{
    size_t matched = 0;
    TD_EACH (each, k->parameters)
        TD_EACH (argument, arguments->items)
            matched += td_str_equal((*argument)->key, each->name);
    return matched == arguments->items.count;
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

/* Whether the run has the launch's grid and each number among its arguments, where those are
 * constants. A run that is given no grid has it inside a function. */
static bool has_same_numbers(const run *candidate, const td_fx_node *launch)
{
    const td_py *grids = member(launch->value, "grid"), *grid = td_py_argument(grids, 0, NULL);
    const td_py *arguments = member(launch->value, "kwargs"), *call = candidate->call;
    if (grid && grids->items.count == 1 && grid->text.size > 2 && td_py_is_literal(grid) &&
        !member(call, "grid") && !member(call, "grid_fn")) {
        size_t end = 0;
        TD_EACH (argument, call->items)
            end += (*argument)->key.size == 0;
        for (size_t i = 1; i <= grid->items.count; i++)
            if (i > end || !td_str_equal(call->items.items[end - i]->text,
                                         grid->items.items[grid->items.count - i]->text))
                return false;
    }
    const td_py *constants =
        member(member(candidate->kernel->decorator, "triton_meta"), "constants");
    TD_EACH (argument, arguments->items) {
        bool is_there = (*argument)->kind != TD_PY_NUMBER;
        TD_EACH (passed, call->items)
            is_there |= td_str_equal((*passed)->text, (*argument)->text);
        for (size_t i = 0; constants && i < constants->items.count; i++)
            is_there |= td_str_equal(constants->items.items[i]->text, (*argument)->text);
        if (!is_there)
            return false;
    }
    return true;
}

/* The first free run that fits, or else a taken one: Inductor may have merged two launches. */
static run *find_run(const recovery *r, const kernel *known, const td_fx_node *launch,
                     bool by_numbers)
{
    const td_py *arguments = member(launch->value, "kwargs");
    for (size_t step = 0; arguments && step < r->runs.count; step++) {
        size_t index = (r->first_free + step) % r->runs.count;
        run *candidate = &r->runs.items[index];
        bool may_repeat = index < r->first_free; /* Every free one has been tried by now. */
        if ((!candidate->is_taken || may_repeat) && takes_all(candidate->kernel, arguments) &&
            (!known || td_str_equal(known->source, candidate->kernel->source)) &&
            (!by_numbers || has_same_numbers(candidate, launch)))
            return candidate;
    }
    return NULL;
}

/* No name ties a run to a launch in the graph, and the scheduler may have changed their order. */
static const run *take_run(recovery *r, const kernel *known, const td_fx_node *launch)
{
    run *found = find_run(r, known, launch, true);
    if (!found)
        found = find_run(r, known, launch, false);
    if (found)
        found->is_taken = true;
    while (r->first_free < r->runs.count && r->runs.items[r->first_free].is_taken)
        r->first_free++;
    return found;
}

/* A literal, or one of Triton's own values, such as triton.language.float16. */
static bool is_constant(const td_py *value)
{
    return value && (td_py_is_literal(value) ||
                     (value->kind == TD_PY_NAME && td_str_starts(value->text, "triton.language.")));
}

/* A constant is passed to run() in the parameters' order, compiled in, or chosen by autotuning. */
static td_assignments constants_of(const td_case_maker *m, const run *chosen,
                                   const td_py *arguments)
{
    td_assignments found = {0};
    const kernel *k = chosen->kernel;
    const td_py *constants = member(member(k->decorator, "triton_meta"), "constants");
    const td_py *tuned = td_py_argument(member(k->decorator, "configs"), 0, NULL);
    if (member(tuned, "kwargs"))
        tuned = member(tuned, "kwargs");
    bool passes_all = passes_constexprs(chosen);
    size_t position = 0;
    for (size_t i = 0; i < k->parameters.count; i++) {
        const char *name = td_str_copy(m->arena, k->parameters.items[i].name).data;
        if (member(tuned, name))
            continue;
        const td_py *value = NULL;
        if (passes_all || !k->parameters.items[i].is_constexpr)
            value = td_py_argument(chosen->call, position++, NULL);
        if (!is_constant(value))
            value = member(constants, name);
        if (!value)
            value = member(constants, td_format(m->arena, "%zu", i));
        if (member(arguments, name))
            continue;
        if (is_constant(value))
            TD_PUSH(m->arena, found, (td_assignment){td_str_of(name), value->text});
        else
            td_case_note(m, TD_NOTE_OBSTACLE, "The argument %s of the kernel %.*s is not logged.",
                         name, TD_FMT(k->function));
    }
    return found;
}

/* The graph has a grid for each config. Dynamo also makes one of a launch's num_warps. */
static void keep_configs(const td_case_maker *m, const kernel *k, td_triton_launch *launch)
{
    static const char *const options[] = {"restore_value", "reset_to_zero"};
    const td_py *configs = member(k->decorator, "configs");
    for (size_t i = 0; configs && i < configs->items.count; i++)
        if (td_py_is_literal(configs->items.items[i]))
            TD_PUSH(m->arena, launch->configs, configs->items.items[i]);
    if (configs && launch->configs.count < configs->items.count)
        td_case_note(m, TD_NOTE_OBSTACLE, "A config of the kernel %.*s cannot be read.",
                     TD_FMT(k->function));
    for (size_t i = 0; i < TD_COUNT(options); i++) {
        const td_py *value = member(member(k->decorator, "triton_meta"), options[i]);
        if (value && td_py_is_literal(value))
            TD_PUSH(m->arena, launch->autotune_options,
                    (td_assignment){td_str_of(options[i]), value->text});
    }
}

/* PyTorch 2.10 writes a kernel into the runnable without the functions and constants that it uses,
 * which follow it in the generated code. */
static void complete_from_generated_code(const recovery *r)
{
    const td_case_maker *m = r->m;
    td_table added = {0};
    td_strs lines = {0};
    TD_EACH (each, r->runs) {
        const kernel *k = each->kernel;
        if (!td_table_first(m->arena, &added, k->source))
            continue;
        keep_imports(m, k->imports, k->source);
        td_str rest = {0}, line;
        td_str_cut(k->source, "\ndef ", NULL, &rest);
        td_py_next_part(&rest, '\n', &line);
        for (bool is_past = false; td_py_next_part(&rest, '\n', &line);) {
            is_past |= line.size && !td_is_space(line.data[0]);
            if (is_past)
                TD_PUSH(m->arena, lines, line);
        }
    }
    TD_EACH (line, m->c->triton.logged_lines)
        TD_PUSH(m->arena, lines, *line);
    m->c->triton.logged_lines = lines;
}

static void recover_launch(recovery *r, const td_fx_node *node)
{
    const td_case_maker *m = r->m;
    int number = number_argument(node, "kernel_idx");
    const td_py *arguments = member(node->value, "kwargs");
    const run *chosen = take_run(r, td_table_get(&r->numbered, TD_KEY(number)), node);
    if (!chosen) {
        td_case_note(
            m, TD_NOTE_OBSTACLE,
            "The source of a Triton kernel is not in the input. PyTorch 2.10 and later put it "
            "into the trace.");
        return;
    }
    td_table_set(m->arena, &r->numbered, TD_KEY(number), chosen->kernel);
    td_triton_launch launch = {
        .kernel_number = number,
        .constants_number = number_argument(node, "constant_args_idx"),
        .function = chosen->kernel->function,
        .source = chosen->kernel->source,
        .constants = constants_of(m, chosen, arguments),
    };
    keep_configs(m, chosen->kernel, &launch);
    keep_imports(m, chosen->kernel->imports, launch.source);
    TD_PUSH(m->arena, m->c->triton.launches, launch);
    td_case_list(m, TD_NOTE_REPAIR,
                 "These Triton kernels come from the generated code, whose launches were paired "
                 "with the graph's by their arguments and their order",
                 launch.function);
}

void td_recover_triton_kernels(const td_case_maker *m)
{
    td_fx_nodes launches = {0};
    int last_used = 0;
    TD_EACH (node, m->c->graph->all) {
        if ((*node)->known->kind != TD_OP_TRITON_KERNEL)
            continue;
        TD_PUSH(m->arena, launches, *node);
        last_used = TD_MAX(last_used, number_argument(*node, "kernel_idx"));
    }
    if (launches.count == 0)
        return;
    m->c->triton.is_used = true;
    if (td_str_is(td_case_device(m->arena, m->c, m->c->device), "cpu"))
        td_case_note(m, TD_NOTE_OBSTACLE, "The graph launches Triton kernels, which need a GPU.");
    recovery r = {.m = m};
    read_generated_code(&r);
    if (m->evidence->runnable.triton_kernels.size) {
        copy_from_runnable(m, last_used);
        complete_from_generated_code(&r);
        return;
    }
    TD_EACH (launch, launches)
        recover_launch(&r, *launch);
}
