/* `keys`. */
#include <math.h>

#include "base/text.h"
#include "base/wrap.h"
#include "keys/explain.h"
#include "keys/narrow.h"
#include "keys/risks.h"
#include "model/filter.h"
#include "model/to_json.h"

enum { LOOKUP_ROWS = 40, RISK_ROWS = 10, VALUE_ROWS = 8, KEY_WIDTH = 12, VALUE_WIDTH = 200 };

typedef TD_VEC(const td_lookup *) lookup_list;

typedef struct {
    td_out *out;
    const td_dig *dig;
    const td_keys_options *options;
    lookup_list lookups;
    td_risks risks;
} listing;

/* Anywhere in the name. Only "*" is special, since names are full of brackets. */
static bool fits_pattern(const char *pattern, const char *name)
{
    td_str rest = td_str_of(name);
    for (td_str parts = td_str_of(pattern), part; td_str_next(&parts, "*", &part);) {
        const char *found = memmem(rest.data, rest.size, part.data, part.size);
        if (!found)
            return false;
        rest = td_str_skip(rest, (size_t)(found - rest.data) + part.size);
    }
    return true;
}

static void put_lookup(const listing *l, const td_lookup *lookup)
{
    td_out *out = l->out;
    td_put_object(out, NULL);
    td_put_string(out, "cache", td_cache_names[lookup->cache]);
    td_put_string(out, "state", td_state_names[lookup->state]);
    td_put_string(out, "key", lookup->key);
    td_put_owner(out, lookup->compile, lookup->rank);
    td_put_bool(out, "backward", td_unit_is_backward(lookup->unit));
    td_put_string(out, "reason", lookup->reason);
    td_put_seconds(out, "seconds", lookup->seconds);
    td_put_array(out, "components");
    TD_EACH (component, lookup->components) {
        if (!fits_pattern(l->options->component, (*component)->name))
            continue;
        td_put_object(out, NULL);
        td_put_string(out, "name", (*component)->name);
        td_put_string(out, "hash", (*component)->hash);
        td_put_string(out, "value", (*component)->value);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    td_put_object_end(out);
}

static void put_json(const listing *l)
{
    td_out *out = l->out;
    td_put_document(out);
    td_put_array(out, "lookups");
    TD_EACH (lookup, l->lookups)
        put_lookup(l, *lookup);
    td_put_array_end(out);
    td_put_array(out, "risks");
    TD_EACH (risk, l->risks) {
        td_put_object(out, NULL);
        td_put_string(out, "code", risk->code);
        td_put_string(out, "name", risk->name);
        td_put_string(out, "message", risk->message);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    td_put_warnings(out, l->dig);
    td_put_object_end(out);
}

static void print_lookup(td_out *out, const td_lookup *lookup)
{
    td_style style = lookup->state == TD_STATE_HIT ? TD_GREEN
                     : lookup->state == TD_STATE_MISS || lookup->state == TD_STATE_BYPASS
                         ? TD_YELLOW
                         : TD_PLAIN;
    td_print(out, "%-6s ", lookup->compile && lookup->compile->id ? lookup->compile->id : "-");
    if (lookup->rank >= 0)
        td_print(out, "rank %-4d ", lookup->rank);
    td_print(out, "%-12s",
             td_unit_is_backward(lookup->unit) ? "fxgraph bwd" : td_cache_names[lookup->cache]);
    td_print_styled(out, style, "%-8s", td_state_names[lookup->state]);
    const char *time = "";
    if (lookup->seconds >= 0)
        time = td_format(&out->scratch, "  %s %.2f s",
                         lookup->state == TD_STATE_HIT ? "saved" : "spent", lookup->seconds);
    size_t room = lookup->rank >= 0 ? 43 : 53;
    td_str subject = td_str_of(lookup->key ? lookup->key : "-");
    if (lookup->reason)
        subject =
            td_str_of(td_out_clip(out, lookup->reason, room - TD_MIN(strlen(time), room / 2)));
    else if (!out->printer.all && lookup->cache <= TD_CACHE_AOTAUTOGRAD)
        subject = td_str_head(subject, KEY_WIDTH);
    td_print(out, "%.*s%s\n", TD_FMT(subject), time);
}

static const char *readable_value(const td_out *out, const td_component *component)
{
    return !out->printer.all && td_is_binary_value(td_str_of(component->value)) ? "<bytes>"
                                                                                : component->value;
}

static void print_components(const listing *l, const td_lookup *lookup)
{
    TD_EACH (each, lookup->components) {
        const td_component *component = *each;
        td_str rest = td_str_trim(td_str_of(readable_value(l->out, component))), line;
        if (!fits_pattern(l->options->component, component->name))
            continue;
        td_print_styled(l->out, TD_DIM, "  [%.8s]", component->hash);
        td_print(l->out, " %s:%s", component->name, rest.size ? "" : "\n");
        for (const char *indent = " "; td_str_next_line(&rest, &line); indent = "      ")
            td_print(l->out, "%s%.*s\n", td_str_trim(line).size ? indent : "",
                     TD_FMT(td_str_trim_end(line)));
    }
}

/* vLLM stores one entry again for each layer, and the copies would crowd out all else. */
static lookup_list without_copies(const listing *l)
{
    td_arena *arena = &l->out->scratch;
    lookup_list kept = {0};
    td_table stored = {0};
    TD_EACH (each, l->lookups) {
        const td_lookup *lookup = *each;
        if (lookup->state != TD_STATE_STORED || !lookup->key ||
            td_table_first(arena, &stored,
                           td_str_of(td_format(arena, "%d %s", lookup->rank, lookup->key))))
            TD_PUSH(arena, kept, lookup);
    }
    return kept;
}

static const char *argument_of(const listing *l, const td_lookup *lookup)
{
    size_t last = l->dig->arguments.count - 1;
    return l->dig->arguments.items[TD_MIN(lookup->input->source->input, last)];
}

static void print_lookups(const listing *l)
{
    lookup_list lookups = l->out->printer.all ? l->lookups : without_copies(l);
    size_t rows = td_out_rows(l->out, lookups.count, LOOKUP_ROWS);
    td_table printed = {0};
    for (size_t i = 0; i < TD_MIN(rows, lookups.count); i++) {
        const td_lookup *lookup = lookups.items[i];
        if (l->dig->arguments.count > 1 &&
            (i == 0 || argument_of(l, lookup) != argument_of(l, lookups.items[i - 1]))) {
            td_print_styled(l->out, TD_BOLD, "%s", argument_of(l, lookup));
            td_print(l->out, "\n");
        }
        print_lookup(l->out, lookup);
        if (l->options->key && lookup->components.count &&
            td_table_first(&l->out->scratch, &printed, td_str_of(lookup->key)))
            print_components(l, lookup);
    }
    td_out_more(l->out, l->lookups.count, rows);
}

typedef struct {
    const td_component *component;
    const td_lookup *first;
    size_t lookups;
} variant;

typedef TD_VEC(variant *) variants;

static void print_variants(td_out *out, const variants *values)
{
    td_print_styled(out, TD_BOLD, "%s", values->items[0]->component->name);
    td_print(out, "\n");
    size_t rows = td_out_rows(out, values->count, VALUE_ROWS);
    for (size_t i = 0; i < rows; i++) {
        const variant *v = values->items[i];
        const char *hash = td_format(&out->scratch, "  [%.8s] ", v->component->hash);
        const char *value = td_out_clip(out, readable_value(out, v->component), VALUE_WIDTH);
        td_print(out, "%s", hash);
        td_print_wrapped(out, TD_PLAIN, strlen(hash), strlen(hash), td_str_of(value));
        td_print_styled(out, TD_DIM, "    in %zu lookup%s, first with key %.*s", v->lookups,
                        td_plural(v->lookups), KEY_WIDTH, v->first->key ? v->first->key : "-");
        td_print(out, "\n");
    }
    td_out_more(out, values->count, rows);
}

static void follow_components(const listing *l)
{
    td_arena *arena = &l->out->scratch;
    const td_component_pool *pool = &l->dig->model.components;
    variants *by_name = td_arena_alloc(arena, pool->names.entries.count, sizeof *by_name);
    variant *by_id = td_arena_alloc(arena, pool->identities.entries.count, sizeof *by_id);
    if (!by_name || !by_id)
        return;
    size_t found = 0;
    TD_EACH (lookup, l->lookups) {
        TD_EACH (each, (*lookup)->components) {
            variant *v = &by_id[(*each)->id];
            if (v->lookups++ || !fits_pattern(l->options->component, (*each)->name))
                continue;
            *v = (variant){*each, *lookup, 1};
            TD_PUSH(arena, by_name[(*each)->name_id], v);
            found++;
        }
    }
    for (size_t i = 0; i < pool->names.entries.count; i++)
        if (by_name[i].count)
            print_variants(l->out, &by_name[i]);
    if (found == 0)
        td_print(l->out, "No component's name holds '%s'.\n", l->options->component);
}

static void print_risks(const listing *l)
{
    enum { INDENT = 6 };
    size_t rows = td_out_rows(l->out, l->risks.count, RISK_ROWS);
    for (size_t i = 0; i < rows; i++) {
        td_print(l->out, "%s", i ? "" : "\n");
        td_print_styled(l->out, TD_YELLOW, "risk");
        td_print(l->out, "  %s\n%*s", l->risks.items[i].name, INDENT, "");
        td_print_wrapped(l->out, TD_PLAIN, INDENT, INDENT, td_str_of(l->risks.items[i].message));
    }
    td_out_more(l->out, l->risks.count, rows);
}

static void print_text(const listing *l)
{
    td_out *out = l->out;
    if (l->lookups.count == 0 && l->dig->model.lookups.count) {
        td_print(out, "No lookup fits the filter; `torchdig keys` without it lists them.\n");
        return;
    }
    bool has_components = false;
    TD_EACH (lookup, l->lookups)
        has_components |= (*lookup)->components.count > 0;
    if (!l->options->component || l->options->key)
        print_lookups(l);
    else if (has_components)
        follow_components(l);
    if (!has_components) {
        const char *advice = td_format(&out->scratch, "The input holds no %s. To record them, %s.",
                                       l->lookups.count ? "key components" : "cache keys",
                                       td_advice_on_components(l->dig, TD_CACHE_FX));
        td_print_wrapped(out, TD_PLAIN, 0, 0, td_str_of(advice));
    }
    if (!l->options->key && !l->options->component)
        print_risks(l);
}

static td_error *parse_states(const char *list, bool states[static TD_STATE_COUNT])
{
    for (td_str rest = td_str_of(list), name; td_str_next(&rest, ",", &name);) {
        int state = td_name_index(td_state_names, TD_STATE_COUNT, td_str_trim(name));
        if (state < 0)
            return td_error_new(
                TD_ERR_USAGE,
                "there is no state '%.*s'; the states are hit, miss, bypass, stored and unknown",
                TD_FMT(name));
        states[state] = true;
    }
    return NULL;
}

static td_error *keys(const td_dig *dig, const td_keys_options *options, const td_printer *printer,
                      size_t *unwanted)
{
    bool fail_on[TD_STATE_COUNT] = {0};
    TD_TRY(parse_states(options->fail_on, fail_on));
    TD_TRY(td_filter_check(&options->filter));
    TD_AUTO(td_out) out = td_out_to(printer);
    listing l = {&out, dig, options, .risks = td_find_risks(&out.scratch, dig)};
    *unwanted = 0;
    bool tells_states = fail_on[TD_STATE_UNKNOWN] || fail_on[TD_STATE_STORED];
    TD_EACH (each, dig->model.lookups) {
        const td_lookup *lookup = *each;
        if (td_filter_passes_lookup(&options->filter, lookup) &&
            (!options->key || td_str_starts(td_str_of(lookup->key), options->key))) {
            TD_PUSH(&out.scratch, l.lookups, lookup);
            *unwanted += fail_on[lookup->state];
            tells_states |= lookup->state != TD_STATE_UNKNOWN && lookup->state != TD_STATE_STORED;
        }
    }
    if (options->key && l.lookups.count == 0)
        return td_error_new(TD_ERR_USAGE, "no key starts with '%s'; `torchdig keys` lists them",
                            options->key);
    if (options->fail_on && !tells_states)
        return td_error_new(TD_ERR_UNRECOGNISED,
                            "--fail-on has nothing to judge: no lookup%s says whether it hit. A "
                            "trace does, from PyTorch 2.6 on",
                            td_filter_is_set(&options->filter) ? " that fits the filter" : "");
    (printer->json ? put_json : print_text)(&l);
    if (*unwanted && !printer->json)
        td_print(&out, "%zu lookup%s match%s --fail-on %s.\n", *unwanted, td_plural(*unwanted),
                 *unwanted == 1 ? "es" : "", options->fail_on);
    return td_out_finish(&out);
}

td_error *td_keys(td_dig *dig, const td_keys_options *options, const td_printer *printer,
                  size_t *unwanted)
{
    static const td_keys_options defaults;
    TD_TRY(td_dig_load(dig, TD_SKIP_ENTRIES | TD_SKIP_COMPONENTS));
    return td_conclude(keys(dig, options ? options : &defaults, printer, unwanted));
}
