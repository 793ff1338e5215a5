#include "pytorch/cache_keys.h"

#include "base/words.h"

/* Attributes of FxGraphHashDetails and AOTAutogradCacheDetails. The items of a list or dict are
 * components too, and have its kind unless they have a row of their own. */
static const struct {
    const char *name;
    td_component_kind kind;
} components[] = {
    {"example_inputs", TD_COMPONENT_INPUT},
    {"gm", TD_COMPONENT_GRAPH},
    {"graph", TD_COMPONENT_GRAPH_HASH},
    {"fx_kwargs[is_backward]", TD_COMPONENT_IS_BACKWARD},
    {"fx_kwargs[boxed_forward_device_index]", TD_COMPONENT_DEVICE_INDEX},
    {"default_cuda_device_index", TD_COMPONENT_DEVICE_INDEX},
    {"user_defined_triton_source", TD_COMPONENT_KERNEL_SOURCE},
    {"triton_kernel_source_codes", TD_COMPONENT_KERNEL_SOURCE},
    {"torch_version", TD_COMPONENT_TORCH_VERSION},
    {"autograd_config", TD_COMPONENT_AUTOGRAD_CONFIG},
};

td_component_kind td_component_kind_of(const char *name)
{
    td_str whole = td_str_of(name);
    for (size_t i = 0; whole.size && i < TD_COUNT(components); i++) {
        td_str rest = whole;
        if (name[0] == components[i].name[0] && td_str_eat(&rest, components[i].name) &&
            (rest.size == 0 || rest.data[0] == '['))
            return components[i].kind;
    }
    return TD_COMPONENT_SETTING;
}

static const struct {
    const char *label;
    td_number_kind kind;
} numbers[] = {
    {"', index=", TD_NUMBER_DEVICE_INDEX}, /* device(type='cuda', index=1) */
    {"cuda:", TD_NUMBER_DEVICE_INDEX},     {"xpu:", TD_NUMBER_DEVICE_INDEX},
    {"storage_bytes=", TD_NUMBER_STORAGE}, {"storage_offset=", TD_NUMBER_STORAGE},
};

td_number_kind td_number_kind_after(td_str text)
{
    for (size_t i = 0; i < TD_COUNT(numbers); i++)
        if (td_str_ends(text, numbers[i].label))
            return numbers[i].kind;
    return TD_NUMBER_OTHER;
}

bool td_field_follows_shape(td_str field)
{
    return td_is_one_of(field, TD_WORDS("stride", "storage_bytes"));
}

bool td_is_set_type(td_str callee)
{
    td_str_rcut(callee, ".", NULL, &callee);
    return td_is_one_of(callee, TD_WORDS("set", "frozenset", "OrderedSet"));
}

/* A reason is an exception's message, so it is known by a phrase. The first that fits counts. */
static const struct {
    const char *phrases[4]; /* Up to a NULL. */
    const char *remedy;
} bypasses[] = {
    {{"custom pass", "custom_pass", "fuse_ddp"},
     "make the pass a torch._inductor.custom_graph_pass.CustomGraphPass with a uuid()"},
    {{"FunctionCtx", "autograd_function_apply"},
     "set torch._functorch.config.autograd_cache_allow_custom_autograd_functions"},
    {{"autocast"}, "enter autocast outside the compiled function"},
    {{"not enabled", "cache is disabled"},
     "set TORCHINDUCTOR_FX_GRAPH_CACHE=1, and unset TORCHINDUCTOR_FORCE_DISABLE_CACHES"},
    {{"freezing", "frozen"},
     "turn off torch._inductor.config.freezing, or ship an AOTInductor package"},
    {{"Runtime constant folding"},
     "turn off torch._inductor.config.aot_inductor.use_runtime_constant_folding"},
    {{"bisector"}, "unset TORCH_BISECT_BACKEND, or end the bisection"},
    {{"pickle", "unpicklable"},
     "keep objects that cannot be pickled, such as a ProcessGroup, out "
     "of the inputs and settings"},
    {{"cache_hash"}, "give the checkpoint's context_fn a cache_hash attribute"},
    {{"uuid()"}, "give the estimator or solver a uuid() that returns a value"},
    {{"triton 3.2"}, "install Triton 3.2 or later"},
    {{"HigherOrderOperator", "higher_order"},
     "newer PyTorch versions cache more higher-order ops; or move this one out of the graph"},
    {{"Unsupported call_function"},
     "if its code never changes, list it in "
     "torch._inductor.config.unsafe_marked_cacheable_functions"},
};

const char *td_remedy_for_bypass(const char *reason)
{
    for (size_t i = 0; i < TD_COUNT(bypasses); i++)
        if (td_has_one_of(td_str_of(reason), bypasses[i].phrases))
            return bypasses[i].remedy;
    return NULL;
}

bool td_take_inductor_setting(td_str *component)
{
    return td_str_ends(*component, "]") && td_str_eat(component, "inductor_config[") &&
           td_str_eat_end(component, "]");
}
