/* The messages of TORCH_LOGS. Each line of one has the same prefix; its first says what it is. */
#include <math.h>

#include "base/text.h"
#include "extract/console/state.h"
#include "extract/payload.h"
#include "extract/reasons.h"

typedef struct {
    td_console *console;
    td_logger *logger;
    td_str first_line, body, text;
    const char *name;
} message;

struct td_message_kind {
    const char *starts;
    td_error *(*read)(const message *m);
    const char *name;
};

static td_compile *begin_compile(const message *m, td_str id)
{
    td_dig *dig = m->console->dig;
    const td_logger *logger = m->logger;
    const char *name = id.size ? td_text_copy(&dig->arena, id) : NULL;
    td_compile *compile = td_dig_find_compile(dig, logger->pid, name, logger->time);
    if (compile && compile->source != m->console->source)
        return compile;
    compile = td_dig_add_compile(dig, m->console->source, name, logger->rank, NULL);
    td_dig_register_compile(dig, compile, logger->pid, logger->time);
    return compile;
}

/* `is_first_step` means that an id whose code is built already has come round again. */
static td_compile *compile_of(const message *m, bool is_first_step)
{
    td_logger *logger = m->logger;
    td_str id = td_str_before(td_buf_str(&logger->id), "_");
    td_compile *compile = td_table_get(&logger->compiles, id);
    bool has_code = false;
    if (compile && is_first_step)
        TD_EACH (artifact, compile->artifacts)
            has_code |= (*artifact)->kind == TD_KIND_OUTPUT_CODE ||
                        (*artifact)->kind == TD_KIND_AOTI_WRAPPER;
    if (!compile || has_code || (is_first_step && compile->status == TD_COMPILE_FAILED)) {
        compile = begin_compile(m, id);
        td_table_set(&m->console->arena, &logger->compiles, id, compile);
    }
    if (compile && compile->source == m->console->source)
        compile->last_time = TD_MAX(compile->last_time, logger->time);
    logger->has_finished &= compile == logger->latest;
    logger->latest = compile;
    logger->latest_line = logger->line;
    return compile;
}

/* A trace of the same process has all of this already. */
static bool is_repeat(const message *m, const td_compile *compile)
{
    return !compile || compile->source != m->console->source;
}

static td_artifact artifact_of(const message *m, td_compile *compile, const char *name)
{
    return (td_artifact){
        .name = name, .compile = compile, .source = m->console->source, .line = m->logger->line};
}

static const char *graph_name(td_str title)
{
    static const char *const titles[][2] = {
        {"Forward graph ", "aot_forward_graph"},
        {"Backward graph ", "aot_backward_graph"},
        {"Joint graph ", "aot_joint_graph"},
        {"BEFORE PRE GRAD", "before_pre_grad_graph"},
        {"AFTER POST GRAD", "inductor_post_grad_graph"},
        {"Compiled autograd graph", "compiled_autograd_graph"},
    };
    if (td_str_starts(title, "__compiled_fn"))
        return "dynamo_output_graph";
    for (size_t i = 0; i < TD_COUNT(titles); i++) {
        td_str rest = title;
        if (td_str_eat(&rest, titles[i][0]) &&
            (!rest.size || td_str_all(rest, td_is_digit) || td_str_is(rest, "(from cache)")))
            return titles[i][1];
    }
    return NULL;
}

static td_error *read_graph(const message *m)
{
    td_str title = m->first_line;
    if (td_str_is(td_str_trim(title), "TRACED GRAPH") &&
        td_str_cut(m->body, "===== ", NULL, &title))
        title = td_str_before(title, " =====");
    const char *name = graph_name(td_str_trim(title));
    size_t start = td_str_find(m->body, "class ");
    if (!name || start == TD_NOT_FOUND)
        return NULL;
    td_str graph = td_str_skip(m->body, start);
    bool is_first =
        td_same(name, "dynamo_output_graph") ||
        (m->logger->id.size == 0 && !td_str_has_any(td_str_of(name), "post_grad|backward"));
    td_compile *compile = compile_of(m, is_first);
    m->logger->has_finished = false;
    if (is_repeat(m, compile))
        return NULL;
    td_artifact artifact = artifact_of(m, compile, name);
    artifact.is_backward = td_same(name, "aot_backward_graph") ||
                           (td_same(name, "inductor_post_grad_graph") &&
                            td_str_has(td_str_before(graph, "):\n"), " tangents_"));
    return td_add_text(m->console->dig, artifact, graph, "py");
}

static td_error *read_code(const message *m)
{
    td_compile *compile = compile_of(m, false);
    if (is_repeat(m, compile))
        return NULL;
    bool is_cpp = td_same(m->name, "inductor_output_code") &&
                  td_str_has(m->body, "AOTInductorModel") && !td_str_has(m->body, "\ndef ");
    td_artifact artifact = artifact_of(m, compile, is_cpp ? "inductor_aot_code" : m->name);
    artifact.is_backward = td_str_has(td_str_head(m->body, 100), "_backward'");
    return td_add_text(m->console->dig, artifact, m->body, "txt");
}

/* The message comes twice, and at info level only once the code has been built. */
static td_error *read_code_written(const message *m)
{
    compile_of(m, false);
    m->logger->has_finished |= m->logger->level == 'I';
    return NULL;
}

static td_error *read_kernel(const message *m)
{
    td_compile *compile = compile_of(m, false);
    if (!compile)
        return NULL;
    td_str source = td_str_before(m->body, "\nmetadata: {"), name = TD_LITERAL("kernel");
    if (td_str_cut(source, "def ", NULL, &name))
        name = td_str_take(&name, td_is_word);
    td_artifact artifact = artifact_of(m, compile, "kernel");
    artifact.kind = TD_KIND_KERNEL;
    return td_add_file(
        m->console->dig, artifact, source,
        td_format(&m->console->arena, "logged_kernels/%.*s.%s", TD_FMT(name), m->name));
}

static td_error *read_recompile(const message *m)
{
    td_dig *dig = m->console->dig;
    td_compile *compile = compile_of(m, true);
    td_str function, where, rest = m->body, line;
    if (is_repeat(m, compile))
        return NULL;
    if (td_str_cut(td_str_skip(m->first_line, strlen("Recompiling function ")), " in ", &function,
                   &where)) {
        compile->function = td_text_copy(&dig->arena, function);
        compile->where = td_text_copy(&dig->arena, td_str_trim(where));
    }
    while (td_str_next_line(&rest, &line)) {
        line = td_str_trim(line);
        if (td_str_eat(&line, "- "))
            td_dig_add_reason(dig, &dig->recompiles, compile, line, (td_str){0});
    }
    return NULL;
}

static td_error *read_recompile_limit(const message *m)
{
    td_str function = {0};
    td_str_cut(m->body, "function: ", NULL, &function);
    td_dig_remark(m->console->dig, m->console->source,
                  td_format(&m->console->arena, "%.*s, so %.*s now runs without compiling.",
                            TD_FMT(m->first_line), TD_FMT(td_text_first_line(function))));
    return NULL;
}

static td_error *read_graph_break(const message *m)
{
    td_compile *compile = compile_of(m, false);
    if (!is_repeat(m, compile))
        td_add_graph_break(m->console->dig, compile, m->text);
    return NULL;
}

/* "WON'T CONVERT NAME FILE line N". Below the level of a warning it is an ordinary fallback. */
static td_error *read_suppressed_error(const message *m)
{
    td_str rest = td_str_trim(td_str_skip(m->first_line, strlen("WON'T CONVERT "))), line = {0};
    td_frame place = {0};
    if (m->logger->level != 'W')
        return NULL;
    td_str_next(&rest, " ", &place.function);
    td_str_rcut(rest, " line ", &place.file, &line);
    place.line = td_str_to_index(line);
    td_str traceback = m->body;
    td_str_cut(traceback, "TorchDynamo Stack Trace", NULL, &traceback);
    traceback = td_str_skip(traceback, td_str_has(traceback, "Traceback (")
                                           ? td_str_find(traceback, "Traceback (")
                                           : 0);
    /* The next error is another compile's, whether or not that one logs anything. */
    td_error *error = td_console_add_failure(m->console, traceback, m->logger->rank,
                                             m->logger->line, m->logger, place);
    m->logger->latest = NULL;
    return error;
}

static td_str key_in(td_str line)
{
    td_str key = {0};
    td_str_cut(line, "for key ", NULL, &key);
    return td_str_take(&key, td_is_dotted);
}

static td_lookup *add_lookup(const message *m, td_cache cache, td_str key, td_state state)
{
    td_dig *dig = m->console->dig;
    td_logger *logger = m->logger;
    td_compile *compile = compile_of(m, false);
    td_lookup lookup = {cache,
                        state,
                        key.size ? td_text_copy(&dig->arena, key) : NULL,
                        .seconds = NAN,
                        .compile = compile,
                        .rank = logger->rank,
                        .pid = logger->pid,
                        .source = m->console->source};
    for (size_t i = dig->lookups.count; compile && is_repeat(m, compile) && i > 0; i--) {
        td_lookup *known = dig->lookups.items[i - 1];
        if (known->compile == compile && known->cache == cache &&
            (!key.size || td_same(known->key, lookup.key))) {
            td_dig_complete_lookup(dig, known);
            return logger->lookups[cache] = known;
        }
    }
    return logger->lookups[cache] = td_dig_add_lookup(dig, lookup);
}

static td_error *read_key(const message *m)
{
    td_str key = key_in(m->first_line);
    /* PyTorch 2.4's AOTAutograd cache prints the other cache's heading. */
    bool is_fx = td_str_starts(key, "f");
    td_dig_gather_lines(m->console->dig, m->body);
    const td_lookup *lookup =
        add_lookup(m, is_fx ? TD_CACHE_FX : TD_CACHE_AOTAUTOGRAD, key, TD_STATE_UNKNOWN);
    if (!lookup || is_repeat(m, lookup->compile))
        return NULL;
    return td_add_text(
        m->console->dig,
        artifact_of(m, lookup->compile, is_fx ? "fx_graph_cache_key" : "aotautograd_cache_key"),
        m->body, "txt");
}

static td_error *read_outcome(const message *m)
{
    td_cache cache = td_str_starts(m->first_line, "fx") ? TD_CACHE_FX : TD_CACHE_AOTAUTOGRAD;
    td_state state = td_str_has(m->first_line, "cache hit") ? TD_STATE_HIT : TD_STATE_MISS;
    td_str key = key_in(m->first_line);
    td_lookup *open = m->logger->lookups[cache];
    if (!open || !td_str_is(key, open->key))
        add_lookup(m, cache, key, state);
    else if (open->state == TD_STATE_UNKNOWN)
        open->state = state;
    m->logger->lookups[cache] = NULL;
    return NULL;
}

static td_error *read_bypass(const message *m)
{
    td_str reason = td_str_trim(m->text);
    bool is_fx = td_str_eat(&reason, "Bypassing FX Graph Cache because '");
    if (is_fx)
        td_str_eat_end(&reason, "'");
    else
        td_str_cut(reason, "due to: ", NULL, &reason);
    td_cache cache = is_fx ? TD_CACHE_FX : TD_CACHE_AOTAUTOGRAD;
    td_lookup *lookup = m->logger->lookups[cache];
    if (!lookup || lookup->state != TD_STATE_UNKNOWN || lookup->compile != compile_of(m, false))
        lookup = add_lookup(m, cache, TD_LITERAL(""), TD_STATE_BYPASS);
    if (lookup && lookup->source == m->console->source) {
        lookup->state = TD_STATE_BYPASS;
        lookup->reason = td_text_copy(&m->console->dig->arena, reason);
    }
    m->logger->lookups[cache] = NULL;
    return NULL;
}

/* "create_symbol s0 = 8 for SOURCE", kept as the record that a trace would have. */
static td_error *read_symbol(const message *m)
{
    td_dig *dig = m->console->dig;
    td_str rest = td_str_skip(m->first_line, strlen("create_symbol "));
    td_str symbol = td_str_take(&rest, td_is_word);
    td_str value = td_str_eat(&rest, " = ") ? td_str_take(&rest, td_is_digit) : TD_LITERAL("");
    td_compile *compile = compile_of(m, false);
    if (is_repeat(m, compile) || value.size == 0 || !td_dig_wants(dig, TD_SKIP_ARTIFACTS))
        return NULL;
    td_artifact **records = &m->logger->records;
    if (!*records || (*records)->compile != compile)
        *records = td_dig_add_artifact(dig, artifact_of(m, compile, "records"), NULL,
                                       TD_LITERAL("records.jsonl"));
    td_piece piece = {0};
    const char *json = td_format(&m->console->arena,
                                 "{\"create_symbol\": {\"symbol\": \"%.*s\", \"val\": \"%.*s\"}}",
                                 TD_FMT(symbol), TD_FMT(value));
    TD_TRY(td_spool_add(&dig->spool, td_str_of(json), &piece.content.span));
    if (*records)
        TD_PUSH(&dig->arena, (*records)->pieces, piece);
    return NULL;
}

static const td_message_kind kinds[] = {
    {"TRACED GRAPH|Forward graph (from|Backward graph (from|Joint graph (from", read_graph},
    {"Output code:", read_code, "inductor_output_code"},
    {"Output wrapper code:|AOT wrapper code:", read_code, "inductor_aot_wrapper_code"},
    {"Output kernel code:|AOT kernel code:", read_code, "inductor_aot_kernel_code"},
    {"Output code written to", read_code_written},
    {"Triton Kernel:|Triton compilation failed:|Halide Kernel:|CuteDSL Kernel:|Pallas Kernel:",
     read_kernel, "py"},
    {"CPP Kernel:|CPP+Bindings Kernel:|CUDA Kernel:|ROCm Kernel:|XPU Kernel:", read_kernel, "cpp"},
    {"Recompiling function ", read_recompile},
    {"torch._dynamo hit config.", read_recompile_limit},
    {"Graph break in user code|Graph break: |Graph break (", read_graph_break},
    {"WON'T CONVERT ", read_suppressed_error},
    {"FX graph cache hash details|Autograd graph cache hash details", read_key},
    {"fx graph cache hit for|fx graph cache miss for|AOTAutograd cache hit for|AOTAutograd cache "
     "miss for",
     read_outcome},
    {"Bypassing FX Graph Cache because|Bypassing autograd cache due to", read_bypass},
    {"create_symbol ", read_symbol},
};

static td_error *end_message(td_console *console, td_logger *logger)
{
    const td_message_kind *kind = logger->kind;
    if (!kind)
        return NULL;
    logger->kind = NULL;
    message m = {console, logger, .text = td_buf_str(&logger->text), .name = kind->name};
    td_str_eat_end(&m.text, "\n");
    m.body = m.text;
    td_str_next_line(&m.body, &m.first_line);
    console->is_ours = true;
    return kind->read(&m);
}

td_error *td_console_end_messages(td_console *console)
{
    TD_EACH (entry, console->loggers.entries)
        if (entry->value)
            TD_TRY(end_message(console, entry->value));
    return NULL;
}

static bool is_in_id(char c) { return td_is_digit(c) || c == '/' || c == '_' || c == '!'; }

/* The text itself can start with brackets, so only what has the form of an id or a tag is one. */
static td_str eat_id_and_tag(td_str *text)
{
    td_str rest = *text, id = {0};
    if (td_str_eat(&rest, " [")) {
        td_str inside = td_str_take(&rest, is_in_id);
        if (td_str_has_any(inside, "/|!") && td_str_eat(&rest, "]")) {
            id = inside;
            *text = rest;
        }
    }
    rest = *text;
    if (td_str_eat(&rest, " [__") && td_str_take(&rest, td_is_word).size && td_str_eat(&rest, "]"))
        *text = rest;
    td_str_eat(text, " ");
    return id;
}

static const td_message_kind *kind_of(td_str text)
{
    for (size_t i = 0; text.size && !td_is_space(text.data[0]) && i < TD_COUNT(kinds); i++)
        if (td_str_starts_any(text, kinds[i].starts))
            return &kinds[i];
    return NULL;
}

static td_logger *find_logger(td_console *console, uint64_t pid, int rank)
{
    const uint64_t key[] = {pid, (uint64_t)rank};
    td_entry *entry =
        td_table_entry(&console->arena, &console->loggers, (td_str){(const char *)key, sizeof key});
    if (entry && !entry->value && (entry->value = TD_NEW(&console->arena, td_logger)))
        *(td_logger *)entry->value = (td_logger){.pid = pid, .rank = rank};
    return entry ? entry->value : NULL;
}

td_error *td_console_take_logged(td_console *console, td_str launcher, td_log_prefix prefix,
                                 td_str text)
{
    td_logger *logger = find_logger(console, prefix.pid, td_launcher_rank(launcher));
    if (!logger)
        return td_error_no_memory();
    td_str id = eat_id_and_tag(&text);
    console->is_ours |= td_str_has_any(prefix.site, "_dynamo|_inductor|_functorch");
    bool continues =
        logger->time == prefix.time && td_str_equal(td_buf_str(&logger->site), prefix.site);
    const td_message_kind *kind = kind_of(text);
    /* One call can log twice in a millisecond, but never two kinds of message. */
    if (!continues || (kind && (!logger->kind || kind == logger->kind))) {
        TD_TRY(end_message(console, logger));
        logger->site.size = logger->id.size = logger->text.size = 0;
        td_buf_add(&logger->site, prefix.site);
        td_buf_add(&logger->id, id);
        logger->kind = kind;
        logger->time = prefix.time;
        logger->level = prefix.level;
        logger->line = console->line;
    }
    if (!logger->kind)
        return NULL;
    td_buf_add(&logger->text, text);
    td_buf_putc(&logger->text, '\n');
    if (logger->text.size <= TD_TEXT_LIMIT)
        return NULL;
    td_warn(console->dig, console->source, logger->line, "limit",
            "the message is longer than the limit of %zu MiB, and was cut there",
            TD_TEXT_LIMIT >> 20);
    return end_message(console, logger);
}
