#include "extract/payload.h"

static const struct {
    const char *name;
    td_kind kind;
    const char *file;
} renamed[] = {
    {"fx_graph_runnable", TD_KIND_RUNNABLE, "fx_graph_runnable.py"},
    {"inductor_output_code", TD_KIND_OUTPUT_CODE, "output_code.py"},
    {"inductor_aot_code", TD_KIND_AOTI_WRAPPER, "wrapper.cpp"},
    {"inductor_aot_wrapper_code", TD_KIND_AOTI_WRAPPER, "wrapper.cpp"},
    {"inductor_aot_kernel_code", TD_KIND_AOTI_KERNEL, "kernel.cpp"},
    {"dynamo_cpp_guards_str", TD_KIND_GUARDS, "guards.txt"},
    {"dynamo_guards", TD_KIND_GUARDS, "guards.json"},
};

td_kind td_payload_kind(td_str name)
{
    for (size_t i = 0; i < TD_COUNT(renamed); i++)
        if (td_str_is(name, renamed[i].name))
            return renamed[i].kind;
    if (td_str_ends_any(name, "_graph|_pre_grad|_post_grad|_split_child|exported_program"))
        return TD_KIND_GRAPH;
    if (td_str_starts_any(name, "fx_graph_cache_|fx_graph_bundled_cache_|aotautograd_cache_"))
        return TD_KIND_CACHE_KEY;
    return TD_KIND_OTHER;
}

static void name_file(td_buf *file, const td_artifact *artifact, const char *extension)
{
    for (size_t i = 0; i < TD_COUNT(renamed); i++) {
        if (td_same(artifact->name, renamed[i].name)) {
            td_buf_puts(file, renamed[i].file);
            return;
        }
    }
    for (const char *c = artifact->name; *c; c++)
        td_buf_putc(file, (char)(*c == '/' ? '_' : *c));
    td_buf_printf(file, ".%s", artifact->kind == TD_KIND_GRAPH ? "py" : extension);
}

td_error *td_add_payload(td_dig *dig, td_window *window, td_artifact artifact,
                         const char *extension)
{
    artifact.kind = td_payload_kind(td_str_of(artifact.name));
    TD_AUTO(td_buf) file = {0};
    name_file(&file, &artifact, extension);
    const td_artifact *added = td_dig_add_artifact(dig, artifact, NULL, td_buf_str(&file));
    if (!added)
        return td_error_no_memory();
    bool holds_kernels = added->kind == TD_KIND_OUTPUT_CODE || added->kind == TD_KIND_AOTI_WRAPPER;
    return holds_kernels ? td_add_kernels(dig, window, added) : NULL;
}

td_error *td_add_text(td_dig *dig, td_artifact artifact, td_str text, const char *extension)
{
    if (td_dig_wants(dig, TD_SKIP_ARTIFACTS))
        TD_TRY(td_spool_add(&dig->spool, text, &artifact.content.span));
    artifact.size = text.size;
    TD_AUTO(td_window) window = {0};
    return td_add_payload(dig, &window, artifact, extension);
}

td_error *td_add_file(td_dig *dig, td_artifact artifact, td_str text, const char *file)
{
    if (td_dig_wants(dig, TD_SKIP_ARTIFACTS))
        TD_TRY(td_spool_add(&dig->spool, text, &artifact.content.span));
    artifact.size = text.size;
    td_dig_add_artifact(dig, artifact, NULL, td_str_of(file));
    return NULL;
}

void td_read_versions(td_dig *dig, td_str script)
{
    static const char *const lines[][2] = {
        {"torch", "\n# torch version: "},
        {"cuda", "\n# torch cuda version: "},
    };
    td_str rest;
    for (size_t i = 0; i < TD_COUNT(lines); i++)
        if (td_str_cut(script, lines[i][1], NULL, &rest))
            td_dig_set_version(dig, lines[i][0], td_str_before(rest, "\n"));
    td_str gpu;
    if (td_str_cut(script, "\n# GPU Hardware Info: \n# ", NULL, &rest) &&
        td_str_cut(td_str_before(rest, "\n"), " : ", &gpu, NULL))
        td_dig_set_version(dig, "gpu", gpu);
}

td_error *td_add_failing_command(td_dig *dig, size_t index, uint64_t line)
{
    const td_failure *failure = index < dig->failures.count ? &dig->failures.items[index] : NULL;
    td_str command;
    if (!failure || !td_str_cut(td_str_of(failure->info.message), "\nCommand:\n", NULL, &command))
        return NULL;
    td_artifact artifact = {.name = "failing_command",
                            .kind = TD_KIND_COMMAND,
                            .compile = failure->compile,
                            .rank = failure->info.rank,
                            .source = failure->source,
                            .line = line};
    return td_add_file(dig, artifact, td_str_trim(td_str_before(command, "\nOutput:")),
                       "failing_command.txt");
}
