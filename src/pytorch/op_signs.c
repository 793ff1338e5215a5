#include "pytorch/op_signs.h"

#include "base/words.h"
#include "pytorch/ops.h"
#include "pytorch/source_files.h"

enum { MOST_OPS = 8 };

#define ACCUMULATING_OPS                                                                           \
    "aten.index_put", "aten.index_put_", "aten._unsafe_index_put", "aten.scatter_add",             \
        "aten.scatter_reduce", "aten.scatter_reduce_"

static const struct {
    const char *words;
    td_op_kind kind;
    const char *ops[MOST_OPS];
    const char *type; /* The start of the type of its result. */
} signs[] = {
    /* These pooling ops index with offsets that they compute. */
    {"index out of bounds",
     TD_OP_INDEXES,
     {"aten.fractional_max_pool2d", "aten.fractional_max_pool3d", "aten.max_unpool2d",
      "aten.max_unpool3d"}},
    /* Only a division of integers can fail. */
    {"ZeroDivisionError", TD_OP_DIVIDES, .type = "i"},
    {"ZeroDivisionError", TD_OP_DIVIDES, .type = "u"},
    {"SIGFPE", TD_OP_DIVIDES, .type = "i"},
    {"SIGFPE", TD_OP_DIVIDES, .type = "u"},
    {"atomic_add", .ops = {ACCUMULATING_OPS}},
    /* What C++ code generation asserts of an atomic store. */
    {"CppCSEVariable) and index.is_vec", .ops = {ACCUMULATING_OPS}},
    {"argmax_combine", .ops = {"aten.argmax", "aten.max"}},
    {"argmax_vec_impl", .ops = {"aten.argmax", "aten.max"}},
    {"argmin_combine", .ops = {"aten.argmin", "aten.min"}},
    {"argmin_vec_impl", .ops = {"aten.argmin", "aten.min"}},
    {"welford_", .ops = {"aten.var_mean", "aten.var"}},
    {"associative_scan", .ops = {"aten.cumsum", "aten.cumprod", "aten.cummax", "aten.cummin"}},
    {"sort_with_index", .ops = {"aten.sort"}},
    {"type fp8", .type = "f8"},
};

/* A lowering returns inner functions, which run when the lowering itself has left the stack. Code
 * generation has names of its own for some ops. */
static const struct {
    const char *function, *ops[MOST_OPS];
} helpers[] = {
    {"increments_to_index",
     {"fractional_max_pool2d", "fractional_max_pool3d", "_low_memory_max_pool_offsets_to_indices",
      "_low_memory_max_pool2d_offsets_to_indices"}},
    {"offsets_to_indices",
     {"fractional_max_pool2d", "fractional_max_pool3d", "_low_memory_max_pool_offsets_to_indices",
      "_low_memory_max_pool2d_offsets_to_indices"}},
    {"fn_sum", {"avg_pool2d", "avg_pool3d", "_adaptive_avg_pool2d", "upsample_nearest2d_backward"}},
    {"fn_count", {"avg_pool2d", "avg_pool3d"}},
    {"fn_max", {"adaptive_max_pool2d"}},
    {"inner_fn_max_idx", {"adaptive_max_pool2d"}},
    {"inner_fn_max_val", {"adaptive_max_pool2d"}},
    {"compute_pool_size_without_padding", {"avg_pool2d_backward", "avg_pool3d_backward"}},
    {"load_from_output",
     {"reflection_pad1d_backward", "reflection_pad2d_backward", "reflection_pad3d_backward"}},
    {"offset_fn", {"constant_pad_nd"}},
    {"output_indexer", {"scatter", "scatter_add", "scatter_reduce", "scatter_reduce_"}},
    {"get_flattened_index", {"searchsorted"}},
    {"log_add_exp_helper", {"logcumsumexp"}},
    {"scan", {"cumsum", "cumprod", "cummax", "cummin", "logcumsumexp", "associative_scan"}},
    {"bucketize", {"searchsorted"}},
    {"floordiv", {"div", "floor_divide"}},
    {"truncdiv", {"div"}},
    {"truediv", {"div"}},
};

bool td_error_points_to_op(td_str text, td_str target, td_str type)
{
    for (size_t i = 0; i < TD_COUNT(signs); i++) {
        bool is_any_op = !signs[i].kind && !signs[i].ops[0];
        bool is_op = is_any_op || (signs[i].kind && td_op_of(target)->kind == signs[i].kind) ||
                     td_is_one_of(td_op_name(target), signs[i].ops);
        if (is_op && (!signs[i].type || td_str_starts(type, signs[i].type)) &&
            td_str_has(text, signs[i].words))
            return true;
    }
    return false;
}

td_str td_asserted_size(td_str text)
{
    if (!td_str_cut(text, "index out of bounds: ", NULL, &text) ||
        !td_str_rcut(td_str_before(text, "`"), " < ", NULL, &text))
        return TD_LITERAL("");
    td_str size = td_str_take(&text, td_is_digit);
    return td_str_starts(text, "*") || td_str_starts(text, " +") ? TD_LITERAL("") : size;
}

bool td_template_is_for_op(td_str kernel, td_str op)
{
    return td_str_starts(kernel, "triton_tem_") &&
           td_is_one_of(op, TD_WORDS("flex_attention", "flex_attention_backward", "mm", "addmm",
                                     "bmm", "baddbmm", "_int_mm", "_scaled_mm", "_grouped_mm",
                                     "_scaled_grouped_mm", "convolution"));
}

bool td_may_handle_op(td_str path, td_str function)
{
    static const struct {
        td_str path;
        bool is_one_word; /* Its longer names, such as "create_cse_var", are not after ops. */
    } files[] = {
        {TD_CONSTANT("torch/_inductor/lowering.py")},
        {TD_CONSTANT("torch/_inductor/decomposition.py")},
        {TD_CONSTANT("torch/_inductor/fx_passes/")},
        {TD_CONSTANT("torch/_inductor/kernel/")},
        {TD_CONSTANT("torch/_inductor/codegen/cpp.py"), true},
        {TD_CONSTANT("torch/_inductor/codegen/triton.py"), true},
        {TD_CONSTANT("torch/_decomp/")},
        {TD_CONSTANT("torch/_refs/")},
        {TD_CONSTANT("torch/_meta_registrations.py")},
    };
    path = td_path_in_package(path);
    for (size_t i = 0; i < TD_COUNT(files); i++)
        if (td_path_matches(path, files[i].path))
            return !files[i].is_one_word || !td_str_has(function, "_");
    return false;
}

static bool has_words(td_str name, td_str words)
{
    for (td_str rest = name; rest.size >= words.size;) {
        if (td_str_equal(td_str_head(rest, words.size), words) &&
            (rest.size == words.size || rest.data[words.size] == '_'))
            return true;
        if (!td_str_cut(rest, "_", NULL, &rest))
            break;
    }
    return false;
}

size_t td_function_fits_op(td_str function, td_str op)
{
    for (size_t i = 0; i < TD_COUNT(helpers); i++)
        if (td_str_is(function, helpers[i].function))
            return td_is_one_of(op, helpers[i].ops) || td_str_equal(function, op);
    /* These are common words in Inductor, as in "index_to_str" and "add_to_group". */
    if (td_is_one_of(op, TD_WORDS("index", "add", "copy", "full", "any", "all", "max", "min")))
        return td_str_equal(function, op) ? op.size : 0;
    return has_words(function, op) ? op.size : 0;
}

td_str td_printed_first_argument(td_str message)
{
    td_str printed = {0}, name = {0};
    td_str_cut(message, "args[0]: ", NULL, &printed);
    printed = td_str_before(printed, "\n  args[1]: ");
    if (!td_str_cut(printed, "origin_node=", NULL, &name))
        td_str_cut(printed, "InputBuffer(name='", NULL, &name);
    return td_str_take(&name, td_is_word);
}
