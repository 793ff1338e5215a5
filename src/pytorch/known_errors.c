#include "pytorch/known_errors.h"

#include "pytorch/exceptions.h"

typedef struct {
    const char *type;  /* The exception's bare name, or NULL for any. */
    const char *words; /* In its message or its cause, or NULL for any. */
    td_error_origin origin;
    const char *advice; /* NULL if there is none. */
} td_known_error;

static const char install_c_compiler[] =
    "Install a C compiler, such as gcc from build-essential, or name one in CC.";
static const char install_cxx_compiler[] =
    "Install a C++ compiler, such as g++, or name one in CXX. On Windows, start Python from "
    "Visual Studio's developer prompt.";
static const char install_headers[] =
    "Install this Python's headers: python3-dev on Debian and Ubuntu, python3-devel on Fedora.";
static const char read_c_compiler[] =
    "Triton could not build its C helper, most often for want of Python's headers or of libcuda. "
    "The C compiler's own error is on the console, above the traceback.";
static const char repair_compiler[] =
    "The compiler cannot find its standard headers. Reinstall it, or name another in CC and CXX. "
    "On Windows, start Python from Visual Studio's developer prompt.";
static const char install_openmp[] =
    "Install the compiler's OpenMP, such as libomp for Clang. On Windows, start Python from Visual "
    "Studio's developer prompt.";
static const char name_libcuda[] =
    "Triton cannot find the driver's libcuda.so. Name its folder in TRITON_LIBCUDA_PATH.";
static const char install_triton[] =
    "Install the Triton that this PyTorch was built for. On Windows, that is triton-windows.";
static const char use_newer_gpu[] =
    "Triton needs a newer GPU. On this one, compile with backend=\"aot_eager\" or not at all.";
static const char use_smaller_blocks[] =
    "This GPU has too little shared memory for the kernel. Lower its block sizes or num_stages; "
    "for flex_attention, pass them in kernel_options.";
static const char use_less_memory[] =
    "Use a smaller batch. Autotuning and CUDA graphs take memory of their own, so the default mode "
    "needs less than max-autotune or reduce-overhead.";
static const char state_the_fact[] =
    "The code branches on a tensor's value. State what is always true with torch._check(), or "
    "branch with torch.cond() or torch.where().";
static const char clear_cache[] =
    "A file in the compile cache may be damaged. torchdig check on the cache's folder names it.";

#define ADVICE(type, words, advice)                                                                \
    {                                                                                              \
        type, words, TD_ERROR_ANYWHERE, advice                                                     \
    }

/* The first row that fits counts. */
static const td_known_error known_errors[] = {
    /* The machine lacks something. */
    ADVICE(NULL, "Python.h: No such file", install_headers),
    ADVICE(NULL, "'Python.h' file not found", install_headers),
    ADVICE(NULL, "include file: 'Python.h'", install_headers),
    ADVICE(NULL, "include file 'Python.h' not found", install_headers),
    ADVICE(NULL, "pyconfig.h: No such file",
           "The C compiler does not see this Python's headers, as happens with conda's compiler "
           "and the system's Python. Name another in CC."),
    ADVICE(NULL, "stddef.h: No such file", repair_compiler),
    ADVICE(NULL, "stdlib.h: No such file", repair_compiler),
    ADVICE(NULL, "include file: 'algorithm'", repair_compiler),
    ADVICE(NULL, "include file: 'crtdbg.h'", repair_compiler),
    ADVICE(NULL, "'omp.h'", install_openmp),
    ADVICE(NULL, "omp.h: No such file", install_openmp),
    ADVICE(NULL, "Failed to find C compiler", install_c_compiler),
    ADVICE("InvalidCxxCompiler", NULL, install_cxx_compiler),
    ADVICE(NULL, "Compiler: cl is not found", install_cxx_compiler),
    ADVICE(NULL, "cannot find -lcuda",
           "The linker needs the driver's libcuda.so. Add its folder, or the CUDA toolkit's "
           "lib64/stubs, to LIBRARY_PATH."),
    ADVICE(NULL, "libcuda.so cannot found", name_libcuda),
    ADVICE(NULL, "ldconfig'", name_libcuda),
    ADVICE(NULL, "Cannot find ptxas",
           "Install the CUDA toolkit, and name its ptxas in TRITON_PTXAS_PATH."),
    ADVICE("TritonMissing", NULL, install_triton),
    ADVICE(NULL, "Cannot find a working triton installation", install_triton),
    ADVICE("ImportError", "from 'triton.", install_triton),
    ADVICE("ModuleNotFoundError", "No module named 'triton", install_triton),
    ADVICE("KeyError", "getpwuid(): uid not found",
           "PyTorch names its cache's folder after the user, and this one has no name. Set "
           "TORCHINDUCTOR_CACHE_DIR, or USER."),
    ADVICE("AttributeError", "'CompiledKernel' has no attribute", install_triton),
    ADVICE("AttributeError", "'KernelMetadata' object has no attribute", install_triton),
    ADVICE(NULL, "[CUDA]: device kernel image is invalid",
           "The driver is older than Triton's ptxas. Upgrade it, or name the ptxas of its CUDA "
           "version in TRITON_PTXAS_PATH."),
    ADVICE("PermissionError", "Permission denied: 'nvcc'",
           "PyTorch looks for nvcc, and a folder in PATH cannot be read. Take that out of PATH."),
    ADVICE(NULL, "has been modified since the precompiled header",
           "Delete the folder precompiled_headers in Inductor's cache."),
    ADVICE(NULL, "failed to map segment from shared object",
           "The cache's folder may be mounted noexec. Set TORCHINDUCTOR_CACHE_DIR and "
           "TRITON_CACHE_DIR to folders that are not."),
    ADVICE(NULL, "No space left on device",
           "Free some space, or set TORCHINDUCTOR_CACHE_DIR and TMPDIR to a larger disk."),
    ADVICE(NULL, ".so: file too short", clear_cache),
    ADVICE("UnpicklingError", "pickle data was truncated", clear_cache),

    /* The GPU cannot do it. */
    ADVICE("GPUTooOldForTriton", NULL, use_newer_gpu),
    ADVICE(NULL, "too old to be supported by the triton GPU compiler", use_newer_gpu),
    ADVICE(NULL, "fp8e4nv not supported in this architecture",
           "float8_e4m3fn needs compute capability 8.9 or higher. On this GPU, use float8_e5m2 or "
           "a 16-bit type."),
    ADVICE(NULL, "requires .target sm_",
           "The kernel uses an instruction that this GPU lacks. Use another dtype, such as float16 "
           "for bfloat16, or a newer GPU."),
    ADVICE(NULL, "is not defined for option 'gpu-name'",
           "This Triton's ptxas is older than the GPU. Upgrade PyTorch, or name a newer ptxas in "
           "TRITON_PTXAS_PATH."),
    ADVICE(NULL, "computeCapability not supported",
           "This Triton does not know the GPU. Upgrade PyTorch and Triton."),
    ADVICE(NULL, TD_OUT_OF_RESOURCE "shared memory", use_smaller_blocks),
    ADVICE(NULL, TD_OUT_OF_RESOURCE "triton_", use_smaller_blocks),
    ADVICE("OutOfMemoryError", "out of memory", use_less_memory),
    ADVICE(NULL, " error: out of memory", use_less_memory),

    /* The model has to change. */
    ADVICE("FailOnRecompileLimitHit", NULL,
           "Rerun with TORCH_LOGS=recompiles to see what keeps changing, or raise "
           "torch._dynamo.config.recompile_limit."),
    ADVICE(NULL, "Could not guard on data-dependent expression", state_the_fact),
    ADVICE(NULL, "Could not extract specialized integer from data-dependent",
           "The code needs a tensor's value as a Python int. Keep it a tensor, or move that line "
           "out of the compiled region."),
    ADVICE(NULL, "Constraints violated (",
           "The code fixes or limits a size that was marked dynamic. Narrow the marking, or use "
           "Dim.AUTO or maybe_mark_dynamic()."),

    /* At run time. */
    {NULL, "tensor output of CUDAGraphs that has been overwritten", TD_ERROR_OF_COMPILED_CODE,
     "Each call reuses the memory of the last one's outputs. Clone an output that you keep, "
     "outside the compiled function."},
    {NULL, "compiled with non-empty donated buffers", TD_ERROR_OF_COMPILED_CODE,
     "To keep the graph for another backward pass, set torch._functorch.config.donated_buffer = "
     "False."},
    {NULL, "aot_autograd does not currently support double backward", TD_ERROR_OF_COMPILED_CODE,
     "Leave the part that is differentiated twice out of the compiled region."},
    {NULL, "Error in op: torch.ops.aten.", TD_ERROR_OF_COMPILED_CODE, NULL},
    {NULL, "Error in op: torch.ops.", TD_ERROR_OF_COMPILED_CODE,
     "The op's fake kernel and its real one disagree. torch.library.opcheck() shows how."},
    {NULL, "comes from a incorrect fake (aka meta) kernel", TD_ERROR_OF_COMPILED_CODE, NULL},
    ADVICE(NULL, "index out of bounds: ",
           "Run the same input without torch.compile. If that fails too, an index in the data is "
           "out of range."),
    {NULL, "API call failed at ", TD_ERROR_OF_PACKAGE, NULL},
    {NULL, "device-side assert triggered", TD_ERROR_OF_DEVICE, NULL},
    {NULL, "an illegal memory access was encountered", TD_ERROR_OF_DEVICE, NULL},
    {NULL, "an illegal instruction was encountered", TD_ERROR_OF_DEVICE, NULL},
    {NULL, ": misaligned address", TD_ERROR_OF_DEVICE, NULL},
    {NULL, ": unspecified launch failure", TD_ERROR_OF_DEVICE, NULL},
    {"CalledProcessError", "cuda_utils", TD_ERROR_OF_BUILD, read_c_compiler},
    {"CalledProcessError", "__triton_launcher", TD_ERROR_OF_BUILD, read_c_compiler},
    {"CalledProcessError", NULL, TD_ERROR_OF_BUILD, NULL},
    {NULL, "PassManager::run failed", TD_ERROR_OF_BUILD, NULL},
    {NULL, "A compilation subprocess exited unexpectedly", TD_ERROR_OF_BUILD, NULL},
};

static bool fits(const td_known_error *known, td_str type, td_str message, td_str cause)
{
    return (!known->type || td_str_is(type, known->type)) &&
           (!known->words || td_str_has(cause, known->words) || td_str_has(message, known->words));
}

td_error_origin td_error_origin_of(td_str type, td_str message)
{
    for (size_t i = 0; i < TD_COUNT(known_errors); i++)
        if (known_errors[i].origin && fits(&known_errors[i], type, message, TD_LITERAL("")))
            return known_errors[i].origin;
    return TD_ERROR_ANYWHERE;
}

const char *td_advice_for_error(td_str type, td_str message, td_str cause)
{
    /* Triton's message quotes the kernel, whose assertions have words of their own. */
    if (td_str_starts(message, "at "))
        message = cause;
    /* Advice to look for a tool's own error is of no use once that is the cause. */
    bool has_printed_cause =
        !td_str_starts(message, "Command ") || !td_str_starts(cause, "Command ");
    for (size_t i = 0; i < TD_COUNT(known_errors); i++)
        if (fits(&known_errors[i], type, message, cause))
            return known_errors[i].origin == TD_ERROR_OF_BUILD && has_printed_cause
                       ? NULL
                       : known_errors[i].advice;
    return NULL;
}

const char *td_advice_for_statement(td_str file, td_str statement)
{
    if (td_str_starts(statement, "assert torch._C._is_key_in_tls("))
        return "CUDA graphs keep their state in one thread. Make every call from that thread, or "
               "use a mode without them.";
    bool checks_inputs =
        td_str_ends(statement, " = args") || td_str_starts(statement, "assert_size_stride(arg");
    if (!checks_inputs || !td_str_has(file, "/torch_compile_cache/"))
        return NULL;
    return "The code got other inputs than it was compiled for. vLLM's cache may be stale: rerun "
           "with VLLM_DISABLE_COMPILE_CACHE=1.";
}
