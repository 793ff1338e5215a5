/* What went wrong, which `show` says first. */
#include "analysis/failures.h"

#include "analysis/describe.h"
#include "analysis/explain_failure.h"
#include "base/text.h"
#include "base/wrap.h"
#include "show/sections.h"

enum { ROWS = 2 };

static void print_repeats(td_out *out, td_failure_group *group)
{
    size_t ids = group->other_compiles.count, ranks = group->other_ranks.count;
    TD_AUTO(td_buf) listed = {0};
    TD_EACH (id, group->other_compiles)
        td_buf_printf(&listed, "%s%s", listed.size ? ", " : "", *id);
    if (ids)
        td_print(out, "  also in %zu other compile%s: %s\n", ids, td_plural(ids),
                 td_out_clip(out, td_buf_cstr(&listed), 46));
    if (ranks)
        td_print(out, "  also on rank%s %s\n", td_plural(ranks),
                 td_out_clip(out, td_describe_ranks(&out->scratch, group->other_ranks.items, ranks),
                             60));
    size_t runs = group->other_runs.count;
    if (runs)
        td_print(
            out, "  also in run%s %s\n", td_plural(runs),
            td_out_clip(out, td_describe_ranks(&out->scratch, group->other_runs.items, runs), 60));
    if (!ids && !ranks && !runs && group->all.count > 1)
        td_print(out, "  %zu times\n", group->all.count);
}

static void print_wrapped(td_out *out, const char *text, size_t column, size_t indent)
{
    enum { LONGEST = 3 * TD_LINE_WIDTH };
    td_print_words(out, td_str_of(td_out_clip(out, text, LONGEST)), column, indent);
}

static void print_message(td_out *out, const td_failure *failure, const td_failure_explanation *e)
{
    const char *type = td_out_clip(out, failure->type, TD_LINE_WIDTH - 3);
    td_print_styled(out, TD_BOLD, "  %s", type);
    if (out->printer.all) {
        td_str rest = td_str_of(failure->message), line = {0};
        td_str_next_line(&rest, &line);
        td_print(out, "%s%.*s\n", line.size ? ": " : "", TD_FMT(line));
        while (td_str_next_line(&rest, &line))
            td_print(out, "    %.*s\n", TD_FMT(line));
    } else {
        td_print(out, "%s", *e->headline ? ":" : "");
        print_wrapped(out, e->headline, strlen(type) + 3, 2);
    }
    if (e->detail && !(out->printer.all && td_str_has(td_str_of(failure->message), e->detail))) {
        td_print(out, "    ");
        print_wrapped(out, e->detail, 4, 4);
    }
}

static void print_fact(td_out *out, const td_failure_fact *fact)
{
    size_t column = strlen(fact->label) + 3;
    td_print(out, "  %s", fact->label);
    if (fact->is_place)
        td_print(out, " %s\n", td_out_clip_path(out, fact->text, TD_LINE_WIDTH - column));
    else
        print_wrapped(out, fact->text, column, 4);
}

static void print_place(td_out *out, const char *where)
{
    if (where)
        td_print(out, "  at %s\n", td_out_clip_path(out, where, TD_LINE_WIDTH - 5));
}

static void print_groups(td_out *out, const td_shown *shown, bool only_first)
{
    td_failure_groups groups = shown->overview->error_groups;
    size_t rows = only_first ? TD_MIN(groups.count, 1) : td_out_rows(out, groups.count, ROWS);
    for (size_t i = 0; i < rows; i++) {
        const td_failure *failure = groups.items[i]->first;
        const char *verdict = failure->fell_back                 ? "FELL BACK TO EAGER"
                              : td_failure_is_interrupt(failure) ? "INTERRUPTED"
                                                                 : "FAILED";
        size_t column = strlen(verdict) + 2;
        td_print_styled(out, failure->fell_back ? TD_YELLOW : TD_RED, "%s", verdict);
        td_print(out, "  ");
        const char *subject =
            td_format(&out->scratch, "%s%s", td_describe_failure(&out->scratch, failure),
                      td_shown_run(out, shown, failure->run));
        td_print_words(out, td_str_of(subject), column, column);
        td_failure_explanation explanation = td_explain_failure(&out->scratch, failure);
        print_message(out, failure, &explanation);
        TD_EACH (fact, explanation.facts)
            print_fact(out, fact);
        print_repeats(out, groups.items[i]);
        if (i + 1 == rows)
            td_out_more(out, groups.count, rows);
        td_print(out, "\n");
    }
}

void td_print_failures(td_out *out, const td_shown *shown) { print_groups(out, shown, false); }
void td_print_first_failure(td_out *out, const td_shown *shown) { print_groups(out, shown, true); }

void td_print_unfinished(td_out *out, const td_shown *shown)
{
    td_compiles unfinished = shown->overview->unfinished;
    size_t rows = td_out_rows(out, unfinished.count, ROWS);
    for (size_t i = 0; i < TD_MIN(rows, unfinished.count); i++) {
        const td_compile *compile = unfinished.items[i];
        td_print_styled(out, TD_YELLOW, "NEVER ENDED");
        td_print(out, "  ");
        const char *subject =
            td_format(&out->scratch, "%s%s%s", td_describe_compile(&out->scratch, compile),
                      compile->stopped_in_backward ? ", backward" : "",
                      td_shown_run(out, shown, td_run_of(compile)));
        td_print_words(out, td_str_of(subject), 13, 13);
        if (compile->phase)
            td_print(out, "  in the phase %s\n", td_out_clip(out, compile->phase, 60));
        print_place(out, compile->where);
    }
    td_out_more(out, unfinished.count, rows);
    if (rows)
        td_print(out, "  The job was killed, hangs or still runs, or its log is cut short.\n\n");
}
