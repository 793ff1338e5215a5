#include "repro/gather.h"

#include "analysis/describe.h"
#include "base/text.h"
#include "extract/load.h"
#include "model/advice.h"
#include "pytorch/cache_keys.h"
#include "pytorch/records.h"
#include "pytorch/source_files.h"
#include "repro/machine.h"
#include "text/error_message.h"

typedef struct {
    td_arena *arena;
    td_dig *dig;
    td_subject subject;
    td_evidence *e;
    const char *source; /* Where the graph was found, in words. */
} gatherer;

static td_error *load(gatherer *g, const td_artifact *artifact, td_str *out)
{
    return td_load_text(g->dig, g->arena, artifact, out);
}

static td_error *try_graph(gatherer *g, const td_artifact *artifact, const td_fx_graph **out)
{
    td_str text;
    td_error *error = load(g, artifact, &text);
    if (!error)
        error = td_fx_parse(g->arena, text, out);
    if (!td_error_is_damage(error))
        return error;
    td_error_free(error);
    return NULL;
}

static const td_artifact *text_of(const gatherer *g, td_role role)
{
    return td_unit_artifact(g->subject.unit, role);
}

static bool is_ahead_of_time(const gatherer *g)
{
    TD_EACH (setting, g->e->runnable.settings)
        if (td_setting_kind_of(setting->name) == TD_SETTING_AOTI_OUTPUT)
            return true;
    return g->subject.compile->is_ahead_of_time;
}

/* The graphs that would do, best first. One may be cut short, or missing from a console. */
static const td_role graph_roles[] = {
    TD_ROLE_POST_GRAD_INPUT,  TD_ROLE_AOT_GRAPH,
    TD_ROLE_POST_GRAD_OUTPUT, /* Its annotations tell the results of custom ops... */
    TD_ROLE_RUNNABLE,         /* ...and this one has none. */
    TD_ROLE_DYNAMO_GRAPH,     TD_ROLE_PRE_GRAD_INPUT,
};

/* What fails outside Inductor shows only on the whole way from Dynamo's graph. */
static bool stopped_outside_inductor(const gatherer *g)
{
    const td_unit *unit = g->subject.unit;
    td_stage stage = g->subject.failure ? g->subject.failure->stage : TD_STAGE_UNKNOWN;
    if (td_unit_is_backward(unit))
        return false;
    if (stage == TD_STAGE_INDUCTOR && td_unit_artifact(unit, TD_ROLE_AOT_GRAPH))
        return false;
    return td_unit_stage(unit) != TD_STAGE_INDUCTOR || stage == TD_STAGE_AOTAUTOGRAD;
}

static td_artifacts list_candidates(const gatherer *g)
{
    td_artifacts candidates = {0};
    const td_unit *unit = g->subject.unit;
    if (g->subject.graph) {
        TD_PUSH(g->arena, candidates, (td_artifact *)g->subject.graph);
        return candidates;
    }
    td_artifact *dynamos = td_unit_artifact(unit, TD_ROLE_DYNAMO_GRAPH);
    if (dynamos && stopped_outside_inductor(g))
        TD_PUSH(g->arena, candidates, dynamos);
    for (size_t i = 0; i < TD_COUNT(graph_roles); i++)
        if (td_unit_artifact(unit, graph_roles[i]))
            TD_PUSH(g->arena, candidates, td_unit_artifact(unit, graph_roles[i]));
    return candidates;
}

static td_error *parse_best_graph(gatherer *g)
{
    td_artifacts candidates = list_candidates(g);
    const char *problem = "it holds no graph that can be compiled by itself";
    TD_EACH (candidate, candidates) {
        td_str text;
        const td_artifact *artifact = *candidate;
        td_error *error = load(g, artifact, &text);
        if (!error)
            error = td_fx_parse(g->arena, text, &g->e->graph);
        g->e->role = artifact->role ? artifact->role : TD_ROLE_POST_GRAD_INPUT;
        g->e->is_edited = artifact->integrity == TD_MISMATCH;
        g->e->is_from_package = strcmp(artifact->name, TD_EXPORTED_GRAPH) == 0;
        g->source = td_format(g->arena, "%s in %s", artifact->name, artifact->source->name);
        if (!td_error_is_damage(error))
            return error;
        problem = td_format(g->arena, "%s: %s", artifact->path, td_error_message(error));
        td_error_free(error);
    }
    const char *where = g->subject.compile->where;
    return td_error_new(TD_ERR_NO_ANSWER, "no repro can be made from the compile%s%s: %s.\n%s",
                        where ? " at " : "", where ? where : "", problem,
                        td_advice_on_graphs(g->dig));
}

/* Only a runnable has the values of an ATen graph's constants, and the joint passes fold small ones
 * into the code. Dynamo's graph still has the lines that make them. */
static void prefer_graph_with_constants(gatherer *g)
{
    td_evidence *e = g->e;
    if (g->subject.graph || !e->dynamo_graph || e->direction != TD_INFERENCE ||
        e->role != TD_ROLE_AOT_GRAPH || e->constants.entries.count)
        return;
    TD_EACH (node, e->graph->body) {
        if ((*node)->known->kind != TD_OP_LIFTS_CONSTANT)
            continue;
        const td_artifact *artifact = text_of(g, TD_ROLE_DYNAMO_GRAPH);
        e->graph = e->dynamo_graph;
        e->role = artifact->role;
        e->is_edited = artifact->integrity == TD_MISMATCH;
        g->source = td_format(g->arena, "%s in %s", artifact->name, artifact->source->name);
        return;
    }
}

/* The texts that have no role. Of several attempts, the last counts. */
static td_error *read_side_texts(gatherer *g)
{
    const td_artifact *guards = NULL, *metadata = NULL;
    TD_EACH (artifact, g->subject.compile->artifacts) {
        if ((*artifact)->kind == TD_KIND_GUARDS)
            guards = *artifact;
        else if (td_same((*artifact)->name, TD_FW_METADATA_RECORD))
            metadata = *artifact;
    }
    td_str text;
    TD_TRY(load(g, guards, &text));
    td_read_guarded_state(text, &g->e->state);
    TD_TRY(load(g, metadata, &text));
    g->e->autograd = td_fw_metadata_parse(g->arena, text);
    return NULL;
}

static bool has_components(const td_lookup *lookup)
{
    return lookup && lookup->cache == TD_CACHE_FX && lookup->components.count;
}

/* A failed compile logs no key, so the process's previous one has to speak for it. */
static const td_lookup *find_key(const gatherer *g)
{
    const td_compile *subject = g->subject.compile;
    const td_lookup *found = g->subject.unit ? g->subject.unit->lookup : NULL;
    if (has_components(found))
        return found;
    found = NULL;
    TD_EACH (compile, subject->process->compiles) {
        TD_EACH (lookup, (*compile)->lookups)
            found = has_components(*lookup) ? *lookup : found;
        if (*compile == subject)
            break;
    }
    return found;
}

static void read_settings(gatherer *g)
{
    td_evidence *e = g->e;
    const td_compile *compile = g->subject.compile;
    const td_lookup *key = find_key(g);
    e->key_is_earlier = key && key->compile && key->compile != compile;
    bool from_key = key && (!key->compile || key->compile == compile || !compile->settings.count);
    for (size_t i = 0; key && i < key->components.count; i++) {
        const td_component *component = key->components.items[i];
        td_str name = td_str_of(component->name), value = td_str_trim(td_str_of(component->value));
        td_read_global_state(name, value, &e->state);
        if (from_key && td_take_inductor_setting(&name))
            TD_PUSH(g->arena, e->inductor_settings, (td_assignment){name, value});
    }
    TD_EACH (setting, compile->settings)
        if (!from_key)
            TD_PUSH(g->arena, e->inductor_settings,
                    (td_assignment){td_str_of(setting->name), td_str_of(setting->value)});
}

static td_strs items_of(gatherer *g, const char *list)
{
    return td_py_item_texts(g->arena, td_py_parse(g->arena, td_str_of(list)));
}

static void read_inputs(gatherer *g, const td_attempt *attempt)
{
    TD_EACH (symbol, attempt->symbols)
        TD_PUSH(g->arena, g->e->symbols,
                (td_assignment){td_str_of(symbol->name), td_str_of(symbol->value)});
    TD_EACH (tensor, attempt->tensors) {
        td_str key = td_placeholder_key(g->arena, td_str_of(tensor->source));
        td_real_tensor *real = TD_TABLE_OBJECT(g->arena, &g->e->tensors, key, td_real_tensor);
        td_str offset = td_str_of(tensor->offset);
        if (real)
            *real = (td_real_tensor){items_of(g, tensor->sizes),
                                     items_of(g, tensor->strides),
                                     td_str_of(tensor->storage),
                                     td_str_all(offset, td_is_digit) ? offset : TD_LITERAL(""),
                                     tensor->requires_grad,
                                     tensor->is_leaf};
    }
}

static td_error *read_kernels(gatherer *g, const td_unit *unit)
{
    TD_EACH (kernel, unit->kernels) {
        td_str text;
        TD_TRY(load(g, (*kernel)->source, &text));
        td_table_set(g->arena, &g->e->kernels, td_str_of((*kernel)->name), text.data);
    }
    return NULL;
}

td_logged_error td_logged_error_of(const td_subject *subject)
{
    if (!subject->failure)
        return (td_logged_error){0};
    td_str message = td_str_of(subject->failure->message);
    td_str first = td_text_first_line(message), cause = td_message_cause_line(message);
    return (td_logged_error){subject->failure->type, first,
                             cause.data == first.data ? TD_LITERAL("") : cause,
                             td_str_of(subject->failure->raised_in)};
}

static const char *describe_machine(const gatherer *g)
{
    td_machine machine = {0};
    TD_EACH (input, g->dig->model.inputs)
        if ((*input)->run == td_run_of(g->subject.compile))
            td_machine_from_report(&machine, &(*input)->machine);
    if (g->subject.failure)
        td_machine_from_command(&machine, td_str_of(g->subject.failure->message));
    TD_EACH (node, g->e->graph->body)
        if ((*node)->source)
            td_machine_from_path(&machine, (*node)->source->file);
    return td_describe_machine(g->arena, &machine);
}

static td_origin origin_of(const gatherer *g)
{
    const td_failure *failure = g->subject.failure;
    const td_compile *compile = g->subject.compile;
    return (td_origin){
        .title = failure ? td_describe_failure(g->arena, failure)
                         : td_describe_compile(g->arena, compile),
        .where = failure ? failure->where : compile->where,
        .artifact = g->source,
        .versions = td_describe_versions(g->arena, &td_run_of(compile)->versions),
        .machine = describe_machine(g),
        .graph_is_guessed = failure && !failure->compile,
        .never_ended = compile->status == TD_COMPILE_INCOMPLETE,
    };
}

/* A pass, lowering or backend of the user's. While tracing, such a line is the model's. */
static bool is_in_users_addition(const td_failure *failure)
{
    return failure->during == TD_DURING_COMPILE && failure->stage > TD_STAGE_DYNAMO &&
           failure->stage != TD_STAGE_EXPORT &&
           td_owner_of_place(failure->raised_at) == TD_OWNER_USER &&
           !td_same(failure->raised_at, failure->where) &&
           !td_same(failure->raised_at, failure->op_where) && !td_failure_is_interrupt(failure);
}

static void read_failure(const td_failure *failure, td_evidence *out)
{
    out->failed_at_run_time = failure->during == TD_DURING_RUN;
    out->failed_op = td_str_of(failure->is_op_inferred ? NULL : failure->op);
    out->users_addition = td_str_of(is_in_users_addition(failure) ? failure->raised_at : NULL);
}

td_error *td_gather_evidence(td_arena *arena, td_dig *dig, const td_subject *subject,
                             td_evidence *out)
{
    gatherer g = {.arena = arena, .dig = dig, .subject = *subject, .e = out};
    const td_unit *unit = subject->unit;
    TD_TRY(parse_best_graph(&g));
    TD_TRY(td_load_details(dig, subject->compile));
    out->direction = unit ? unit->direction : TD_FORWARD;

    td_str runnable;
    const td_fx_graph *module = NULL;
    TD_TRY(load(&g, text_of(&g, TD_ROLE_RUNNABLE), &runnable));
    TD_TRY(load(&g, text_of(&g, TD_ROLE_WRAPPER), &out->wrapper));
    TD_TRY(try_graph(&g, text_of(&g, TD_ROLE_RUNNABLE), &module));
    TD_TRY(try_graph(&g, text_of(&g, TD_ROLE_DYNAMO_GRAPH), &out->dynamo_graph));
    if (out->role == TD_ROLE_AOT_GRAPH)
        TD_TRY(try_graph(&g, text_of(&g, TD_ROLE_POST_GRAD_OUTPUT), &out->lowered_graph));
    out->runnable = td_runnable_parse(arena, runnable);
    if (module)
        out->constants = module->attributes;
    read_inputs(&g, unit ? unit->attempt : td_last_attempt(subject->compile));
    read_settings(&g);
    TD_TRY(read_side_texts(&g));
    prefer_graph_with_constants(&g);
    TD_TRY(td_gather_gpu(arena, dig, subject, &out->gpu));

    const td_run *run = td_run_of(subject->compile);
    out->origin = origin_of(&g);
    out->error = td_logged_error_of(subject);
    out->release = td_release_parse(td_str_of(td_table_get(&run->versions, TD_LITERAL("torch"))));
    out->is_ahead_of_time = is_ahead_of_time(&g);
    if (subject->failure)
        read_failure(subject->failure, out);
    out->backend = subject->failure && subject->failure->backend
                       ? td_str_of(subject->failure->backend)
                       : out->runnable.backend;
    TD_EACH (process, run->processes)
        if ((*process)->rank < INT32_MAX)
            out->ranks = TD_MAX(out->ranks, (*process)->rank + 1);
    return unit ? read_kernels(&g, unit) : NULL;
}
