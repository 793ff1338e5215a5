#include "show/findings.h"

#include "base/text.h"

/* Temporary names and addresses differ between repeats of one error; its words do not. */
static void add_signature(td_buf *signature, td_str text)
{
    for (td_str word; td_str_next(&text, " ", &word);)
        if (!td_str_has_any(word, "/|\\|0x"))
            td_buf_add(signature, word);
}

td_findings td_group_failures(td_arena *arena, const td_dig *dig)
{
    td_findings findings = {0};
    td_table known = {0};
    TD_AUTO(td_buf) signature = {0};
    for (int fallbacks = 0; fallbacks < 2; fallbacks++) {
        TD_EACH (failure, dig->failures) {
            if (td_failure_is_fallback(failure) != fallbacks)
                continue;
            td_str message = td_str_of(failure->info.message);
            signature.size = 0;
            td_buf_puts(&signature, failure->info.type);
            add_signature(&signature, td_text_first_line(message));
            add_signature(&signature, td_exception_detail(message));
            td_finding *finding = td_table_get(&known, td_buf_str(&signature));
            if (!finding) {
                finding = TD_NEW(arena, td_finding);
                if (!finding)
                    return findings;
                finding->first = failure;
                td_table_set(arena, &known, td_buf_str(&signature), finding);
                TD_PUSH(arena, findings, finding);
            }
            TD_PUSH(arena, finding->all, failure);
        }
    }
    return findings;
}

static const char *on_rank(td_arena *arena, int rank)
{
    return rank < 0 ? "" : td_format(arena, " on rank %d", rank);
}

const char *td_describe_compile(td_arena *arena, const td_compile *compile)
{
    const char *function = td_text_clip(arena, td_str_of(compile->function), 40);
    const char *rank = on_rank(arena, compile->rank);
    if (!compile->id)
        return td_format(arena, "the compile%s%s%s", *function ? " of " : "", function, rank);
    return td_format(arena, "compile %s%s%s", compile->id,
                     *function ? td_format(arena, " (%s)", function) : "", rank);
}

static const char *stage_title(const char *stage)
{
    static const char *const titles[][2] = {
        {"dynamo", "Dynamo"},       {"aotautograd", "AOTAutograd"}, {"inductor", "Inductor"},
        {"backend", "the backend"}, {"neuron", "neuronx-cc"},
    };
    for (size_t i = 0; i < TD_COUNT(titles); i++)
        if (td_same(stage, titles[i][0]))
            return titles[i][1];
    return stage;
}

const char *td_describe_failure(td_arena *arena, const td_failure *failure)
{
    const char *stage = failure->info.stage;
    const char *subject = failure->compile
                              ? td_describe_compile(arena, failure->compile)
                              : td_format(arena, "%s%s", stage ? "a compile" : "the job",
                                          on_rank(arena, failure->info.rank));
    if (failure->is_at_run_time)
        return td_format(arena, "the code of %s, when it ran", subject);
    if (!stage)
        return subject;
    const char *direction = td_same(stage, "neuron") ? ""
                            : failure->is_backward   ? ", backward"
                                                     : ", forward";
    return td_format(arena, "%s%s, in %s", subject, direction, stage_title(stage));
}

const char *td_describe_versions(td_arena *arena, const td_dig *dig)
{
    TD_AUTO(td_buf) text = {0};
    TD_EACH (version, dig->versions.entries)
        td_buf_printf(&text, "%s%s %s", text.size ? ", " : "", version->key.data,
                      td_text_clip(arena, td_str_of(version->value), 60));
    return td_str_copy(arena, td_buf_str(&text)).data;
}

static int by_value(const void *a, const void *b)
{
    return TD_ORDER(*(const int *)a, *(const int *)b);
}

const char *td_describe_ranks(td_arena *arena, int *ranks, size_t count)
{
    td_sort(ranks, count, sizeof *ranks, by_value);
    TD_AUTO(td_buf) text = {0};
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && ranks[last + 1] - 1 <= ranks[last];)
            last++;
        td_buf_printf(&text, "%s%d", first ? ", " : "", ranks[first]);
        if (ranks[last] > ranks[first])
            td_buf_printf(&text, "-%d", ranks[last]);
    }
    return td_str_copy(arena, td_buf_str(&text)).data;
}
