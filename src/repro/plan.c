#include "repro/plan.h"

void td_plan_note(td_plan *plan, td_names *list, const char *format, ...)
{
    TD_AUTO(td_buf) text = {0};
    va_list args;
    va_start(args, format);
    td_buf_vprintf(&text, format, args);
    va_end(args);
    if (td_table_first(&plan->arena, &plan->notes, td_buf_str(&text)))
        TD_PUSH(&plan->arena, *list, td_str_copy(&plan->arena, td_buf_str(&text)).data);
}

void td_plan_need(td_plan *plan, const char *helpers)
{
    for (td_str rest = td_str_of(helpers), name; td_str_next(&rest, "|", &name);)
        td_table_first(&plan->arena, &plan->helpers, name);
}

td_error *td_plan_load(td_plan *plan, const td_artifact *artifact, td_str *out)
{
    TD_AUTO(td_buf) text = {0};
    if (artifact)
        TD_TRY(td_artifact_load(&plan->window, artifact, &text));
    *out = td_str_copy(&plan->arena, td_buf_str(&text));
    return NULL;
}

td_error *td_plan_try_graph(td_plan *plan, const td_artifact *artifact, td_fx_graph **out)
{
    td_str text;
    td_error *error = td_plan_load(plan, artifact, &text);
    if (!error)
        error = td_fx_parse(&plan->arena, text, out);
    if (!td_error_is_damage(error))
        return error;
    td_error_free(error);
    return NULL;
}

td_str td_plan_device(td_plan *plan, td_str logged)
{
    if (logged.size == 0)
        logged = plan->default_device;
    const char *wanted = plan->options->device;
    td_str type = td_str_before(logged, ":");
    if (td_str_is(logged, "meta"))
        return logged;
    /* A graph on an accelerator keeps a few scalars on the CPU, and they stay there. */
    if (wanted && (!td_str_is(logged, "cpu") || td_str_is(plan->default_device, "cpu"))) {
        td_str wanted_type = td_str_before(td_str_of(wanted), ":");
        if (!td_str_equal(type, wanted_type))
            td_plan_note(plan, &plan->cautions,
                         "The graph was moved from %.*s to %.*s. That is another code generator, "
                         "so the failure may not show.",
                         TD_FMT(type), TD_FMT(wanted_type));
        return td_str_of(wanted);
    }
    if (!td_str_equal(logged, plan->default_device) || !td_str_has(logged, ":") ||
        td_str_ends(logged, ":0"))
        return logged;
    td_plan_note(plan, &plan->repairs, "%.*s became %.*s:0.", TD_FMT(logged), TD_FMT(type));
    return td_str_of(td_format(&plan->arena, "%.*s:0", TD_FMT(type)));
}

void td_plan_visit(td_plan *plan, const td_fx_graph *graph, td_node_visitor *visit, void *user)
{
    TD_EACH (subgraph, graph->subgraphs)
        td_plan_visit(plan, *subgraph, visit, user);
    TD_EACH (node, graph->body)
        visit(plan, graph, *node, user);
}
