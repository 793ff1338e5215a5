/*
 * Reads what torchdig_reduce reports:
 *
 *     {"script": "...", "ops_before": 222, "ops_after": 2, "confirmed": true, "stage": "post-grad",
 *      "lines": [{"where": "model.py:9", "function": "head", "code": "..."}],
 *      "workarounds": [{"kind": "pattern", "name": "...", "code": "...", "cost": "..."}], ...}
 */
#include "reduce/reduction.h"

static const char *copy_of(td_arena *arena, const char *text)
{
    return text ? td_format(arena, "%s", text) : NULL;
}

static const char *member(td_arena *arena, const td_json *object, const char *key)
{
    return copy_of(arena, td_json_string(object, key));
}

/* Its kind is NULL unless it is whole. */
static td_workaround read_workaround(td_arena *arena, const td_json *object)
{
    td_workaround read = {member(arena, object, "kind"), member(arena, object, "name"),
                          member(arena, object, "code"), member(arena, object, "cost")};
    return read.name && read.code && read.cost ? read : (td_workaround){0};
}

static td_blame read_blame(td_arena *arena, const td_json *result)
{
    td_blame blame = {
        .backend = member(arena, result, "backend"),
        .stage = member(arena, result, "stage"),
        .raised_in = member(arena, result, "raised_in"),
        .culprit = read_workaround(arena, td_json_get(result, "culprit")),
    };
    TD_JSON_EACH (op, td_json_get(result, "ops"))
        if (td_json_as_string(op))
            TD_PUSH(arena, blame.ops, copy_of(arena, td_json_as_string(op)));
    TD_JSON_EACH (each, td_json_get(result, "lines")) {
        td_blamed_line line = {member(arena, each, "where"), member(arena, each, "function"),
                               member(arena, each, "code")};
        if (line.where)
            TD_PUSH(arena, blame.lines, line);
    }
    return blame;
}

bool td_findings_read(const td_json *result, td_findings *out)
{
    if (!td_json_string(result, "script"))
        return false;
    td_arena *arena = &out->arena;
    td_arena_cleanup(arena);
    *out = (td_findings){
        .ops_before = td_json_index(result, "ops_before"),
        .ops_after = td_json_index(result, "ops_after"),
        .is_plain = td_json_is_true(td_json_get(result, "plain")),
        .is_confirmed = td_json_is_true(td_json_get(result, "confirmed")),
        .is_finished = td_json_is_true(td_json_get(result, "finished")),
    };
    out->script = member(arena, result, "script");
    out->graph = member(arena, result, "graph");
    out->torch = member(arena, result, "torch");
    out->error = member(arena, result, "error");
    out->blame = read_blame(arena, result);
    TD_JSON_EACH (each, td_json_get(result, "workarounds")) {
        td_workaround workaround = read_workaround(arena, each);
        if (workaround.kind)
            TD_PUSH(arena, out->workarounds, workaround);
    }
    return true;
}
