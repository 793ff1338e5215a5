/* The top of the page: its verdict, a summary, and what went wrong. */
#include "analysis/failures.h"
#include "analysis/describe.h"
#include "analysis/explain_failure.h"
#include "base/text.h"
#include "report/data.h"

static void put_explanation(td_report_data *data, const td_failure *failure)
{
    td_out *out = &data->out;
    td_failure_explanation e = td_explain_failure(&out->scratch, failure);
    td_report_put_text(data, "headline", e.headline);
    td_report_put_text(data, "detail", e.detail);
    td_put_array(out, "facts");
    TD_EACH (fact, e.facts) {
        td_put_object(out, NULL);
        td_put_string(out, "label", fact->label);
        td_report_put_text(data, "text", fact->text);
        td_put_bool(out, "place", fact->is_place);
        td_put_object_end(out);
    }
    td_put_array_end(out);
}

static void put_failure_group(td_report_data *data, const td_failure_group *group)
{
    td_out *out = &data->out;
    const td_failure *failure = group->first;
    td_put_object(out, NULL);
    td_report_put_text(data, "subject", td_describe_failure(&out->scratch, failure));
    td_report_put_text(data, "type", failure->type);
    td_put_bool(out, "fallback", failure->fell_back);
    td_report_put_text(data, "message", failure->message);
    td_report_put_text(data, "kernel", failure->kernel);
    td_report_put_text(data, "op_where", failure->op_where);
    td_put_bool(out, "backward", failure->direction == TD_BACKWARD);
    put_explanation(data, failure);
    td_put_array(out, "compiles");
    TD_EACH (repeat, group->all)
        td_report_put_compile(data, NULL, (*repeat)->compile);
    td_put_array_end(out);
    td_put_object_end(out);
}

static const char *counted(td_arena *arena, size_t count, const char *noun)
{
    return td_format(arena, "%zu %s%s", count, noun, td_plural(count));
}

static const char *verdict_of(td_arena *arena, const td_overview *o, const td_failure *first)
{
    if (first && !first->fell_back)
        return td_format(arena, "%s failed with %s",
                         first->during == TD_DURING_RUN ? "Running" : "Compiling",
                         *first->type ? first->type : "an error");
    if (o->unfinished.count)
        return td_format(arena, "%s never ended", counted(arena, o->unfinished.count, "compile"));
    if (o->divergences.count)
        return "The ranks did not compile the same";
    return first || o->fallbacks ? "Some code fell back to eager" : "No failure was logged";
}

static td_names summary_of(td_arena *arena, const td_overview *o)
{
    td_names parts = {0};
    td_table versions = {0};
    const char *at_least = o->is_partial ? "at least " : "";
    if (o->compiles.count)
        TD_PUSH(arena, parts,
                td_format(arena, "%s%s", at_least, counted(arena, o->compiles.count, "compile")));
    if (o->seconds > 0)
        TD_PUSH(arena, parts,
                td_format(arena, "%s of compiling%s", td_describe_seconds(arena, o->seconds),
                          o->has_faster_ranks ? " on the slowest rank" : ""));
    if (o->graph_breaks.count)
        TD_PUSH(arena, parts,
                td_format(arena, "graph breaks in %s%s", at_least,
                          counted(arena, o->graph_breaks.count, "place")));
    TD_EACH (run, o->selection.model->runs) {
        const char *text = td_describe_versions(arena, &(*run)->versions);
        if (*text && td_table_first(arena, &versions, td_str_of(text)))
            TD_PUSH(arena, parts, text);
    }
    return parts;
}

static td_names notes_of(td_arena *arena, const td_model *model)
{
    td_names texts = {0};
    td_table said = {0};
    TD_EACH (note, model->notes)
        if (td_table_first(arena, &said, td_str_of(note->text)))
            TD_PUSH(arena, texts, note->text);
    return texts;
}

void td_report_put_failures(td_report_data *data)
{
    td_arena *arena = &data->arena;
    const td_overview *o = &data->overview;
    td_failure_groups groups = o->error_groups;
    td_report_put_text(data, "verdict",
                       verdict_of(arena, o, groups.count ? groups.items[0]->first : NULL));
    td_report_put_texts(data, "summary", summary_of(arena, o));
    td_report_put_texts(data, "notes", notes_of(arena, o->selection.model));
    td_put_array(&data->out, "failures");
    TD_EACH (group, groups)
        put_failure_group(data, *group);
    td_put_array_end(&data->out);
}
