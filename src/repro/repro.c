#include "repro/repro.h"

#include "base/json_out.h"
#include "base/staged.h"
#include "model/to_json.h"
#include "show/findings.h"

void td_script_cleanup(td_script *script) { td_buf_cleanup(&script->text); }

td_error *td_script_make(const td_dig *dig, const td_repro_options *options, td_script *out)
{
    TD_TRY(td_choose_subject(dig, &options->filter, &out->subject));
    const td_artifact *runnable = td_subject_last(&out->subject, "fx_graph_runnable");
    if (!runnable)
        return td_error_new(TD_ERR_NO_ANSWER,
                            "PyTorch logged no runnable for this compile: it does so from 2.6 on, "
                            "and only once Inductor has the graph");
    TD_AUTO(td_window) window = {0};
    return td_artifact_load(&window, runnable, &out->text);
}

static td_error *save(const td_dig *dig, const td_script *script, const td_target *target)
{
    TD_TRY(td_dig_protect_inputs(dig, target->path));
    TD_AUTO(td_staged) file = {0};
    TD_TRY(td_staged_file(&file, target));
    TD_TRY(td_write_all(file.fd, td_buf_str(&script->text), target->path));
    return td_staged_commit(&file);
}

static td_error *repro(td_dig *dig, const td_repro_options *options, const td_target *target,
                       const td_printer *printer)
{
    TD_AUTO(td_script) script = {0};
    TD_TRY(td_script_make(dig, options, &script));
    if (target->path)
        TD_TRY(save(dig, &script, target));

    TD_AUTO(td_out) out = td_out_to(printer);
    const td_compile *compile = script.subject.compile;
    if (printer->json) {
        td_put_document(&out);
        td_put_string(&out, "path", target->path);
        td_put_owner(&out, compile, compile->rank);
        td_put_str(&out, "script", td_buf_str(&script.text));
        td_put_object_end(&out);
    } else if (target->path) {
        td_print(&out, "Wrote %s from %s.\n", target->path,
                 td_describe_compile(&out.scratch, compile));
    } else {
        (printer->terminal ? td_out_text : td_out_bytes)(&out, td_buf_str(&script.text));
    }
    return td_out_finish(&out);
}

td_error *td_repro(td_dig *dig, const td_repro_options *options, const td_target *target,
                   const td_printer *printer)
{
    static const td_repro_options defaults;
    return td_conclude(repro(dig, options ? options : &defaults, target, printer));
}
