#include "pytorch/exceptions.h"

#include "base/words.h"

#define KIND(name, raised_as, stage, phase)                                                        \
    {                                                                                              \
        name, TD_RAISED_##raised_as, TD_STAGE_##stage, TD_PHASE_##phase                            \
    }

static const td_exception_kind kinds[] = {
    KIND("BackendCompilerFailed", WRAPPER, BACKEND, UNKNOWN),
    KIND("InternalTorchDynamoError", WRAPPER, DYNAMO, UNKNOWN),
    KIND("InductorError", WRAPPER, INDUCTOR, UNKNOWN),
    KIND("LoweringException", WRAPPER, INDUCTOR, LOWERING),
    KIND("SubgraphLoweringException", WRAPPER, INDUCTOR, LOWERING),
    KIND("SubprocException", IN_WORKER, INDUCTOR, TRITON),

    KIND("Unsupported", FALLBACK, DYNAMO, UNKNOWN),
    KIND("SkipFrame", FALLBACK, DYNAMO, UNKNOWN),
    KIND("RecompileLimitExceeded", FALLBACK, DYNAMO, UNKNOWN),
    KIND("CacheLimitExceeded", FALLBACK, DYNAMO, UNKNOWN),

    KIND("TorchRuntimeError", ERROR, DYNAMO, UNKNOWN),
    KIND("FailOnRecompileLimitHit", ERROR, DYNAMO, UNKNOWN),
    KIND("FailOnCacheLimitHit", ERROR, DYNAMO, UNKNOWN),
    KIND("UncapturedHigherOrderOpError", ERROR, DYNAMO, UNKNOWN),
    KIND("GuardOnDataDependentSymNode", ERROR, UNKNOWN, UNKNOWN),
    KIND("PendingUnbackedSymbolNotFound", ERROR, UNKNOWN, UNKNOWN),
    KIND("ConstraintViolationError", ERROR, UNKNOWN, UNKNOWN),
    KIND("DataDependentOutputException", ERROR, UNKNOWN, UNKNOWN),
    KIND("DynamicOutputShapeException", ERROR, UNKNOWN, UNKNOWN),
    KIND("UnsupportedOperatorException", ERROR, UNKNOWN, UNKNOWN),
    KIND("SpecViolationError", ERROR, EXPORT, UNKNOWN),
    KIND("MissingOperatorWithoutDecomp", ERROR, INDUCTOR, LOWERING),
    KIND("MissingOperatorWithDecomp", ERROR, INDUCTOR, LOWERING),
    KIND("CppWrapperCodegenError", ERROR, INDUCTOR, CODEGEN),
    KIND("NoValidChoicesError", ERROR, INDUCTOR, AUTOTUNING),
    KIND("NoTritonConfigsError", ERROR, INDUCTOR, TRITON),
    KIND("TritonMissing", ERROR, INDUCTOR, UNKNOWN),
    KIND("GPUTooOldForTriton", ERROR, INDUCTOR, UNKNOWN),
    KIND("CppCompileError", ERROR, INDUCTOR, CPP_BUILD),
    KIND("CUDACompileError", ERROR, INDUCTOR, CPP_BUILD),
    KIND("XPUCompileError", ERROR, INDUCTOR, CPP_BUILD),
    KIND("InvalidCxxCompiler", ERROR, INDUCTOR, CPP_BUILD),

    KIND("CompilationError", BY_TOOL, UNKNOWN, TRITON),
    KIND("CompileTimeAssertionFailure", BY_TOOL, UNKNOWN, TRITON),
    KIND("UnsupportedLanguageConstruct", BY_TOOL, UNKNOWN, TRITON),
    KIND("OutOfResources", BY_TOOL, UNKNOWN, TRITON),
    KIND("PTXASError", BY_TOOL, UNKNOWN, PTXAS),

    KIND("KeyboardInterrupt", INTERRUPT, UNKNOWN, UNKNOWN),
    KIND("SystemExit", EXIT, UNKNOWN, UNKNOWN),
    KIND("SignalException", EXIT, UNKNOWN, UNKNOWN),
    KIND("ChildFailedError", EXIT, UNKNOWN, UNKNOWN),
};

static const struct {
    const char *prefix;
    td_stage stage;
} modules[] = {
    {"torch._dynamo.exc.", TD_STAGE_DYNAMO},
    {"torch._inductor.exc.", TD_STAGE_INDUCTOR},
};

/* Its exceptions are raised in any stage. */
static const char shapes_module[] = "torch.fx.experimental.symbolic_shapes.";

static const struct {
    const char *starts;
    td_trailer trailer;
} trailers[] = {
    {"from user code:", TD_TRAILER_USER_STACK},
    {"User Stack (most recent call last):", TD_TRAILER_USER_STACK},
    {"The following call raised this error:", TD_TRAILER_OP_STACK},
    {"Found from :", TD_TRAILER_OP_STACK},
    {"Original traceback:", TD_TRAILER_OP_STACK},
    {"Set TORCH_LOGS=", TD_TRAILER_BOILERPLATE},
    {TD_VERBOSE_ADVICE, TD_TRAILER_BOILERPLATE},
    {"You can suppress this exception", TD_TRAILER_BOILERPLATE},
    {"Minifier script written to", TD_TRAILER_BOILERPLATE},
    {"Use tlparse to see full graph", TD_TRAILER_BOILERPLATE},
    {"For more information, run with TORCH_LOGS=", TD_TRAILER_BOILERPLATE},
    {"The error above occurred when calling torch.export", TD_TRAILER_BOILERPLATE},
    {"CUDA kernel errors might be asynchronously reported", TD_TRAILER_BOILERPLATE},
    {"HIP kernel errors might be asynchronously reported", TD_TRAILER_BOILERPLATE},
    {"Search for `cudaError", TD_TRAILER_BOILERPLATE},
    {"Search for `hipError", TD_TRAILER_BOILERPLATE},
    {"## Stack Trace", TD_TRAILER_BOILERPLATE}, /* ComfyUI's report. */
};

const td_exception_kind *td_exception_kind_of(td_str type)
{
    for (size_t i = 0; i < TD_COUNT(kinds); i++)
        if (td_str_is(type, kinds[i].name))
            return &kinds[i];
    return NULL;
}

bool td_exception_is(td_str type, td_raised_as raised_as)
{
    const td_exception_kind *kind = td_exception_kind_of(type);
    return kind && kind->raised_as == raised_as;
}

td_stage td_stage_of_exception(td_str type)
{
    const td_exception_kind *kind = td_exception_kind_of(type);
    return kind && kind->stage ? kind->stage : TD_STAGE_DYNAMO;
}

td_stage td_stage_of_class(td_str class_path)
{
    for (size_t i = 0; i < TD_COUNT(modules); i++)
        if (td_str_starts(class_path, modules[i].prefix))
            return modules[i].stage;
    return TD_STAGE_UNKNOWN;
}

size_t td_find_compiler_class(td_str line)
{
    if (!td_str_has(line, "torch."))
        return TD_NOT_FOUND;
    size_t first = td_str_find(line, shapes_module);
    for (size_t i = 0; i < TD_COUNT(modules); i++)
        first = TD_MIN(first, td_str_find(line, modules[i].prefix));
    return first;
}

td_trailer td_trailer_of(td_str line)
{
    for (size_t i = 0; i < TD_COUNT(trailers); i++)
        if (td_str_starts(line, trailers[i].starts))
            return trailers[i].trailer;
    return TD_TRAILER_NONE;
}

bool td_is_message_of_export(td_str message)
{
    return td_has_one_of(message, TD_WORDS("when calling torch.export", "Caused by: (_export/",
                                           "The following call raised this error:"));
}

bool td_announces_worker_traceback(td_str line)
{
    return td_str_has(line, "exception occurred in a subprocess");
}

bool td_is_fake_tensor_heading(td_str line)
{
    return td_starts_with_one_of(line,
                                 TD_WORDS("Failed running call_", "Dynamo failed to run FX node"));
}

bool td_line_is_about_op(td_str line)
{
    return td_starts_with_one_of(line, TD_WORDS("target: ", "args[", "While executing %"));
}
