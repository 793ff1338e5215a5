/*
 * Follows the arguments of a kernel's call back through the wrapper, to the lines that give a
 * tensor its layout or an integer its value:
 *
 *     s0 = arg0_1
 *     buf2 = extern_kernels.convolution(...)
 *     assert_size_stride(buf2, (s0, 64), (64, 1))
 *     buf3 = buf2; del buf2  # reuse
 *     triton_poi_fused_relu_0_xnumel = 64*s0
 *     triton_poi_fused_relu_0.run(buf3, triton_poi_fused_relu_0_xnumel, stream=stream0)
 *     ...
 *     arg0_1 = 8                  (in the wrapper's own benchmark)
 */
#include "base/text.h"
#include "base/words.h"
#include "pytorch/triton_code.h"
#include "pytorch/wrapper_code.h"
#include "repro/kernel/case.h"

enum { DEEPEST = 200 };

typedef struct {
    const td_kernel_maker *m;
    td_table values;  /* A variable to the td_py that it holds at the call. */
    td_table layouts; /* A tensor to the td_py call that asserts its layout. */
    td_table written; /* The integers that the case has. */
    int depth;
    const char *unknown; /* The first thing that could not be followed. */
} tracer;

static bool give_up(tracer *t, const char *what, td_str text)
{
    if (!t->unknown)
        t->unknown = td_format(t->m->arena, "%s%s", what, td_text_clip(t->m->arena, text, 60));
    return false;
}

static void read_wrapper(tracer *t)
{
    td_arena *arena = t->m->arena;
    td_str rest = t->m->evidence->wrapper, line, name, value;
    bool is_in_string = false;
    for (uint64_t number = 1; td_str_next_line(&rest, &line); number++) {
        is_in_string ^= td_str_count(line, "'''") % 2;
        line = td_str_trim(td_str_before(td_str_before(line, "  # "), "; del "));
        if (is_in_string)
            continue;
        if (td_str_starts(line, "assert_size_stride(") ||
            td_str_starts(line, "assert_tensor_metadata(")) {
            const td_py *call = td_py_parse(arena, line);
            if (call->items.count >= 3)
                td_table_set(arena, &t->layouts, call->items.items[0]->text, call);
        } else if (td_str_cut(line, " = ", &name, &value) && td_str_all(name, td_is_word) &&
                   !td_str_is(value, "None") && !td_str_starts(value, "copy_") &&
                   (number < t->m->evidence->call->line || !td_table_find(&t->values, name))) {
            td_table_set(arena, &t->values, name, td_py_parse(arena, value));
        }
    }
}

static bool define_names_in(tracer *t, td_str expression);

/* "arg1_1.size()" is known from the tensor that the benchmark makes. */
static td_str value_of(const tracer *t, td_str name)
{
    const td_py *value = td_table_get(&t->values, name);
    td_str tensor = value ? value->text : TD_LITERAL("");
    bool is_stride = td_str_eat_end(&tensor, ".stride()");
    if (is_stride || td_str_eat_end(&tensor, ".size()")) {
        const td_py *made = td_table_get(&t->values, tensor);
        value = made && td_str_is(td_py_callee(made), "rand_strided")
                    ? td_py_argument(made, is_stride, NULL)
                    : NULL;
    }
    return value ? value->text : TD_LITERAL("");
}

static bool define(tracer *t, td_str name, td_str value)
{
    if (td_table_find(&t->written, name))
        return true;
    if (value.size == 0 || t->depth == DEEPEST)
        return give_up(t, "the value of ", name);
    t->depth++;
    bool is_known = define_names_in(t, value);
    t->depth--;
    if (is_known && td_table_first(t->m->arena, &t->written, name))
        TD_PUSH(t->m->arena, t->m->k->variables, (td_assignment){name, value});
    return is_known;
}

static bool define_names_in(tracer *t, td_str expression)
{
    td_str rest = expression;
    for (td_py_token token; (token = td_py_next_token(&rest)).kind != TD_PY_END;) {
        if (token.kind == TD_PY_NUMBER || token.kind == TD_PY_SIGN ||
            td_is_one_of(token.text, TD_WORDS("min", "max", "abs", "True", "False", "None",
                                              "math.floor", "math.ceil", "math.trunc")))
            continue;
        if (token.kind != TD_PY_NAME || td_str_has(token.text, "."))
            return give_up(t, "the value of ", expression);
        if (!define(t, token.text, value_of(t, token.text)))
            return false;
    }
    return true;
}

static bool find_layout(tracer *t, const td_py *tensor, td_kernel_parameter *out)
{
    for (int i = 0; tensor && tensor->kind == TD_PY_NAME && i < DEEPEST; i++) {
        const td_py *asserted = td_table_get(&t->layouts, tensor->text);
        tensor = asserted ? asserted : td_table_get(&t->values, tensor->text);
    }
    int at = tensor ? td_layout_position(td_py_callee(tensor)) : -1;
    if (at < 0 || tensor->items.count < (size_t)at + 2)
        return give_up(t, "the size of ", out->argument);
    const td_py *const *items = tensor->items.items + at;
    out->sizes = items[0]->text;
    out->strides = items[1]->text;
    if (td_str_is(td_py_callee(tensor), "reinterpret_tensor") && tensor->items.count > 3 &&
        !td_str_is(items[2]->text, "0"))
        out->offset = items[2]->text;
    return define_names_in(t, out->sizes) && define_names_in(t, out->strides) &&
           define_names_in(t, out->offset);
}

static bool bind(tracer *t, td_kernel_parameter *parameter, const td_py *argument)
{
    parameter->argument = argument->text;
    if (td_str_is(parameter->type, "constexpr"))
        return true;
    if (!td_str_has(parameter->type, "*"))
        return define_names_in(t, argument->text);
    parameter->dtype = td_dtype_pointed_to(parameter->type);
    return parameter->dtype ? find_layout(t, argument, parameter)
                            : give_up(t, "a dtype for ", parameter->type);
}

/* Releases differ in whether the wrapper passes a user's constexprs, and a None. */
enum { PASSES_CONSTEXPRS = 1, OMITS_NONES = 2, CONVENTIONS = 4 };

static bool is_passed(const td_kernel_case *k, const td_kernel_parameter *parameter, int convention)
{
    if (k->configs.count && td_config_setting(k->configs.items, parameter->name))
        return false;
    if (td_str_is(parameter->constant, "None") && convention & OMITS_NONES)
        return false;
    return !parameter->is_constexpr || convention & PASSES_CONSTEXPRS;
}

static bool bind_arguments(tracer *t, const td_py *call)
{
    td_kernel_case *k = t->m->k;
    const td_py *extras = td_py_member(t->m->inductor_meta, "extra_launcher_args");
    size_t given = 0;
    TD_EACH (argument, call->items)
        given += (*argument)->key.size == 0;
    for (int convention = 0; convention < CONVENTIONS; convention++) {
        size_t count = extras ? extras->items.count : 0;
        TD_EACH (parameter, k->parameters)
            count += is_passed(k, parameter, convention);
        if (count != given || count == 0)
            continue;
        const td_py *const *next = call->items.items;
        TD_EACH (parameter, k->parameters)
            if (is_passed(k, parameter, convention) && !bind(t, parameter, *next++))
                return false;
        for (size_t i = 0; extras && i < extras->items.count; i++)
            td_table_set(t->m->arena, &t->values, td_py_unquoted(extras->items.items[i]), *next++);
        return true;
    }
    return give_up(t, "the arguments in ", call->text);
}

/* The script's text for a parameter's value, or NULL if the kernel has no such parameter. */
static const char *grid_term(const tracer *t, const char *name)
{
    const td_kernel_case *k = t->m->k;
    const td_kernel_parameter *parameter =
        name ? td_kernel_parameter_named(k, td_str_of(name)) : NULL;
    if (!parameter && name && (*name == 'z' || *name == 'Z')) /* z0_numel and Z0_BLOCK from 2.16 */
        parameter = td_kernel_parameter_named(
            k, td_str_of(td_format(t->m->arena, "%c0_%s", *name, name + 1)));
    return parameter ? td_format(t->m->arena, "at[\"%.*s\"]", TD_FMT(parameter->name)) : NULL;
}

static td_str tiled_grid(const tracer *t, const td_grid_type *type)
{
    TD_AUTO(td_buf) grid = {0};
    size_t axes = 0;
    for (const char *count; axes < 3 && (count = grid_term(t, type->axes[axes].count)); axes++) {
        const char *block = grid_term(t, type->axes[axes].block);
        td_buf_puts(&grid, axes ? ", " : "");
        td_buf_puts(&grid,
                    block ? td_format(t->m->arena, "triton.cdiv(%s, %s)", count, block) : count);
    }
    /* Past 65,535 programs along y, a kernel of two axes counts on along z. */
    bool overflows = axes == 2 && td_str_has(t->m->k->code, "tl.program_id(2)");
    return axes ? td_str_of(td_format(t->m->arena, "%s(%s%s)", overflows ? "spread_over_z" : "",
                                      td_buf_cstr(&grid), axes == 1 ? "," : ""))
                : TD_LITERAL("");
}

/* Each item is an expression, or a string that holds one. */
static td_str listed_grid(tracer *t, const td_py *list)
{
    TD_AUTO(td_buf) grid = {0};
    for (size_t i = 0; list && list->kind == TD_PY_LIST && i < list->items.count; i++) {
        const td_py *item = list->items.items[i];
        td_str size = item->kind == TD_PY_STRING ? td_py_unquoted(item) : item->text;
        if (!define_names_in(t, size))
            return TD_LITERAL("");
        td_buf_printf(&grid, "%s%.*s", i ? ", " : "(", TD_FMT(size));
    }
    if (grid.size)
        td_buf_puts(&grid, list->items.count == 1 ? ",)" : ")");
    return td_str_copy(t->m->arena, td_buf_str(&grid));
}

static bool agrees(const td_py *listed, const td_assignments *config)
{
    for (size_t i = 0; listed && i < listed->items.count; i++) {
        const td_py *item = listed->items.items[i];
        const td_assignment *setting = td_config_setting(config, item->key);
        if (setting && !td_str_equal(setting->value, item->text))
            return false;
    }
    return listed != NULL;
}

static td_str grid_for(tracer *t, const td_py *call, const td_assignments *config)
{
    const td_py *meta = t->m->inductor_meta, *passed = td_py_member(call, "grid");
    const td_py *named = td_py_member(meta, "grid_type");
    const td_py *precomputed = td_py_member(meta, "precomputed_grids");
    for (size_t i = 0; precomputed && i < precomputed->items.count; i++)
        if (agrees(td_py_member(precomputed->items.items[i], "config"), config))
            return listed_grid(t, td_py_member(precomputed->items.items[i], "python"));
    const td_grid_type *type = named    ? td_grid_type_named(td_py_unquoted(named))
                               : passed ? td_grid_type_named(td_py_callee(passed))
                                        : NULL;
    return type ? tiled_grid(t, type)
                : listed_grid(t, passed ? passed : td_py_member(meta, "fixed_grid"));
}

static bool follow(tracer *t)
{
    const td_kernel_evidence *e = t->m->evidence;
    const td_py *call = e->call ? td_py_parse(t->m->arena, td_str_trim(e->call->text)) : NULL;
    if (!call || call->kind != TD_PY_CALL)
        return give_up(t, "a Python wrapper that calls the kernel", TD_LITERAL(""));
    read_wrapper(t);
    if (!bind_arguments(t, call))
        return false;
    TD_EACH (config, t->m->k->configs) {
        td_str grid = grid_for(t, call, config);
        if (grid.size == 0)
            return give_up(t, "the grid", grid);
        TD_PUSH(t->m->arena, t->m->k->grids, grid);
    }
    return true;
}

void td_recover_launch(const td_kernel_maker *m)
{
    tracer t = {m};
    m->k->has_launch = follow(&t);
    if (td_gpu_is_stood_in(&m->k->common.gpu) && !m->k->has_launch)
        return;
    if (!m->k->has_launch) {
        td_case_note(&m->notes, TD_NOTE_CAUTION,
                     "The input does not give %s, so the kernel is compiled and not run.",
                     t.unknown);
        return;
    }
    td_case_note(&m->notes, TD_NOTE_LOSS,
                 "The tensors' values, and which of them share memory. Floats are random, and "
                 "integers are zero.");
    if (m->evidence->calls > 1)
        td_case_note(&m->notes, TD_NOTE_LOSS,
                     "The wrapper calls the kernel %zu times, and this is its first launch.",
                     m->evidence->calls);
}
