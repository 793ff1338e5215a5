/* The page's cache lookups, and the causes of those that missed. */
#include "keys/cause.h"
#include "keys/findings.h"
#include "model/filter.h"
#include "report/data.h"

/* Each is [compile, cache, state]. */
static void put_lookups(td_report_data *data)
{
    td_out *out = &data->out;
    td_put_array(out, "lookups");
    TD_EACH (each, data->request->dig->lookups) {
        const td_lookup *lookup = *each;
        if (!td_filter_passes_lookup(data->request->filter, lookup))
            continue;
        td_put_array(out, NULL);
        td_report_put_compile(data, NULL, lookup->compile);
        td_put_string(out, NULL, td_cache_names[lookup->cache]);
        td_put_string(out, NULL, td_state_names[lookup->state]);
        td_put_array_end(out);
    }
    td_put_array_end(out);
}

/* The value is masked behind its name, which may be all that marks it as a secret. */
static const td_component *masked(td_report_data *data, td_arena *arena,
                                  const td_component *component)
{
    td_component *copy = component ? TD_NEW(arena, td_component) : NULL;
    if (!copy)
        return component;
    const char *line = td_format(arena, "%s: %s", component->name, component->value);
    td_str value = td_str_skip(td_report_mask(data, td_str_of(line)), strlen(component->name) + 2);
    *copy = *component;
    copy->value = td_str_copy(arena, value).data;
    return copy;
}

/* A cause quotes only pieces of values, and a piece of a secret would pass for ordinary text. */
static const char *masked_cause(td_report_data *data, td_arena *arena, td_inquiry *inquiry,
                                const td_cause *cause)
{
    if (!data->request->mask || cause->first->verdict != TD_CHANGED)
        return cause->cause;
    td_differences differences = td_differences_of(inquiry, arena, cause->first);
    TD_EACH (each, differences)
        *each =
            (td_difference){masked(data, arena, each->before), masked(data, arena, each->after)};
    return td_describe_cause(inquiry, arena, cause->first, &differences, false);
}

static void put_cause(td_report_data *data, td_inquiry *inquiry, td_cause *cause)
{
    td_out *out = &data->out;
    TD_AUTO(td_arena) scratch = {0};
    const td_explanation *first = cause->first;
    td_put_object(out, NULL);
    td_report_put_compile(data, "compile", first->lookup->compile);
    td_put_string(out, "verdict", td_verdict_names[first->verdict]);
    td_report_put_text(data, "cause", masked_cause(data, &scratch, inquiry, cause));
    td_put_string(out, "remedy",
                  first->verdict == TD_BYPASSED ? td_remedy_for_bypass(first->reason) : NULL);
    td_put_string(out, "extent", td_describe_extent(&scratch, cause));
    td_put_object_end(out);
}

td_error *td_report_put_cache(td_report_data *data)
{
    TD_AUTO(td_inquiry) inquiry = {0};
    TD_TRY(td_explain(&inquiry, data->request->dig, data->request->filter));
    put_lookups(data);
    td_causes causes = td_group_explanations(&inquiry, false);
    td_put_array(&data->out, "misses");
    TD_EACH (cause, causes)
        put_cause(data, &inquiry, *cause);
    td_put_array_end(&data->out);
    return NULL;
}
