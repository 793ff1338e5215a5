#include "pytorch/frames.h"

#include "base/words.h"
#include "pytorch/source_files.h"

#define ANY NULL
#define FRAME(file, function, action, stage, phase, direction)                                     \
    {                                                                                              \
        TD_CONSTANT(file), function, TD_FRAME_##action, TD_STAGE_##stage, TD_PHASE_##phase,        \
            direction                                                                              \
    }
#define EITHER(file, function, action, stage, phase)                                               \
    FRAME(file, function, action, stage, phase, TD_DIRECTION_UNKNOWN)
#define BACKWARD(file, function, action, stage)                                                    \
    FRAME(file, function, action, stage, UNKNOWN, TD_BACKWARD)

#define IN_DYNAMO(file) "torch/_dynamo/" file
#define IN_AOT(file) "torch/_functorch/_aot_autograd/" file
#define IN_INDUCTOR(file) "torch/_inductor/" file

/* The first row that fits counts. */
static const td_frame_kind kinds[] = {
    /* Imports, which need no compile. A compile worker is a module that runs. */
    EITHER(IN_INDUCTOR("compile_worker/"), ANY, HELPS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR(""), "<module>", HELPS, INDUCTOR, IMPORT),
    EITHER(IN_DYNAMO(""), "<module>", HELPS, DYNAMO, IMPORT),

    /* Dynamo. */
    EITHER(IN_DYNAMO("convert_frame.py"), ANY, COMPILES, DYNAMO, UNKNOWN),
    EITHER(IN_DYNAMO("symbolic_convert.py"), ANY, COMPILES, DYNAMO, UNKNOWN),
    EITHER(IN_DYNAMO("variables/"), ANY, HELPS, DYNAMO, UNKNOWN),
    EITHER(IN_DYNAMO("output_graph.py"), "call_user_compiler", COMPILES, BACKEND, UNKNOWN),
    EITHER(IN_DYNAMO("output_graph.py"), "_call_user_compiler", COMPILES, BACKEND, UNKNOWN),
    EITHER(IN_DYNAMO("guards.py"), "build_guards", HELPS, DYNAMO, GUARDS),
    EITHER(IN_DYNAMO("guards.py"), "compile_check_fn", HELPS, DYNAMO, GUARDS),
    BACKWARD(IN_DYNAMO("backends/common.py"), "_wrapped_bw_compiler", COMPILES, BACKEND),

    /* Export, and the packages that AOTInductor makes of it. */
    EITHER("torch/export/_trace.py", ANY, COMPILES, EXPORT, UNKNOWN),
    EITHER("torch/export/__init__.py", "export", COMPILES, EXPORT, UNKNOWN),
    EITHER("torch/export/__init__.py", "export_for_training", COMPILES, EXPORT, UNKNOWN),
    EITHER("torch/export/exported_program.py", "run_decompositions", COMPILES, EXPORT, UNKNOWN),
    EITHER("torch/_export/non_strict_utils.py", ANY, COMPILES, EXPORT, UNKNOWN),
    EITHER("torch/export/pt2_archive/_package.py", "__call__", RUNS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("package/package.py"), "__call__", RUNS, INDUCTOR, UNKNOWN),
    EITHER("torch/_export/__init__.py", "optimized", RUNS, INDUCTOR, UNKNOWN),

    /* AOTAutograd. */
    EITHER("torch/_functorch/aot_autograd.py", "forward", RUNS, AOTAUTOGRAD, UNKNOWN),
    EITHER("torch/_functorch/aot_autograd.py", ANY, HELPS, AOTAUTOGRAD, UNKNOWN),
    EITHER(IN_AOT("runtime_wrappers.py"), "runtime_wrapper", RUNS, AOTAUTOGRAD, UNKNOWN),
    BACKWARD(IN_AOT("runtime_wrappers.py"), "backward", RUNS, AOTAUTOGRAD),
    BACKWARD(IN_AOT("runtime_wrappers.py"), "_backward_impl", RUNS, AOTAUTOGRAD),
    BACKWARD(IN_AOT("runtime_wrappers.py"), "call_compiled_backward", RUNS, AOTAUTOGRAD),
    EITHER(IN_AOT("utils.py"), "call_func_at_runtime_with_args", RUNS, AOTAUTOGRAD, UNKNOWN),
    EITHER(IN_AOT(""), ANY, HELPS, AOTAUTOGRAD, UNKNOWN),
    EITHER("torch/_functorch/partitioners.py", ANY, HELPS, AOTAUTOGRAD, PARTITIONING),
    EITHER("torch/fx/experimental/proxy_tensor.py", "maybe_handle_decomp", SUGGESTS, UNKNOWN,
           DECOMPOSITION),

    /* Inductor at run time. */
    EITHER(IN_INDUCTOR("output_code.py"), "__call__", RUNS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("codecache.py"), "__call__", RUNS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("utils.py"), "run", RUNS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("compile_fx.py"), "run", RUNS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("compile_fx.py"), "cudagraphify_impl", RUNS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("cudagraph_trees.py"), ANY, RUNS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("standalone_compile.py"), "__call__", RUNS, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("runtime/triton_heuristics.py"), "run", RUNS, INDUCTOR, UNKNOWN),

    /* Inductor's entry points call AOTAutograd first, and so do not yet point to Inductor. */
    EITHER(IN_INDUCTOR("compile_fx.py"), "_compile_fx_inner", COMPILES, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("compile_fx.py"), "fx_codegen_and_compile", COMPILES, INDUCTOR, UNKNOWN),
    BACKWARD(IN_INDUCTOR("compile_fx.py"), "bw_compiler", COMPILES, INDUCTOR),
    BACKWARD(IN_INDUCTOR("compile_fx.py"), "compile_fx_backward", COMPILES, INDUCTOR),
    EITHER(IN_INDUCTOR("compile_fx.py"), "compile_fx", COMPILES, BACKEND, UNKNOWN),
    EITHER(IN_INDUCTOR("compile_fx.py"), ANY, HELPS, BACKEND, UNKNOWN),
    EITHER(IN_INDUCTOR("standalone_compile.py"), ANY, HELPS, BACKEND, UNKNOWN),
    EITHER(IN_INDUCTOR("__init__.py"), ANY, HELPS, BACKEND, UNKNOWN),
    EITHER(IN_INDUCTOR("debug.py"), ANY, HELPS, BACKEND, UNKNOWN),
    EITHER(IN_INDUCTOR("decomposition.py"), ANY, SUGGESTS, UNKNOWN, DECOMPOSITION),
    EITHER(IN_INDUCTOR("test_case.py"), ANY, HELPS, UNKNOWN, UNKNOWN),

    /* Inductor's phases. */
    EITHER(IN_INDUCTOR("fx_passes/pre_grad.py"), ANY, HELPS, INDUCTOR, PRE_GRAD_PASSES),
    EITHER(IN_INDUCTOR("fx_passes/joint_graph.py"), ANY, HELPS, INDUCTOR, JOINT_PASSES),
    EITHER(IN_INDUCTOR("fx_passes/post_grad.py"), ANY, HELPS, INDUCTOR, POST_GRAD_PASSES),
    EITHER(IN_INDUCTOR("graph.py"), "run", COMPILES, INDUCTOR, LOWERING),
    EITHER(IN_INDUCTOR("graph.py"), "run_node", COMPILES, INDUCTOR, LOWERING),
    EITHER(IN_INDUCTOR("graph.py"), "call_function", COMPILES, INDUCTOR, LOWERING),
    EITHER(IN_INDUCTOR("graph.py"), ANY, COMPILES, INDUCTOR, UNKNOWN),
    EITHER(IN_INDUCTOR("lowering.py"), ANY, SUGGESTS, INDUCTOR, LOWERING),
    EITHER(IN_INDUCTOR("kernel/"), ANY, SUGGESTS, INDUCTOR, LOWERING),
    EITHER(IN_INDUCTOR("scheduler.py"), "codegen", HELPS, INDUCTOR, CODEGEN),
    EITHER(IN_INDUCTOR("scheduler.py"), "_codegen", HELPS, INDUCTOR, CODEGEN),
    EITHER(IN_INDUCTOR("scheduler.py"), "_codegen_partitions", HELPS, INDUCTOR, CODEGEN),
    EITHER(IN_INDUCTOR("scheduler.py"), ANY, HELPS, INDUCTOR, SCHEDULER),
    EITHER(IN_INDUCTOR("codegen/"), ANY, SUGGESTS, INDUCTOR, CODEGEN),
    EITHER(IN_INDUCTOR("select_algorithm.py"), "precompile_with_captured_stdout", TRIES, INDUCTOR,
           AUTOTUNING),
    EITHER(IN_INDUCTOR("select_algorithm.py"), "autotune", HELPS, INDUCTOR, AUTOTUNING),
    EITHER(IN_INDUCTOR("select_algorithm.py"), "do_autotuning", HELPS, INDUCTOR, AUTOTUNING),
    EITHER(IN_INDUCTOR("runtime/triton_heuristics.py"), "autotune_to_one_config", HELPS, INDUCTOR,
           AUTOTUNING),
    EITHER(IN_INDUCTOR("runtime/triton_heuristics.py"), "precompile", HELPS, INDUCTOR, TRITON),
    EITHER(IN_INDUCTOR("runtime/triton_heuristics.py"), "_precompile_config", HELPS, INDUCTOR,
           TRITON),
    EITHER(IN_INDUCTOR("runtime/triton_heuristics.py"), "_make_launchers", HELPS, INDUCTOR, TRITON),
    EITHER(IN_INDUCTOR("async_compile.py"), "triton", HELPS, INDUCTOR, TRITON),
    EITHER(IN_INDUCTOR("codecache.py"), "_worker_compile_cpp", HELPS, INDUCTOR, CPP_BUILD),
    EITHER(IN_INDUCTOR("codecache.py"), "compile_file", HELPS, INDUCTOR, CPP_BUILD),
    EITHER(IN_INDUCTOR("cpp_builder.py"), ANY, HELPS, INDUCTOR, CPP_BUILD),
    EITHER(IN_INDUCTOR(""), ANY, HELPS, INDUCTOR, UNKNOWN),

    /* Triton is also used without PyTorch's compiler, so it names no stage. */
    EITHER("triton/backends/nvidia/compiler.py", "make_cubin", HELPS, UNKNOWN, PTXAS),
    EITHER("triton/compiler/", ANY, HELPS, UNKNOWN, TRITON),
    EITHER("triton/runtime/build.py", ANY, HELPS, UNKNOWN, TRITON),

    /* Tests. */
    EITHER("torch/testing/_comparison.py", "assert_close", COMPARES, UNKNOWN, UNKNOWN),
};

/* The function of a generated wrapper that launches its kernels, wherever the cache is. */
static const td_frame_kind wrapper_call = EITHER("", "call", RUNS, INDUCTOR, UNKNOWN);

bool td_passes_error_on(td_str statement)
{
    return td_starts_with_one_of(
        statement, TD_WORDS("raise BackendCompilerFailed(", "raise InductorError(",
                            "raise e.remove_dynamo_frames()", "raise self._exception"));
}

const td_frame_kind *td_frame_kind_of(td_str file, td_str function)
{
    if (td_inductor_file_key(file).size)
        return td_str_is(function, wrapper_call.function) ? &wrapper_call : NULL;
    td_str path = td_path_in_package(file);
    /* IPython prints a method with its class and arguments. */
    function = td_str_before(function, "(");
    td_str_rcut(function, ".", NULL, &function);
    for (size_t i = 0; path.size && i < TD_COUNT(kinds); i++)
        if ((!kinds[i].function || td_str_is(function, kinds[i].function)) &&
            td_path_matches(path, kinds[i].file))
            return &kinds[i];
    return NULL;
}
