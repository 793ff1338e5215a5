/*
 * A compile's details lie in the trace records that carry no text:
 *
 *     {"create_symbol": {"symbol": "s0", "val": "8", ...}, "attempt": 0}
 *     {"describe_tensor": {"id": 0, "describer_id": 1, "size": [8, 4], ...}, "attempt": 0}
 *     {"describe_source": {"id": 0, "describer_id": 1, "source": "L['x']"}, "attempt": 0}
 *     {"compilation_metrics": {"inductor_config": "{\"max_autotune\": false, ...}", ...}}
 */
#include "extract/load.h"

#include "base/json.h"
#include "base/json_skim.h"
#include "base/text.h"
#include "pytorch/graph_breaks.h"
#include "pytorch/records.h"
#include "text/python.h"
#include "text/trace_line.h"

td_error *td_load_text(td_dig *dig, td_arena *arena, const td_artifact *artifact, td_str *out)
{
    TD_AUTO(td_window) window = {0};
    TD_AUTO(td_buf) text = {0};
    if (artifact) {
        TD_TRY(td_artifact_check(dig, &window, (td_artifact *)artifact));
        TD_TRY(td_artifact_load(&window, artifact, &text));
    }
    *out = td_str_copy(arena, td_buf_str(&text));
    return NULL;
}

td_error *td_load_graph(td_dig *dig, td_arena *arena, const td_artifact *artifact,
                        const td_fx_graph **out)
{
    td_str text;
    *out = NULL;
    if (!artifact)
        return NULL;
    td_error *error = td_load_text(dig, arena, artifact, &text);
    if (!error)
        error = td_fx_parse(arena, text, out);
    if (!td_error_is_damage(error))
        return error;
    td_error_free(error);
    *out = NULL;
    return NULL;
}

typedef struct {
    td_arena *kept;
    td_arena scratch;
    td_compile *compile;
    td_table tensors; /* A describer and an id, to the JSON of that tensor. */
} details;

static void details_cleanup(details *d) { td_arena_cleanup(&d->scratch); }

static const char *member_text(details *d, td_str object, const char *key)
{
    td_str value = td_skim_member(object, key);
    const char *unquoted = td_json_unquote(d->kept, value);
    return unquoted ? unquoted : value.size ? td_text_copy(d->kept, value) : NULL;
}

static td_attempt *attempt_numbered(const td_compile *compile, int number)
{
    TD_EACH (attempt, compile->attempts)
        if ((*attempt)->number == number)
            return *attempt;
    return td_last_attempt(compile);
}

static td_str tensor_key(details *d, td_str fields)
{
    td_str describer = td_skim_member(fields, "describer_id"), id = td_skim_member(fields, "id");
    return td_str_of(td_format(&d->scratch, "%.*s %.*s", TD_FMT(describer), TD_FMT(id)));
}

static void add_tensor(details *d, td_attempt *attempt, td_str source)
{
    td_str fields = td_str_of(td_table_get(&d->tensors, tensor_key(d, source)));
    td_tensor tensor = {
        .source = member_text(d, source, "source"),
        .sizes = member_text(d, fields, "size"),
        .strides = member_text(d, fields, "stride"),
        .offset = member_text(d, fields, "storage_offset"),
        .storage = member_text(d, fields, "storage"),
        .requires_grad = td_str_is(td_skim_member(fields, "requires_grad"), "true"),
        .is_leaf = td_str_is(td_skim_member(fields, "is_leaf"), "true"),
    };
    if (tensor.source && fields.size)
        TD_PUSH(d->kept, attempt->tensors, tensor);
}

static const char *as_python(details *d, td_str json)
{
    const char *text = td_json_unquote(d->kept, json);
    if (td_same(text, "Value is not JSON serializable"))
        return "<an object>";
    return text                       ? text
           : td_str_is(json, "true")  ? "True"
           : td_str_is(json, "false") ? "False"
           : td_str_is(json, "null")  ? "None"
                                      : td_text_copy(d->kept, json);
}

/* Python writes the same, but for its quotes and three words. */
static const char *dictionary_as_python(details *d, td_str json)
{
    TD_AUTO(td_buf) text = {0};
    for (td_py_token token; (token = td_py_next_token(&json)).kind != TD_PY_END;) {
        td_buf_add(&text, token.space);
        if (token.kind == TD_PY_STRING && !td_str_has(token.text, "'"))
            td_buf_printf(&text, "'%.*s'", TD_FMT(td_skim_unquoted(token.text)));
        else
            td_buf_add(&text,
                       token.kind == TD_PY_NAME ? td_str_of(as_python(d, token.text)) : token.text);
    }
    return td_text_copy(d->kept, td_buf_str(&text));
}

static void read_settings(details *d, td_str metrics)
{
    const char *json = td_json_unquote(&d->scratch, td_skim_member(metrics, "inductor_config"));
    if (json)
        d->compile->settings.count = 0;
    td_skim skim = td_skim_begin(td_str_of(json));
    /* JSON has lost the difference between lists, tuples and sets. */
    for (td_str name, value; td_skim_next(&skim, &name, &value);)
        if (!td_str_starts(value, "["))
            TD_PUSH(d->kept, d->compile->settings,
                    (td_binding){td_text_copy(d->kept, name), td_str_starts(value, "{")
                                                                  ? dictionary_as_python(d, value)
                                                                  : as_python(d, value)});
    /* Newer releases keep this one for all of the compiler, and Inductor's is only its alias. */
    static const char caches_off[] = "force_disable_caches";
    const char *shared = td_json_unquote(&d->scratch, td_skim_member(metrics, "compiler_config"));
    td_str is_off = td_skim_member(td_str_of(shared), caches_off);
    if (json && is_off.size && td_skim_member(td_str_of(json), caches_off).size == 0)
        TD_PUSH(d->kept, d->compile->settings, (td_binding){caches_off, as_python(d, is_off)});
}

static void add_first_lines(details *d, td_names *names, td_str list)
{
    TD_SKIM_EACH (item, list)
        TD_PUSH(
            d->kept, *names,
            td_text_copy(d->kept, td_text_first_line(td_str_of(td_json_unquote(d->kept, item)))));
}

static void read_metrics(details *d, td_str metrics)
{
    add_first_lines(d, &d->compile->restarts, td_skim_member(metrics, "restart_reasons"));
    TD_EACH (reason, d->compile->restarts) {
        const char *words = td_describe_internal_restart(td_str_of(*reason));
        *reason = words ? words : *reason;
    }
    add_first_lines(d, &d->compile->custom_ops, td_skim_member(metrics, "compliant_custom_ops"));
    add_first_lines(d, &d->compile->custom_ops, td_skim_member(metrics, "non_compliant_ops"));
    td_skim skim = td_skim_begin(metrics);
    for (td_str name, value; td_skim_next(&skim, &name, &value);)
        if (!td_is_one_of(value, TD_WORDS("null", "[]", "{}", "\"\"")) &&
            !td_ends_with_one_of(name, TD_WORDS("_config", "stack_trace", "_shapes")))
            TD_PUSH(d->kept, d->compile->metrics,
                    (td_binding){td_text_copy(d->kept, name), as_python(d, value)});
}

/* A guard has an "expr", and a specialization a "symbol" and its "value". */
static void add_shape_guard(details *d, td_attempt *attempt, td_str fields)
{
    td_binding guard = {member_text(d, fields, "expr")};
    if (!guard.name)
        guard.name = td_format(d->kept, "%s = %s", td_str_of(member_text(d, fields, "symbol")).data,
                               td_str_of(member_text(d, fields, "value")).data);
    td_str key, frame, innermost = {0};
    for (td_skim skim = td_skim_begin(td_skim_member(fields, "user_stack"));
         td_skim_next(&skim, &key, &frame);)
        innermost = frame;
    const char *function = member_text(d, innermost, "name"),
               *code = member_text(d, innermost, "loc");
    if (function)
        guard.value = td_format(d->kept, "%s, line %d%s%s", function,
                                td_str_to_index(td_skim_member(innermost, "line")),
                                code ? ": " : "", code ? code : "");
    TD_PUSH(d->kept, attempt->shape_guards, guard);
}

static void read_record(details *d, const td_envelope *record)
{
    const td_record_type *type = td_record_type_of(record->kind);
    td_attempt *attempt = attempt_numbered(d->compile, record->attempt);
    td_str fields = record->metadata;
    if (type->topic == TD_TELLS_SYMBOL) {
        td_binding symbol = {member_text(d, fields, "symbol"), member_text(d, fields, "val")};
        if (symbol.name && symbol.value)
            TD_PUSH(d->kept, attempt->symbols, symbol);
    } else if (type->topic == TD_TELLS_TENSOR) {
        td_table_set(&d->scratch, &d->tensors, tensor_key(d, fields),
                     td_str_copy(&d->scratch, fields).data);
    } else if (type->topic == TD_TELLS_SOURCE) {
        add_tensor(d, attempt, fields);
    } else if (type->topic == TD_TELLS_METRICS && type->direction != TD_BACKWARD) {
        read_settings(d, fields);
        read_metrics(d, fields);
    } else if (type->topic == TD_TELLS_SHAPE_GUARD) {
        add_shape_guard(d, attempt, fields);
    }
}

td_error *td_load_details(td_dig *dig, const td_compile *compile)
{
    TD_AUTO(details) d = {&dig->arena, .compile = (td_compile *)compile};
    if (compile->has_details)
        return NULL;
    td_str records, line;
    TD_TRY(td_load_text(dig, &d.scratch, compile->records, &records));
    for (td_envelope record; td_str_next_line(&records, &line);)
        if (td_envelope_parse(line, &record) == TD_ENVELOPE_OK)
            read_record(&d, &record);
    d.compile->has_details = true;
    return td_checkpoint();
}
