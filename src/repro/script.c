#include "repro/script.h"

#include "base/text.h"
#include "embedded.h"
#include "repro/neuron.h"
#include "repro/plan.h"
#include "show/findings.h"

enum { WIDTH = 98, NOTES_SHOWN = 12 };

static const char section_mark[] = "\n\n\n# helper: ";

void td_script_cleanup(td_script *script)
{
    td_buf_cleanup(&script->text);
    td_buf_cleanup(&script->cautions);
}

static void td_plan_cleanup(td_plan *plan)
{
    td_buf_cleanup(&plan->environment);
    td_buf_cleanup(&plan->settings);
    td_buf_cleanup(&plan->definitions);
    td_buf_cleanup(&plan->setup);
    td_window_cleanup(&plan->window);
    td_arena_cleanup(&plan->arena);
}

/* Wrapped comment lines, which nothing in `text` can end early. */
static void write_comment(td_plan *plan, td_buf *out, const char *lead, const char *text)
{
    td_str rest = td_str_of(td_text_clip(&plan->arena, td_str_of(text), 600)), word;
    td_buf_printf(out, "# %s", lead);
    size_t margin = strlen(lead), column = margin;
    while (td_str_next(&rest, " ", &word)) {
        if (column > margin && column + word.size >= WIDTH)
            td_buf_printf(out, "\n# %*s", (int)(column = margin), "");
        else if (column > margin)
            td_buf_putc(out, ' ');
        td_text_escape(out, word);
        column += word.size + 1;
    }
    td_buf_putc(out, '\n');
}

static void write_notes(td_plan *plan, td_buf *out, const char *heading, const td_names *notes)
{
    if (notes->count)
        td_buf_printf(out, "#\n# %s\n", heading);
    for (size_t i = 0; i < TD_MIN(notes->count, NOTES_SHOWN); i++)
        write_comment(plan, out, "- ", notes->items[i]);
    if (notes->count > NOTES_SHOWN)
        td_buf_printf(out, "# - and %zu more\n", notes->count - NOTES_SHOWN);
}

static void write_header(td_plan *plan, td_buf *out)
{
    td_arena *arena = &plan->arena;
    const td_failure *failure = plan->subject.failure;
    const td_compile *compile = plan->subject.compile;
    const char *where = failure ? failure->info.where : compile->where;
    const char *versions = td_describe_versions(arena, plan->dig);
    /* Python looks for an encoding in the first two lines, so no text from the input goes there. */
    td_buf_puts(out, "#!/usr/bin/env python3\n# A repro written by torchdig.\n#\n");
    write_comment(plan, out, "Of:      ",
                  failure ? td_describe_failure(arena, failure)
                          : td_describe_compile(arena, compile));
    if (where)
        write_comment(plan, out, "At:      ", where);
    write_comment(plan, out, "From:    ",
                  td_format(arena, "%s in %s", plan->source->name, plan->source->source->name));
    if (failure && !failure->compile)
        write_comment(plan, out,
                      "Graph:   ", "the last one logged, since the error names no compile");
    if (*versions)
        write_comment(plan, out, "With:    ", versions);
    if (failure) {
        td_str message = td_str_of(failure->info.message);
        td_str first = td_text_first_line(message), detail = td_exception_detail(message);
        write_comment(
            plan, out, "Error:   ",
            td_format(arena, "%s: %.*s %.*s", failure->info.type, TD_FMT(first), TD_FMT(detail)));
    } else if (compile->status == TD_COMPILE_INCOMPLETE) {
        write_comment(plan, out, "Error:   ", "none is recorded, but the compile never ended");
    }
    td_buf_printf(out, "# Exit:    1 for %s, 0 for none, 125 for any other\n",
                  failure ? "the same error" : "an error from compiling");
    write_notes(plan, out, "THIS SCRIPT IS NOT EXPECTED TO RUN AS IT IS:", &plan->obstacles);
    write_notes(plan, out, "Caution:", &plan->cautions);
    write_notes(plan, out, "Changed:", &plan->repairs);
    write_notes(plan, out, "Not kept:", &plan->losses);
}

static td_str helper_named(td_str name)
{
    td_str rest = td_embedded_helpers, section, title;
    while (td_str_next(&rest, section_mark, &section))
        if (td_str_next_line(&section, &title) && td_str_equal(td_str_before(title, " "), name))
            return td_str_trim_end(section);
    return TD_LITERAL("");
}

/* In the order of helpers.py. A title such as "a needs b|c" brings in those before it. */
static void write_helpers(td_plan *plan, td_buf *out)
{
    td_str rest = td_embedded_helpers, section, needed;
    td_strs names = {0};
    td_str_next(&rest, section_mark, &section);
    while (td_str_next(&rest, section_mark, &section)) {
        td_str title = td_str_before(section, "\n"), name = td_str_before(title, " ");
        TD_PUSH(&plan->arena, names, name);
        if (td_table_find(&plan->helpers, name) && td_str_cut(title, " needs ", NULL, &needed))
            td_plan_need(plan, td_str_copy(&plan->arena, needed).data);
    }
    TD_EACH (name, names)
        if (td_table_find(&plan->helpers, *name))
            td_buf_printf(out, "\n\n%.*s\n", TD_FMT(helper_named(*name)));
}

static const char *backend_of(td_plan *plan)
{
    const td_failure *failure = plan->subject.failure;
    td_str backend =
        failure && failure->backend ? td_str_of(failure->backend) : plan->runnable.backend;
    if (td_str_is_any(backend, "eager|aot_eager|aot_eager_decomp_partition|cudagraphs|inductor"))
        return td_str_copy(&plan->arena, backend).data;
    if (backend.size)
        td_plan_note(plan, &plan->cautions,
                     "The job's backend was '%.*s', which is not part of PyTorch's list. Inductor "
                     "stands in for it, so the failure may not show.",
                     TD_FMT(backend));
    return "inductor";
}

static void find_untraceable(td_plan *plan, const td_fx_graph *graph, td_fx_node *node, void *found)
{
    (void)plan, (void)graph;
    td_str op = td_py_callee(node->value);
    if (td_str_eat(&op, "torch.ops.higher_order.") &&
        !td_str_is_any(op, "cond|while_loop|tag_activation_checkpoint|wrap"))
        *(td_str *)found = op;
}

/* Dynamo writes most higher-order ops in a form that it cannot read back. */
static const char *function_for_dynamo(td_plan *plan)
{
    td_str op = {0};
    td_plan_visit(plan, plan->graph, find_untraceable, &op);
    if (op.size == 0)
        return "graph";
    td_plan_need(plan, "untraced");
    td_plan_note(plan, &plan->losses,
                 "Dynamo cannot trace %.*s again, so the pre-grad passes do not see the graph.",
                 TD_FMT(op));
    return "untraced(graph)";
}

static void write_launch(td_plan *plan, td_buf *out)
{
    bool is_dynamic = plan->sizes.entries.count > 0;
    const char *arguments = is_dynamic ? "inputs(**SIZES)" : "inputs()";
    size_t weights = 0;
    TD_EACH (input, plan->inputs)
        weights += input->is_weight;
    switch (plan->route) {
    case TD_VIA_INDUCTOR:
        td_plan_need(plan, is_dynamic ? "with_inductor|symbolic" : "with_inductor");
        td_buf_printf(out, "with_inductor(graph, inputs, %s%s%s)\n",
                      is_dynamic ? "SIZES, symbolic" : "{}",
                      plan->lacks_joint_passes ? ", joint=True" : "",
                      plan->is_backward    ? ", is_backward=True"
                      : plan->is_inference ? ", is_inference=True"
                                           : "");
        break;
    case TD_VIA_COMPILE:
        td_plan_need(plan, "with_torch_compile");
        td_buf_printf(out, "with_torch_compile(%s, %s, \"%s\", grad=%s)\n",
                      function_for_dynamo(plan), arguments, backend_of(plan),
                      plan->is_inference ? "False" : "True");
        break;
    case TD_VIA_AOTI:
        td_plan_need(plan, "with_aot_inductor");
        td_buf_printf(out, "with_aot_inductor(graph, %s, weights=%zu)\n", arguments, weights);
        break;
    }
}

static td_error *write_user_imports(const td_plan *plan, td_buf *out)
{
    if (plan->options->imports)
        td_buf_puts(out, "\nsys.path.append(os.getcwd())\n");
    for (td_str rest = td_str_of(plan->options->imports), name; td_str_next(&rest, ",", &name);) {
        if (!td_str_all(name, td_is_dotted) || td_is_digit(name.data[0]))
            return td_error_new(TD_ERR_USAGE, "'%.*s' is not the name of a module", TD_FMT(name));
        td_buf_printf(out, "import %.*s\n", TD_FMT(name));
    }
    return NULL;
}

static void write_constants(const td_plan *plan, td_buf *out)
{
    td_buf_puts(out, "\nEXPECTED = ");
    if (plan->subject.failure)
        td_py_quote(out, td_str_of(plan->subject.failure->info.type));
    else
        td_buf_puts(out, "None");
    td_buf_putc(out, '\n');
    TD_EACH (size, plan->sizes.entries)
        td_buf_printf(out, "%s\"%s\": %s", size == plan->sizes.entries.items ? "SIZES = {" : ", ",
                      size->key.data, (const char *)size->value);
    td_buf_puts(out, plan->sizes.entries.count ? "}\n" : "");
    if (plan->settings.size)
        td_buf_printf(out, "SETTINGS = {\n%.*s}\n", TD_FMT(td_buf_str(&plan->settings)));
}

static void write_main(td_plan *plan, td_buf *out, td_str launch)
{
    td_buf_puts(out, "\n\nif __name__ == \"__main__\":\n    torch.manual_seed(0)\n");
    if (plan->settings.size)
        td_buf_puts(out, "    configure(SETTINGS)\n");
    for (td_str rest = td_buf_str(&plan->setup), line; td_str_next_line(&rest, &line);)
        td_buf_printf(out, "    %.*s\n", TD_FMT(line));
    td_buf_printf(out, "    %.*s", TD_FMT(launch));
}

static td_error *write_body(td_plan *plan, td_buf *out)
{
    TD_AUTO(td_buf) code = {0};
    TD_AUTO(td_buf) launch = {0};
    td_buf_puts(&code, "\n\n");
    td_write_graph(plan, &code);
    td_buf_puts(&code, "\n\n");
    td_write_inputs(plan, &code);
    write_launch(plan, &launch);
    td_plan_need(plan, plan->settings.size ? "configure" : "");

    TD_TRY(write_user_imports(plan, out));
    write_constants(plan, out);
    if (plan->definitions.size)
        td_buf_printf(out, "\n%.*s", TD_FMT(td_buf_str(&plan->definitions)));
    td_buf_add(out, td_buf_str(&code));
    td_buf_puts(out, "\n\n# The rest is the same in every repro that needs it.\n");
    write_helpers(plan, out);
    write_main(plan, out, td_buf_str(&launch));
    return NULL;
}

/* The start of helpers.py, with only the imports that the script goes on to use. */
static void write_prelude(const td_plan *plan, td_buf *out, td_str body)
{
    td_str prelude = td_str_before(td_embedded_helpers, section_mark), rest, line;
    td_str_cut(prelude, "\"\"\"\n", NULL, &prelude);
    prelude = td_str_before(prelude, "\nEXPECTED");
    TD_AUTO(td_buf) use = {0};
    for (rest = prelude; td_str_next_line(&rest, &line);) {
        td_str module = line = td_str_before(line, "  # noqa");
        use.size = 0;
        if (td_str_eat(&module, "import "))
            td_buf_printf(&use, "%.*s.", TD_FMT(module));
        if (td_str_is(line, "import torch") && plan->environment.size)
            td_buf_printf(out, "%.*s\n", TD_FMT(td_buf_str(&plan->environment)));
        if (!use.size || td_str_has(rest, td_buf_cstr(&use)) || td_str_has(body, td_buf_cstr(&use)))
            td_buf_printf(out, "%.*s\n", TD_FMT(line));
    }
}

static void list_cautions(const td_plan *plan, td_buf *out)
{
    TD_EACH (caution, plan->cautions)
        td_buf_printf(out, "%s\n", *caution);
    for (size_t i = 0; i < TD_MIN(plan->obstacles.count, 3); i++)
        td_buf_printf(out, "The script is not expected to run: %s\n", plan->obstacles.items[i]);
}

static void mention_other_entries(const td_dig *dig, const td_repro_options *options,
                                  td_script *out)
{
    size_t entries = 0;
    TD_EACH (lookup, dig->lookups)
        entries += (*lookup)->state == TD_STATE_STORED && (*lookup)->cache == TD_CACHE_FX;
    if (entries > 1 && out->subject.compile->is_stored && !options->filter.compile &&
        !options->graph)
        td_buf_printf(&out->cautions,
                      "This is the first by key of %zu entries. `torchdig keys` lists them, and "
                      "--compile KEY picks another.\n",
                      entries);
}

static td_error *rebuild(const td_dig *dig, const td_repro_options *options, td_script *out)
{
    TD_AUTO(td_plan) plan = {.dig = dig, .options = options, .subject = out->subject};
    TD_TRY(td_plan_gather(&plan));
    td_plan_inputs(&plan);
    TD_TRY(td_plan_sizes(&plan));
    TD_TRY(td_plan_settings(&plan));
    td_plan_custom_ops(&plan);
    td_plan_collectives(&plan);
    TD_TRY(td_plan_triton(&plan));

    /* Writing the body finds the last things that the header has to mention. */
    TD_AUTO(td_buf) body = {0};
    TD_TRY(write_body(&plan, &body));
    write_header(&plan, &out->text);
    write_prelude(&plan, &out->text, td_buf_str(&body));
    td_buf_add(&out->text, td_buf_str(&body));
    list_cautions(&plan, &out->cautions);
    return td_checkpoint();
}

static td_error *copy_runnable(td_script *out)
{
    const td_artifact *runnable = td_subject_last(&out->subject, "fx_graph_runnable");
    const td_artifact *newer =
        td_subject_last(&out->subject, "dynamo_output_graph|fx_graph_runnable");
    TD_AUTO(td_window) window = {0};
    if (runnable && runnable == newer)
        TD_TRY(td_artifact_load(&window, runnable, &out->text));
    if (td_str_trim(td_buf_str(&out->text)).size == 0)
        return td_error_new(TD_ERR_NO_ANSWER,
                            "PyTorch wrote no runnable for this compile: it does so from 2.6 on, "
                            "and only once Inductor has the graph.\nWithout --raw, torchdig "
                            "builds a script from the graph");
    return NULL;
}

td_error *td_script_make(const td_dig *dig, const td_repro_options *options, td_script *out)
{
    td_str device = td_str_of(options->device), index = TD_LITERAL("0");
    td_str_cut(device, ":", &device, &index);
    if (options->device &&
        (!td_str_is_any(device, "cpu|cuda|xpu|mps") || td_str_to_index(index) < 0))
        return td_error_new(TD_ERR_USAGE, "'%s' is not a device; try cpu or cuda:0",
                            options->device);
    if (options->raw && (options->device || options->imports))
        return td_error_new(TD_ERR_USAGE, "--raw leaves the script untouched, so it cannot be "
                                          "combined with --device or --import");
    const td_artifact *command = td_find_neuron_command(dig, &options->filter, &out->subject);
    if (command && (options->graph || options->device || options->imports || options->python))
        return td_error_new(TD_ERR_USAGE,
                            "a Neuron compile is repeated by a shell script, which takes no "
                            "--graph, --device, --import or --run; write it with -o repro.sh");
    if (command)
        return td_write_neuron_script(dig, command, out);
    TD_TRY(td_choose_subject(dig, options, &out->subject));
    mention_other_entries(dig, options, out);
    return options->raw ? copy_runnable(out) : rebuild(dig, options, out);
}
