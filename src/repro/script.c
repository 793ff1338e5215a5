#include "repro/script.h"

#include <unistd.h>

#include "extract/load.h"
#include "pytorch/backends.h"
#include "pytorch/exceptions.h"
#include "repro/accuracy.h"
#include "repro/gather.h"
#include "repro/kernel/case.h"
#include "repro/neuron.h"
#include "repro/render.h"

enum { OBSTACLES_SHOWN = 3 };

void td_script_cleanup(td_script *script)
{
    td_buf_cleanup(&script->text);
    td_buf_cleanup(&script->judge);
    td_buf_cleanup(&script->imports);
    td_buf_cleanup(&script->cautions);
}

static td_error *read_options(td_arena *arena, const td_repro_options *options,
                              td_case_options *out)
{
    out->device = td_str_of(options->device);
    td_str type = out->device, index = TD_LITERAL("0");
    td_str_cut(type, ":", &type, &index);
    bool is_device =
        (td_str_is(type, "cpu") || td_is_accelerator(type)) && td_str_to_index(index) >= 0;
    if (options->device && !is_device)
        return td_error_new(TD_ERR_USAGE, "'%s' is not a device; try cpu or cuda:0",
                            options->device);
    if (options->raw && (options->device || options->imports))
        return td_error_new(TD_ERR_USAGE, "--raw leaves the script untouched, so it cannot be "
                                          "combined with --device or --import");
    out->no_gpu = options->no_gpu;
    out->target = td_str_of(options->target);
    if (options->raw && options->no_gpu)
        return td_error_new(TD_ERR_USAGE, "--raw leaves the script untouched, so it cannot be "
                                          "combined with --no-gpu");
    if (options->target && !options->no_gpu)
        return td_error_new(TD_ERR_USAGE, "--target goes with --no-gpu");
    if (options->target)
        TD_TRY(td_check_gpu_target(out->target));
    for (td_str rest = td_str_of(options->imports), name; td_str_next(&rest, ",", &name);) {
        if (!td_str_all(name, td_is_dotted) || td_is_digit(name.data[0]))
            return td_error_new(TD_ERR_USAGE, "'%.*s' is not the name of a module", TD_FMT(name));
        if (td_str_ends(name, ".py") && access(td_str_copy(arena, name).data, F_OK) == 0)
            return td_error_new(TD_ERR_USAGE, "'%.*s' is a file; name its module, without .py",
                                TD_FMT(name));
        TD_PUSH(arena, out->imports, name);
    }
    return td_read_accuracy_options(options, &out->accuracy);
}

td_error *td_check_script_options(const td_repro_options *options)
{
    TD_AUTO(td_arena) arena = {0};
    return read_options(&arena, options, &(td_case_options){0});
}

static void list_cautions(const td_case *c, td_buf *out)
{
    const td_table *obstacles = &c->notes[TD_NOTE_OBSTACLE];
    TD_EACH (caution, c->notes[TD_NOTE_CAUTION].entries)
        td_buf_printf(out, "%s\n", caution->key.data);
    for (size_t i = 0; i < TD_MIN(obstacles->entries.count, OBSTACLES_SHOWN); i++)
        td_buf_printf(out, "The script is not expected to run: %s\n",
                      obstacles->entries.items[i].key.data);
}

static void mention_other_entries(const td_dig *dig, const td_repro_options *options,
                                  td_script *out)
{
    size_t entries = 0;
    TD_EACH (lookup, dig->model.lookups)
        entries += (*lookup)->state == TD_STATE_STORED && (*lookup)->cache == TD_CACHE_FX;
    if (entries > 1 && out->subject.compile->is_stored && !options->filter.compile &&
        !options->graph)
        td_buf_printf(&out->cautions,
                      "This is the first by key of %zu entries. `torchdig keys` lists them, and "
                      "--compile KEY picks another.\n",
                      entries);
}

static td_error *rebuild(td_arena *arena, td_dig *dig, const td_case_options *options,
                         td_script *out)
{
    td_evidence evidence = {0};
    TD_TRY(td_gather_evidence(arena, dig, &out->subject, &evidence));
    td_case c = td_case_make(arena, &evidence, options);
    TD_TRY(td_checkpoint());
    if (c.gpu.use == TD_GPU_INTERPRETED && c.route.kind != TD_VIA_INDUCTOR)
        return td_error_new(TD_ERR_NO_ANSWER,
                            "--no-gpu --accuracy needs a graph that has been through AOTAutograd, "
                            "and this one has not.\nA job logs one with TORCH_TRACE=DIR or "
                            "TORCH_LOGS=aot_graphs");
    td_render_case(&c, &out->text);
    out->compares = c.accuracy.is_checked;
    out->is_of_dynamo_graph = evidence.role == TD_ROLE_DYNAMO_GRAPH;
    TD_EACH (module, c.imports)
        td_buf_printf(&out->imports, "%s%.*s", out->imports.size ? ", " : "", TD_FMT(*module));
    list_cautions(&c, &out->cautions);
    return td_checkpoint();
}

static td_error *take_kernel(td_arena *arena, td_dig *dig, const td_repro_options *options,
                             const td_case_options *wanted, td_script *out)
{
    if (options->graph || options->raw || options->device || options->imports ||
        wanted->accuracy.is_checked)
        return td_error_new(TD_ERR_USAGE, "--kernel leaves the graph out, so it takes no --graph, "
                                          "--raw, --device, --import, --accuracy or --inputs");
    td_kernel_evidence evidence;
    td_kernel_case k;
    TD_TRY(
        td_find_named_kernel(arena, dig, &options->filter, td_str_of(options->kernel), &evidence));
    TD_TRY(td_kernel_case_make(arena, dig, &evidence, wanted, &k));
    out->subject = evidence.subject;
    td_render_kernel_case(&k, &out->text);
    list_cautions(&k.common, &out->cautions);
    return td_checkpoint();
}

static td_error *copy_runnable(td_dig *dig, td_script *out)
{
    TD_AUTO(td_arena) arena = {0};
    td_str runnable;
    TD_TRY(td_load_text(dig, &arena, td_unit_artifact(out->subject.unit, TD_ROLE_RUNNABLE),
                        &runnable));
    td_buf_add(&out->text, runnable);
    if (td_str_trim(td_buf_str(&out->text)).size == 0)
        return td_error_new(TD_ERR_NO_ANSWER,
                            "PyTorch wrote no runnable for this compile: it does so from 2.6 on, "
                            "and only once Inductor has the graph.\nWithout --raw, torchdig "
                            "builds a script from the graph");
    td_logged_error error = td_logged_error_of(&out->subject);
    td_render_judge(&error, &out->judge);
    return NULL;
}

td_error *td_script_make(td_dig *dig, const td_repro_options *options, td_script *out)
{
    TD_AUTO(td_arena) arena = {0};
    td_case_options wanted = {0};
    TD_TRY(read_options(&arena, options, &wanted));
    if (options->kernel)
        return take_kernel(&arena, dig, options, &wanted, out);
    const td_artifact *command = td_find_neuron_command(dig, &options->filter, &out->subject);
    if (command && (options->graph || options->device || options->imports || options->python ||
                    wanted.accuracy.is_checked))
        return td_error_new(
            TD_ERR_USAGE,
            "a Neuron compile is repeated by a shell script, which takes no "
            "--graph, --device, --import, --accuracy or --run; write it with -o repro.sh");
    if (command)
        return td_write_neuron_script(command, out);
    TD_TRY(wanted.accuracy.is_checked
               ? td_choose_compile_to_check(&arena, dig, options, &wanted.accuracy, &out->subject)
               : td_choose_subject(dig, options, &out->subject));
    const td_failure *failure = out->subject.failure;
    wanted.accuracy.is_checked |=
        !options->raw && failure && td_same(failure->type, TD_ACCURACY_ERROR);
    if (wanted.accuracy.is_checked)
        TD_TRY(td_choose_graph_to_check(dig, &wanted, &out->subject));
    mention_other_entries(dig, options, out);
    return options->raw ? copy_runnable(dig, out) : rebuild(&arena, dig, &wanted, out);
}
