#include "pytorch/wrapper_code.h"

#include "base/buf.h"
#include "base/words.h"

td_wrapper_comment td_take_comment_heading(td_str *text)
{
    static const struct {
        const char *heading;
        td_wrapper_comment kind;
    } headings[] = {
        {"kernel path: ", TD_COMMENT_KERNEL_PATH},
        {"Original path: ", TD_COMMENT_ORIGINAL_PATH},
        {"Topologically Sorted Source Nodes: ", TD_COMMENT_SOURCE_NODES},
        {"Unsorted Source Nodes: ", TD_COMMENT_SOURCE_NODES},
        {"Source Nodes: ", TD_COMMENT_SOURCE_NODES}, /* 2.4 */
        {"[Provenance debug handles] ", TD_COMMENT_HANDLE},
    };
    for (size_t i = 0; i < TD_COUNT(headings); i++)
        if (td_str_eat(text, headings[i].heading))
            return headings[i].kind;
    return TD_COMMENT_OTHER;
}

bool td_line_is_wrappers_own(td_str line)
{
    if (td_str_eat(&line, "# "))
        return td_take_comment_heading(&line) != TD_COMMENT_OTHER;
    /* Partitions and subgraphs take their inputs as `call` does. */
    if (td_str_starts(line, "def "))
        return td_str_ends(td_str_trim_end(line), "(args):");
    if (td_starts_with_one_of(line, TD_WORDS("async_compile.wait(", "class Runner")))
        return true;
    return td_str_take(&line, td_is_word).size && td_str_starts(line, " = async_compile.");
}

bool td_is_in_tuning_block(bool was_in_it, td_str line)
{
    return was_in_it ? !td_str_starts(line, "\"\"\"")
                     : td_str_starts(line, "Compile-time auto-tuning block");
}

const td_language *td_language_of_kernel_name(td_str name)
{
    if (td_starts_with_one_of(name, TD_WORDS("cpp_fused", "cpp_kernel", "kernel_cpp_")))
        return td_language_of(TD_LITERAL("cpp"));
    return td_str_starts(name, "triton_") && !td_str_has(name, ".")
               ? td_language_of(TD_LITERAL("triton"))
               : NULL;
}

/* AOTInductor calls ATen through a C interface, in which most functions are no ops. */
static td_str op_of_c_function(td_str name)
{
    static const char *const devices[] = {"cpu_", "cuda_", "xpu_", "mps_"};
    static const char *const no_ops[] = {"set_", "get_", "caching_", "create_", "delete_"};
    bool is_op = td_is_one_of(name, TD_WORDS("index_put_out", "scatter_out", "scatter_reduce_out",
                                             "proxy_executor_call_function"));
    for (size_t i = 0; i < TD_COUNT(devices) && !is_op; i++)
        is_op = td_str_eat(&name, devices[i]);
    for (size_t i = 0; i < TD_COUNT(no_ops); i++)
        is_op &= !td_str_starts(name, no_ops[i]);
    td_str_eat_end(&name, "_out");
    return is_op ? name : TD_LITERAL("");
}

td_str td_extern_op_of(td_str callee)
{
    if (td_str_eat(&callee, "aoti_torch_"))
        return op_of_c_function(callee);
    if (td_str_eat(&callee, "extern_kernels."))
        return td_str_is(callee, "bias_addmm") ? TD_LITERAL("addmm") : callee;
    bool is_op = td_str_eat(&callee, "torch.ops.") ||
                 td_starts_with_one_of(callee, TD_WORDS("aten.", "inductor_ops.", "_quantized."));
    return is_op && td_str_cut(callee, ".", NULL, &callee) ? td_str_before(callee, ".")
                                                           : TD_LITERAL("");
}

const char *td_extern_op_name(td_arena *arena, td_str callee)
{
    td_str op = td_extern_op_of(callee);
    td_str space =
        td_str_eat(&callee, "torch.ops.") ? td_str_before(callee, ".") : TD_LITERAL("aten");
    return td_format(arena, "%.*s.%.*s", TD_FMT(space), TD_FMT(op));
}

bool td_is_buffer_name(td_str word)
{
    return td_str_eat(&word, "buf") && td_str_all(word, td_is_digit);
}

int td_layout_position(td_str function)
{
    if (td_starts_with_one_of(function, TD_WORDS("empty_strided", "rand_strided")))
        return 0;
    if (td_starts_with_one_of(function, TD_WORDS("reinterpret_tensor", "assert_")))
        return 1;
    return td_str_is(function, "alloc_from_pool") ? 3 : -1;
}
