#include "pytorch/settings.h"

#include "base/words.h"

#define INDUCTOR TD_INDUCTOR_CONFIG
#define DYNAMO "torch._dynamo.config."
#define FUNCTORCH "torch._functorch.config."

typedef struct {
    const char *name;
    td_release first, last;
    const char *value;
} setting_default;

#include "pytorch/setting_defaults.inc"

/* The settings and variables that are not TD_SETTING_COMPILATION. A name that ends with a dot
 * stands for a whole section. The first row that fits counts. */
static const struct {
    const char *name;
    td_setting_kind kind;
} settings[] = {
    {INDUCTOR "trace.", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "compile_threads", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "worker_start_method", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "torchinductor_worker_logpath", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "worker_log_path", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "worker_suppress_logging", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "quiesce_async_compile_pool", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "quiesce_async_compile_time", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "compile_worker_wait_timeout", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "compile_worker_watchdog_interval_seconds", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "debug", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "debug_fusion", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "debug_ir_traceback", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "disable_progress", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "verbose_progress", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "developer_warnings", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "is_nightly_or_source", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "save_args", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "TYPE_CHECKING", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "_save_config_ignore", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "_cache_config_ignore_prefix", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "_cache_config_factory_keys", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "_cache_config_serializer", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "force_disable_caches", TD_SETTING_CACHES_OFF},
    {INDUCTOR "fx_graph_cache", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "fx_graph_remote_cache", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "autotune_remote_cache", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "bundled_autotune_remote_cache", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "non_blocking_remote_cache_write", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "bundle_triton_into_fx_graph_cache", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "remote_gemm_autotune_cache", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "global_cache_dir", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "autoheuristic_log_path", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "log_tlparse", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "cpp.cxx", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "cuda.cutlass_dir", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "cutlass.cutlass_dir", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "xpu.cutlass_dir", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "rocm.ck_dir", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "triton.proton_output_dir", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "aot_inductor.repro_level", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "aot_inductor.serialized_in_spec", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "aot_inductor.serialized_out_spec", TD_SETTING_HOUSEKEEPING},
    {INDUCTOR "aot_inductor.output_path", TD_SETTING_AOTI_OUTPUT},
    {INDUCTOR "aot_inductor.package", TD_SETTING_AOTI_ENTRY},
    {INDUCTOR "aot_inductor.", TD_SETTING_AOTI_ONLY},
    {INDUCTOR "cpp_wrapper", TD_SETTING_AOTI_ENTRY},
    {INDUCTOR "triton.store_cubin", TD_SETTING_AOTI_IMPLIED},
    {INDUCTOR "triton.autotune_at_compile_time", TD_SETTING_AOTI_IMPLIED},
    {INDUCTOR "triton.autotune_cublasLt", TD_SETTING_AOTI_IMPLIED},
    {DYNAMO "verbose", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "suppress_errors", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "base_dir", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "debug_dir_root", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "log_file_name", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "log_compilation_metrics", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "log_graph_in_out_metadata", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "repro_after", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "repro_level", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "repro_forward_only", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "repro_ignore_non_fp", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "repro_tolerance", TD_SETTING_HOUSEKEEPING},
    {DYNAMO "_save_config_ignore", TD_SETTING_HOUSEKEEPING},
    {DYNAMO, TD_SETTING_TRACING},
    {FUNCTORCH "debug_partitioner", TD_SETTING_HOUSEKEEPING},
    {FUNCTORCH "enable_autograd_cache", TD_SETTING_HOUSEKEEPING},
    {FUNCTORCH "enable_remote_autograd_cache", TD_SETTING_HOUSEKEEPING},
    {FUNCTORCH "bundled_autograd_cache", TD_SETTING_HOUSEKEEPING},
    {FUNCTORCH "force_autograd_cache", TD_SETTING_HOUSEKEEPING},
    {FUNCTORCH "strict_autograd_cache", TD_SETTING_HOUSEKEEPING},
    {FUNCTORCH "memory_budget_pareto_dir", TD_SETTING_HOUSEKEEPING},
    {"TORCH_TRACE", TD_SETTING_HOUSEKEEPING},
    {"TORCH_COMPILE_DEBUG", TD_SETTING_HOUSEKEEPING},
    {"INDUCTOR_PROVENANCE", TD_SETTING_HOUSEKEEPING},
    {"TORCHDYNAMO_SUPPRESS_ERRORS", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_COMPILE_THREADS", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_WORKER_START", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_WORKER_LOGPATH", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_FORCE_DISABLE_CACHES", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_FX_GRAPH_CACHE", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_FX_GRAPH_CACHE_DEFAULT", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_AUTOGRAD_CACHE", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_AUTOTUNE_REMOTE_CACHE", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_BUNDLED_AUTOTUNE_REMOTE_CACHE", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_NON_BLOCKING_REMOTE_CACHE_WRITE", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_BUNDLE_TRITON_INTO_FX_GRAPH_CACHE", TD_SETTING_HOUSEKEEPING},
    {"TORCHINDUCTOR_DEBUG_FUSION", TD_SETTING_HOUSEKEEPING},
    {"TRITON_CACHE_MANAGER", TD_SETTING_HOUSEKEEPING},
    {"TRITON_REMOTE_CACHE_BACKEND", TD_SETTING_HOUSEKEEPING},
};

/* Any program may set a variable, so they cannot all be listed. These are the compiler's... */
static const char *const variable_prefixes[] = {
    "TORCHINDUCTOR_", "TORCHDYNAMO_", "AOT_INDUCTOR_", "AOTINDUCTOR_",
    "INDUCTOR_",      "TRITON_",      "TORCH_ALLOW_",  NULL};

/* ...unless one of these is a whole word of the name. */
static const char *const housekeeping_words[] = {"DIR",     "PATH",     "HOME",  "LOG",     "LOGS",
                                                 "LOGGING", "VERBOSE",  "REPRO", "VERSION", "TOKEN",
                                                 "SECRET",  "PASSWORD", "KEY",   NULL};

td_setting_kind td_setting_kind_of(td_str name)
{
    for (size_t i = 0; i < TD_COUNT(settings); i++) {
        bool is_section = td_str_ends(td_str_of(settings[i].name), ".");
        if (is_section ? td_str_starts(name, settings[i].name) : td_str_is(name, settings[i].name))
            return settings[i].kind;
    }
    return TD_SETTING_COMPILATION;
}

td_setting_kind td_variable_kind_of(td_str name)
{
    for (td_str rest = name, word; td_str_next(&rest, "_", &word);)
        if (td_is_one_of(word, housekeeping_words))
            return TD_SETTING_HOUSEKEEPING;
    td_setting_kind kind = td_setting_kind_of(name);
    return kind != TD_SETTING_COMPILATION || td_starts_with_one_of(name, variable_prefixes)
               ? kind
               : TD_SETTING_FOREIGN;
}

td_release td_release_parse(td_str version)
{
    int major = td_str_to_index(td_str_take(&version, td_is_digit));
    int minor =
        td_str_eat(&version, ".") ? td_str_to_index(td_str_take(&version, td_is_digit)) : -1;
    return major > 0 && major < 100 && minor >= 0 && minor < 100 ? 100 * major + minor : 0;
}

typedef struct {
    td_release first, last;
} release_range;

/* The release itself if it was recorded, and otherwise its neighbours. */
static release_range recorded_around(td_release release)
{
    release_range range = {recorded_releases[0],
                           recorded_releases[TD_COUNT(recorded_releases) - 1]};
    for (size_t i = 0; release && i < TD_COUNT(recorded_releases); i++) {
        if (recorded_releases[i] <= release)
            range.first = recorded_releases[i];
        if (recorded_releases[i] >= release)
            range.last = TD_MIN(range.last, recorded_releases[i]);
    }
    return range;
}

/* The rows are sorted by name. */
static size_t first_row_of(td_str name)
{
    size_t low = 0, high = TD_COUNT(setting_defaults);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (td_str_compare(td_str_of(setting_defaults[middle].name), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool td_inductor_setting_is_default(td_str name, td_str value, td_release release)
{
    release_range range = recorded_around(release);
    bool is_known = false;
    for (size_t i = first_row_of(name);
         i < TD_COUNT(setting_defaults) && td_str_is(name, setting_defaults[i].name); i++) {
        const setting_default *row = &setting_defaults[i];
        if (row->last < range.first || row->first > range.last)
            continue;
        if (!row->value || td_str_is(value, row->value))
            return true;
        is_known = true;
    }
    return !is_known &&
           td_is_one_of(value, TD_WORDS("", "False", "None", "{}", "[]", "()", "set()"));
}

bool td_setting_needs_gpu(td_str name, td_str value)
{
    static const char *const lists_of_backends[] = {
        INDUCTOR "max_autotune_gemm_backends", INDUCTOR "max_autotune_conv_backends",
        "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_BACKENDS", "TORCHINDUCTOR_MAX_AUTOTUNE_CONV_BACKENDS",
        NULL};
    static const char *const sections[] = {INDUCTOR "triton.cudagraph",
                                           INDUCTOR "cuda.",
                                           INDUCTOR "cutlass.",
                                           INDUCTOR "rocm.",
                                           INDUCTOR "xpu.",
                                           NULL};
    if (td_is_one_of(name, lists_of_backends))
        return !td_has_one_of(value, TD_WORDS("ATEN", "aten", "ATen"));
    return td_starts_with_one_of(name, sections) ||
           td_is_one_of(name, TD_WORDS(INDUCTOR "autotune_in_subproc", "TORCHINDUCTOR_CUDAGRAPHS",
                                       "TORCHINDUCTOR_AUTOTUNE_IN_SUBPROC"));
}
