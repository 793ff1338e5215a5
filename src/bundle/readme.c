#include "bundle/readme.h"

#include "analysis/describe.h"
#include "analysis/explain_failure.h"
#include "analysis/failures.h"
#include "analysis/functions.h"
#include "base/text.h"

enum {
    ERRORS_SHOWN = 3,
    CAUSES_SHOWN = 3,
    FRAMES_SHOWN = 12,
    MESSAGE_LINES = 54,
    LINE_WIDTH = 400
};

/* An indented block, which no text from a log can close as it could a fence. */
static void print_block(td_out *out, const char *text)
{
    td_str rest = td_str_of(text), line;
    td_print(out, "\n");
    for (int count = 0; td_str_next_line(&rest, &line); count++) {
        if (count == MESSAGE_LINES) {
            td_print(out, "    [...]\n");
            break;
        }
        td_print(out, "    %s\n", td_text_clip(&out->scratch, line, LINE_WIDTH));
    }
    td_print(out, "\n");
}

static const char *with_place(td_out *out, const char *what, const char *where)
{
    return where ? td_format(&out->scratch, "%s\nat %s", what, where) : what;
}

static void print_failure(td_out *out, const td_failure *failure)
{
    td_failure_explanation e = td_explain_failure(&out->scratch, failure);
    TD_AUTO(td_buf) text = {0};
    td_buf_printf(&text, "%s\n%s%s%s\n", td_describe_failure(&out->scratch, failure), failure->type,
                  *e.headline ? ": " : "", e.headline);
    if (e.detail)
        td_buf_printf(&text, "  %s\n", e.detail);
    TD_EACH (fact, e.facts)
        td_buf_printf(&text, "%s %s\n", fact->label, fact->text);
    print_block(out, td_buf_cstr(&text));
}

/* False if every function runs compiled. */
static bool print_fallbacks(td_out *out, const td_selection *selection)
{
    td_functions functions = td_functions_of(&out->scratch, selection);
    TD_AUTO(td_buf) text = {0};
    TD_EACH (each, functions) {
        const td_function *function = *each;
        if (!function->fallback || function->on_slower_rank)
            continue;
        td_buf_printf(&text, "%s  %s  %s\n", function->title, td_str_of(function->users_line).data,
                      td_describe_fallback(function->fallback));
        if (function->fallback_reason)
            td_buf_printf(&text, "  %s\n", function->fallback_reason);
        for (size_t i = 0; i < TD_MIN(function->causes.count, CAUSES_SHOWN); i++)
            td_buf_printf(&text, "  %s  %s\n", function->causes.items[i]->subject,
                          td_describe_values(&out->scratch, function->causes.items[i], SIZE_MAX));
    }
    if (text.size) {
        td_print(out, "Some code fell back to eager, and the job went on:\n");
        print_block(out, td_buf_cstr(&text));
    }
    return text.size > 0;
}

/* False if the job met no error that stopped it. */
static bool print_stop(td_out *out, const td_selection *selection, const td_failure_groups *groups)
{
    if (groups->count && !groups->items[0]->first->fell_back) {
        const td_failure *failure = groups->items[0]->first;
        td_print(out, "%s fails:\n",
                 failure->during == TD_DURING_RUN ? "Compiled code" : "Compiling");
        print_failure(out, failure);
        return true;
    }
    TD_EACH (compile, selection->compiles) {
        if ((*compile)->status != TD_COMPILE_INCOMPLETE)
            continue;
        td_print(out, "A compile never ends:\n");
        const char *what = td_describe_compile(&out->scratch, *compile);
        if ((*compile)->phase)
            what = td_format(&out->scratch, "%s, in the phase %s", what, (*compile)->phase);
        print_block(out, with_place(out, what, (*compile)->where));
        return true;
    }
    return false;
}

/* False if the logs tell of none. */
static bool print_bug(td_out *out, const td_selection *selection, const td_failure_groups *groups)
{
    bool has_stopped = print_stop(out, selection, groups);
    if (print_fallbacks(out, selection) || has_stopped)
        return true;
    if (groups->count) {
        td_print(out, "A function fell back to eager, and the job went on:\n");
        print_failure(out, groups->items[0]->first);
    }
    return groups->count > 0;
}

/* Without the statements, in which a secret could be cut in two and so escape its mask. */
static void print_traceback(td_out *out, const td_failure *failure)
{
    td_str frames = td_str_of(failure->frames);
    size_t left = 0;
    td_frame frame;
    for (td_str rest = frames; td_frames_next(&rest, &frame);)
        left++;
    TD_AUTO(td_buf) text = {0};
    if (left)
        td_buf_printf(&text, TD_TRACEBACK_HEADING ":\n%s", left > FRAMES_SHOWN ? "  [...]\n" : "");
    while (td_frames_next(&frames, &frame)) {
        td_str file = td_path_in_package(frame.file), function = td_str_before(frame.function, "(");
        if (left-- <= FRAMES_SHOWN)
            td_buf_printf(&text, "  File \"%.*s\", line %d%s%.*s\n",
                          TD_FMT(file.size ? file : frame.file), frame.line,
                          function.size ? ", in " : "", TD_FMT(function));
    }
    td_buf_printf(&text, "%s: %s", failure->type, failure->message);
    print_block(out, td_buf_cstr(&text));
}

/* A wrong result leaves nothing in a log, and shows only when the graph is run. */
static void print_found_by_running(td_out *out, const td_findings *found)
{
    td_print(out, "%s\n",
             td_str_starts(td_str_of(found->error), "WrongResult")
                 ? "Compiled code gives another result than eager:"
                 : "The graph fails when torchdig runs it:");
    print_block(out, found->error);
}

static void print_script(td_out *out, const char *name, const td_script *script,
                         const char *purpose, const td_reduction *reduction)
{
    td_print(out, "To %s, unpack the attached bundle and run:\n", purpose);
    print_block(out, td_format(&out->scratch, "%s %s", script->is_shell ? "sh" : "python", name));
    td_print(out, "%s\n", td_describe_whole_run(reduction));
    if (script->imports.size)
        td_print(out, "It imports modules that are not in the bundle: %.*s.\n",
                 TD_FMT(td_buf_str(&script->imports)));
    /* A script that has failed needs no warning that it may not. */
    if (script->cautions.size && !(reduction && reduction->found.script)) {
        td_print(out, "It comes with these warnings:\n");
        print_block(out, td_str_copy(&out->scratch, td_buf_str(&script->cautions)).data);
    } else {
        td_print(out, "\n");
    }
}

void td_write_readme(td_out *out, const td_selection *selection, const char *name,
                     const td_script *script, const char *no_script, const td_reduction *reduction,
                     bool has_kernel_script)
{
    td_failure_groups groups = td_group_failures(&out->scratch, selection->failures);
    td_print(out, "### Describe the bug\n\n");
    bool is_reduced = reduction && reduction->found.script;
    bool is_found_by_running = is_reduced && !script->subject.failure && reduction->found.error;
    if (is_found_by_running)
        print_found_by_running(out, &reduction->found);
    bool has_bug = print_bug(out, selection, &groups);
    if (!has_bug && !is_found_by_running)
        td_print(out, "The attached files record no compile error.\n\n");
    if (is_reduced)
        td_print_reduced(out, &reduction->found);
    if (name) {
        const char *purpose = is_reduced         ? "reproduce it with the whole graph"
                              : script->compares ? "compare compiled results with eager's"
                              : has_bug          ? "reproduce it"
                                                 : "compile and run one of the job's graphs";
        print_script(out, name, script, purpose, reduction);
    } else {
        td_print(out, "The attached bundle holds no repro script:\n");
        print_block(out, no_script);
    }
    if (has_kernel_script)
        td_print(out, "`kernel.py` in the bundle holds the failing kernel by itself.\n\n");

    if (groups.count)
        td_print(out, "### Error logs\n");
    for (size_t i = 0; i < TD_MIN(groups.count, ERRORS_SHOWN); i++)
        print_traceback(out, groups.items[i]->first);

    td_print(out, "### Versions\n");
    const char *versions = td_describe_selected_versions(&out->scratch, selection);
    print_block(out, *versions ? versions : "The logs do not say.");
    td_print(out,
             "In the bundle, made by torchdig %s, `report.html` shows it all in a browser and\n"
             "`inputs/` holds the logs, if they fitted. `manifest.json` says which files were\n"
             "masked or left out. Check the files with `sha256sum -c SHA256SUMS`.\n",
             td_version());
}
