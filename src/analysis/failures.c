#include "analysis/failures.h"

#include "base/text.h"

/* Temporary names and addresses differ between repeats of one error; its words do not. */
static void add_signature(td_buf *signature, td_str text)
{
    for (td_str word; td_str_next(&text, " ", &word);)
        if (!td_str_any(word, td_is_path_separator) && !td_str_has(word, "0x"))
            td_buf_add(signature, word);
}

static void add_repeat(td_arena *arena, td_failure_group *group, td_table *ids,
                       const td_failure *failure)
{
    const td_failure *first = group->first;
    const char *id = failure->compile ? failure->compile->id : NULL;
    TD_PUSH(arena, group->all, failure);
    if (failure->rank >= 0 && failure->rank != first->rank)
        TD_PUSH(arena, group->other_ranks, failure->rank);
    if (failure->run != first->run)
        TD_PUSH(arena, group->other_runs, (int)failure->run->number + 1);
    if (id && !td_same(id, first->compile ? first->compile->id : NULL) &&
        td_table_first(arena, ids, td_str_of(id)))
        TD_PUSH(arena, group->other_compiles, id);
}

td_failure_groups td_group_failures(td_arena *arena, td_failures failures)
{
    typedef struct {
        td_failure_group group;
        td_table ids;
    } known_error;
    td_failure_groups groups = {0};
    td_table known = {0};
    TD_AUTO(td_buf) signature = {0};
    for (int fallbacks = 0; fallbacks < 2; fallbacks++) {
        TD_EACH (each, failures) {
            const td_failure *failure = *each;
            if (failure->fell_back != fallbacks)
                continue;
            td_str message = td_str_of(failure->message);
            signature.size = 0;
            td_buf_printf(&signature, "%d %s", fallbacks, failure->type);
            add_signature(&signature, td_text_first_line(message));
            add_signature(&signature, td_str_of(failure->cause));
            add_signature(&signature, td_message_explanation(message));
            /* Without a message, only its place tells one assertion from another. */
            if (!failure->cause)
                td_buf_printf(&signature, " %s %s", td_str_of(failure->raised_by).data,
                              td_str_of(failure->op).data);
            known_error *error =
                TD_TABLE_OBJECT(arena, &known, td_buf_str(&signature), known_error);
            if (!error)
                return groups;
            if (!error->group.first) {
                error->group.first = failure;
                TD_PUSH(arena, groups, &error->group);
            }
            add_repeat(arena, &error->group, &error->ids, failure);
        }
    }
    return groups;
}

const td_failure *td_failure_with_kernel(const td_model *model, td_failures failures)
{
    TD_EACH (each, failures) {
        const td_failure *failure = *each;
        td_str name = td_str_of(failure->kernel);
        /* A library's kernel has dots in its name. */
        if (td_str_all(name, td_is_word) &&
            (td_unit_has_code(failure->unit) || model->failed_kernels.entries.count))
            return failure;
    }
    return NULL;
}
