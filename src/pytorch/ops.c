#include "pytorch/ops.h"

#include "base/words.h"

static const td_op ops[] = {
    {"aten.view", TD_OP_RESHAPES},
    {"aten.reshape", TD_OP_RESHAPES},
    {"aten._unsafe_view", TD_OP_KEEPS_VALUES},
    {"aten.unsqueeze", TD_OP_KEEPS_VALUES},
    {"aten.squeeze", TD_OP_KEEPS_VALUES},
    {"aten.expand", TD_OP_EXPANDS},
    {"aten.permute", TD_OP_KEEPS_VALUES},
    {"aten.t", TD_OP_KEEPS_VALUES},
    {"aten.transpose", TD_OP_KEEPS_VALUES},
    {"aten.slice", TD_OP_KEEPS_VALUES},
    {"aten.select", TD_OP_KEEPS_VALUES},
    {"aten.clone", TD_OP_KEEPS_VALUES},
    {"aten.alias", TD_OP_KEEPS_VALUES},
    {"aten.detach", TD_OP_KEEPS_VALUES},
    {"aten._to_copy", TD_OP_KEEPS_VALUES},
    {"aten.repeat", TD_OP_KEEPS_VALUES},
    {"aten.flip", TD_OP_KEEPS_VALUES},
    {"aten.cat", TD_OP_KEEPS_VALUES},
    {"aten.constant_pad_nd", TD_OP_KEEPS_VALUES},
    {"aten.split", TD_OP_KEEPS_VALUES},
    {"aten.where", TD_OP_KEEPS_VALUES},
    {"aten._local_scalar_dense", TD_OP_KEEPS_VALUES},
    {"prims.convert_element_type", TD_OP_KEEPS_VALUES},
    {"aten.lift_fresh_copy", TD_OP_LIFTS_CONSTANT},
    {"aten.div", TD_OP_DIVIDES},
    {"aten.floor_divide", TD_OP_DIVIDES},
    {"aten.remainder", TD_OP_DIVIDES},
    {"aten.fmod", TD_OP_DIVIDES},
    {"prims.div", TD_OP_DIVIDES},
    {"prims.remainder", TD_OP_DIVIDES},
    {"prims.fmod", TD_OP_DIVIDES},
    {"aten.embedding", TD_OP_INDEXES, .indices = 1},
    {"aten._embedding_bag", TD_OP_INDEXES, .indices = 1},
    {"aten._embedding_bag_forward_only", TD_OP_INDEXES, .indices = 1},
    {"aten.index", TD_OP_INDEXES, .indices = 1},
    {"aten._unsafe_index", TD_OP_INDEXES, .indices = 1},
    {"aten.index_put", TD_OP_INDEXES, .indices = 1, .values = 2},
    {"aten.index_put_", TD_OP_INDEXES, .indices = 1, .values = 2},
    {"aten._unsafe_index_put", TD_OP_INDEXES, .indices = 1, .values = 2},
    {"prims._unsafe_index_put_", TD_OP_INDEXES, .indices = 1, .values = 2},
    {"aten._unsafe_masked_index", TD_OP_INDEXES, .indices = 2},
    {"aten._unsafe_masked_index_put_accumulate", TD_OP_INDEXES, .indices = 2},
    {"aten.gather", TD_OP_INDEXES, .indices = 2, .dim = 1},
    {"aten.index_select", TD_OP_INDEXES, .indices = 2, .dim = 1},
    {"aten.scatter", TD_OP_INDEXES, .indices = 2, .dim = 1},
    {"aten.scatter_add", TD_OP_INDEXES, .indices = 2, .dim = 1},
    {"aten.scatter_reduce", TD_OP_INDEXES, .indices = 2, .dim = 1},
    {"aten.index_add", TD_OP_INDEXES, .indices = 2, .dim = 1},
    {"aten.index_copy", TD_OP_INDEXES, .indices = 2, .dim = 1},
    {"aten.index_fill", TD_OP_INDEXES, .indices = 2, .dim = 1},
    {"aten.repeat_interleave", TD_OP_REPEAT_INTERLEAVE},
    {"aten._assert_scalar", TD_OP_ASSERTS},
    {"aten._assert_async", TD_OP_ASSERTS},
    {"aten._scaled_dot_product_flash_attention", TD_OP_GPU_ONLY},
    {"aten._scaled_dot_product_flash_attention_backward", TD_OP_GPU_ONLY},
    {"aten._scaled_dot_product_efficient_attention", TD_OP_GPU_ONLY},
    {"aten._scaled_dot_product_efficient_attention_backward", TD_OP_GPU_ONLY},
    {"aten._scaled_dot_product_cudnn_attention", TD_OP_GPU_ONLY},
    {"aten._scaled_dot_product_cudnn_attention_backward", TD_OP_GPU_ONLY},
    {"aten._flash_attention_forward", TD_OP_GPU_ONLY},
    {"aten._flash_attention_backward", TD_OP_GPU_ONLY},
    {"aten._efficient_attention_forward", TD_OP_GPU_ONLY},
    {"aten._efficient_attention_backward", TD_OP_GPU_ONLY},
    {"aten.cudnn_batch_norm", TD_OP_GPU_ONLY},
    {"aten.cudnn_batch_norm_backward", TD_OP_GPU_ONLY},
    {"aten._cudnn_rnn", TD_OP_GPU_ONLY},
    {"_c10d_functional.all_gather_into_tensor", TD_OP_GATHERS_GROUP},
    {"_c10d_functional.all_gather_into_tensor_out", TD_OP_GATHERS_GROUP},
    {"_c10d_functional.all_gather_into_tensor_coalesced", TD_OP_GATHERS_GROUP},
    {"_c10d_functional.reduce_scatter_tensor", TD_OP_GATHERS_GROUP},
    {"_c10d_functional.reduce_scatter_tensor_out", TD_OP_GATHERS_GROUP},
    {"_c10d_functional.reduce_scatter_tensor_coalesced", TD_OP_GATHERS_GROUP},
    {"_c10d_functional_autograd.all_gather_into_tensor", TD_OP_GATHERS_GROUP},
    {"_c10d_functional_autograd.reduce_scatter_tensor", TD_OP_GATHERS_GROUP},
    {"_c10d_functional.all_to_all_single", TD_OP_ALL_TO_ALL},
    {"_c10d_functional_autograd.all_to_all_single", TD_OP_ALL_TO_ALL},
    {"higher_order.cond", TD_OP_RETRACEABLE},
    {"higher_order.while_loop", TD_OP_RETRACEABLE},
    {"higher_order.tag_activation_checkpoint", TD_OP_RETRACEABLE},
    {"higher_order.wrap", TD_OP_RETRACEABLE},
    {"higher_order.autograd_function_apply", TD_OP_AUTOGRAD_FUNCTION},
    {"higher_order.auto_functionalized", TD_OP_AUTO_FUNCTIONALIZED},
    {"higher_order.auto_functionalized_v2", TD_OP_AUTO_FUNCTIONALIZED_V2},
    {"higher_order.with_effects", TD_OP_WITH_EFFECTS},
    {"higher_order.run_with_rng_state", TD_OP_WITH_RNG_STATE},
    {"higher_order.triton_kernel_wrapper_mutation", TD_OP_TRITON_KERNEL},
    {"higher_order.triton_kernel_wrapper_functional", TD_OP_TRITON_KERNEL},
};

typedef enum { CUSTOM, BUILT_IN, COLLECTIVE } family;

static const struct {
    const char *name;
    family family;
    const char *module; /* That registers its ops, if Inductor does not import it. */
} namespaces[] = {
    {"aten", BUILT_IN},
    {"prims", BUILT_IN},
    {"higher_order", BUILT_IN},
    {"inductor", BUILT_IN},
    {"c10d", BUILT_IN},
    {"c10d_functional", BUILT_IN},
    {"quantized", BUILT_IN},
    {"_quantized", BUILT_IN},
    {"mkldnn", BUILT_IN},
    {"onednn", BUILT_IN},
    {"mkl", BUILT_IN},
    {"rngprims", BUILT_IN},
    {"debugprims", BUILT_IN},
    {"profiler", BUILT_IN},
    {"fsdp", BUILT_IN, "torch.distributed.fsdp"},
    {"quantized_decomposed", BUILT_IN, "torch.ao.quantization.fx._decomposed"},
    {"streams", BUILT_IN, "torch._dynamo.variables.streams"},
    {"torch_attn", BUILT_IN, "torch.nn.attention.varlen"},
    {"flex_lib", BUILT_IN, "torch._dynamo._trace_wrapped_higher_order_op"},
    {"_dtensor", COLLECTIVE, "torch.distributed._tensor"},
    {"_c10d_functional", COLLECTIVE},
    {"_c10d_functional_autograd", COLLECTIVE},
    {"symm_mem", COLLECTIVE, "torch.distributed._symmetric_memory"},
};

/* PyTorch 2.4 prints a higher-order op by the module that defines it. */
static bool is_in_defining_module(td_str target)
{
    return td_str_starts(target, "torch._higher_order_ops.") ||
           td_str_starts(target, "torch._prims.rng_prims.") ||
           td_str_starts(target, "torch._functorch.autograd_function.");
}

td_str td_op_name(td_str target)
{
    td_str space, rest;
    if (!td_str_eat(&target, "torch.ops.") || !td_str_cut(target, ".", &space, &rest))
        return TD_LITERAL("");
    return td_str_head(target, space.size + 1 + td_str_before(rest, ".").size);
}

const td_op *td_op_of(td_str target)
{
    static const td_op other = {"", TD_OP_OTHER};
    td_str name = td_op_name(target);
    bool lacks_namespace = is_in_defining_module(target) && td_str_rcut(target, ".", NULL, &name);
    for (size_t i = 0; name.size && i < TD_COUNT(ops); i++) {
        td_str known = td_str_of(ops[i].name);
        if ((!lacks_namespace || td_str_eat(&known, "higher_order.")) && td_str_equal(known, name))
            return &ops[i];
    }
    return &other;
}

static family family_of(td_str name)
{
    for (size_t i = 0; i < TD_COUNT(namespaces); i++)
        if (td_str_is(td_str_before(name, "."), namespaces[i].name))
            return namespaces[i].family;
    return CUSTOM;
}

bool td_op_is_custom(td_str target)
{
    td_str name = td_op_name(target);
    return name.size && family_of(name) == CUSTOM;
}

bool td_op_is_higher_order(td_str target)
{
    return td_str_starts(target, "torch.ops.higher_order.") || is_in_defining_module(target);
}

bool td_op_is_collective(td_str target) { return family_of(td_op_name(target)) == COLLECTIVE; }

const char *td_op_module(td_str target, td_release release)
{
    td_str space = td_str_before(td_op_name(target), ".");
    if (td_str_is(space, "fsdp") && release && release < 206)
        return "torch.distributed._composable.fsdp";
    for (size_t i = 0; i < TD_COUNT(namespaces); i++)
        if (td_str_is(space, namespaces[i].name))
            return namespaces[i].module;
    return NULL;
}

bool td_op_is_autocast_down(td_str target)
{
    static const char *const products[] = {"linear",
                                           "matmul",
                                           "mm",
                                           "bmm",
                                           "addmm",
                                           "baddbmm",
                                           "einsum",
                                           "conv1d",
                                           "conv2d",
                                           "conv3d",
                                           "conv_transpose2d",
                                           "scaled_dot_product_attention",
                                           NULL};
    td_str_rcut(target, ".", NULL, &target);
    return td_is_one_of(target, products);
}
