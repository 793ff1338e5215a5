#include "reduce/print.h"

#include "base/text.h"
#include "base/wrap.h"
#include "model/to_json.h"
#include "pytorch/source_files.h"
#include "reduce/describe.h"

enum { OPS_SHOWN = 12, LINES_SHOWN = 6, CODE_WIDTH = TD_LINE_WIDTH - TD_HEADING_WIDTH - 2 };

static void print_ops(td_out *out, const td_names *ops)
{
    TD_AUTO(td_buf) text = {0};
    size_t shown = td_out_rows(out, ops->count, OPS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        td_buf_printf(&text, "%s%s", i ? ", " : "", ops->items[i]);
    if (shown < ops->count)
        td_buf_printf(&text, " and %zu more", ops->count - shown);
    td_print_section(out, "Ops", td_buf_str(&text));
}

/* A graph may give an op only its innermost frame, which for a custom op is PyTorch's. */
static const char *heading_of_lines(const td_blame *blame)
{
    TD_EACH (line, blame->lines)
        if (td_owner_of_place(line->where) != TD_OWNER_PYTORCH)
            return "Your code";
    return "In PyTorch";
}

static void print_lines(td_out *out, const td_blame *blame)
{
    if (blame->lines.count == 0)
        td_print_section(out, "Your code", TD_LITERAL("The log gives these ops no source line."));
    size_t shown = td_out_rows(out, blame->lines.count, LINES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        const td_blamed_line *line = &blame->lines.items[i];
        td_print_section(out, i ? "" : heading_of_lines(blame),
                         td_str_of(td_describe_line(&out->scratch, line)));
        if (line->code)
            td_print_styled(out, TD_DIM, "%*s%s\n", TD_HEADING_WIDTH + 2, "",
                            td_out_clip(out, line->code, CODE_WIDTH));
    }
    td_out_more(out, blame->lines.count, shown);
}

/* The code starts at the margin, so that it can be pasted. */
static void print_workarounds(td_out *out, const td_findings *found)
{
    if (found->workarounds.count == 0)
        td_print_section(out, "Workaround", td_str_of(td_describe_no_workaround(found)));
    TD_EACH (each, found->workarounds) {
        bool is_first = each == found->workarounds.items;
        const char *lead = is_first ? TD_WORKAROUND_WAS_TRIED " " : "";
        td_print(out, "\n");
        td_print_section(out, is_first ? "Workaround" : "Or else",
                         td_str_of(td_format(&out->scratch, "%s%s", lead, each->cost)));
        td_print(out, "\n%s\n", each->code);
    }
}

void td_print_reduction(td_out *out, const td_reduction *reduction, const char *path)
{
    const td_findings *found = &reduction->found;
    td_arena *scratch = &out->scratch;
    size_t lines = 0;
    for (td_str rest = td_str_of(found->script), line; td_str_next_line(&rest, &line);)
        lines++;
    td_print_heading(out, "Reduced");
    td_print(out, "from %d op%s to %d, in %d run%s and %.0f s\n", found->ops_before,
             td_plural((uint64_t)found->ops_before), found->ops_after, reduction->runs,
             td_plural((uint64_t)reduction->runs), reduction->seconds);
    td_print_section(out, "Script",
                     td_str_of(td_format(scratch, "%s, %zu lines%s. %s", path, lines,
                                         found->is_plain ? "" : " with its harness",
                                         td_describe_confirmation(scratch, found))));
    const char *heading = "Error";
    for (td_str rest = td_str_of(found->error), line; td_str_next_line(&rest, &line); heading = "")
        td_print_section(out, heading, line);
    print_ops(out, &found->blame.ops);
    print_lines(out, &found->blame);
    const char *blame = td_describe_blame(scratch, &found->blame);
    if (*blame)
        td_print_section(out, "Blame", td_str_of(blame));
    print_workarounds(out, found);
}

static void put_names(td_out *out, const char *key, const td_names *names)
{
    td_put_array(out, key);
    TD_EACH (name, *names)
        td_put_string(out, NULL, *name);
    td_put_array_end(out);
}

static void put_blame(td_out *out, const td_blame *blame)
{
    td_put_object(out, "blame");
    put_names(out, "ops", &blame->ops);
    td_put_array(out, "lines");
    TD_EACH (line, blame->lines) {
        td_put_object(out, NULL);
        td_put_string(out, "where", line->where);
        td_put_string(out, "function", line->function);
        td_put_string(out, "code", line->code);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    td_put_string(out, "backend", blame->backend);
    td_put_string(out, "stage", blame->stage);
    td_put_string(out, "raised_in", blame->raised_in);
    td_put_string(out, "kind", blame->culprit.kind);
    td_put_string(out, "name", blame->culprit.name);
    td_put_object_end(out);
}

void td_put_reduction(td_out *out, const td_dig *dig, const td_reduction *reduction,
                      const char *path)
{
    const td_findings *found = &reduction->found;
    const td_compile *compile = reduction->whole.subject.compile;
    td_put_document(out);
    td_put_string(out, "path", path);
    td_put_owner(out, compile, compile->rank);
    td_put_string(out, "torch", found->torch);
    td_put_string(out, "error", found->error);
    td_put_index(out, "ops_before", found->ops_before);
    td_put_index(out, "ops_after", found->ops_after);
    td_put_int(out, "runs", reduction->runs);
    td_put_seconds(out, "seconds", reduction->seconds);
    td_put_bool(out, "finished", found->is_finished);
    td_put_bool(out, "confirmed", found->is_confirmed);
    td_put_bool(out, "plain", found->is_plain);
    td_put_string(out, "script", found->script);
    put_blame(out, &found->blame);
    td_put_array(out, "workarounds");
    TD_EACH (workaround, found->workarounds) {
        td_put_object(out, NULL);
        td_put_string(out, "kind", workaround->kind);
        td_put_string(out, "name", workaround->name);
        td_put_string(out, "code", workaround->code);
        td_put_string(out, "cost", workaround->cost);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    put_names(out, "notes", &reduction->notes);
    td_put_warnings(out, dig);
    td_put_object_end(out);
}
