/* `repro`: saves the script, runs it if asked to, and reports. */
#include "analysis/describe.h"
#include "base/staged.h"
#include "model/replace.h"
#include "model/to_json.h"
#include "repro/run.h"

static td_error *save(const td_dig *dig, const td_script *script, const td_target *target)
{
    TD_TRY(td_dig_protect_inputs(dig, target->path));
    TD_AUTO(td_staged) file = {0};
    TD_TRY(td_staged_file(&file, target));
    TD_TRY(td_write_all(file.fd, td_buf_str(&script->text), target->path));
    td_mark_output(file.fd, td_buf_str(&script->text));
    return td_staged_commit(&file);
}

static void put_json(td_out *out, const td_dig *dig, const td_script *script, const char *path,
                     const td_verdict *verdict)
{
    const td_subject *subject = &script->subject;
    td_put_document(out);
    td_put_string(out, "path", path);
    td_put_owner(out, subject->compile, subject->compile ? subject->compile->rank : -1);
    td_put_string(out, "expected", subject->failure ? subject->failure->type : NULL);
    td_put_str(out, "script", td_buf_str(&script->text));
    td_put_string(out, "outcome", verdict ? td_outcome_names[verdict->outcome] : NULL);
    td_put_string(out, "error", verdict && *verdict->detail ? verdict->detail : NULL);
    td_put_names(out, "comparison", verdict ? verdict->report : (td_names){0});
    td_put_warnings(out, dig);
    td_put_object_end(out);
}

/* A comparison that came to its end says more than the outcome would. */
static void print_verdict(td_out *out, const td_verdict *verdict)
{
    TD_EACH (line, verdict->report)
        td_print(out, "%s\n", *line);
    if (!verdict->report.count || verdict->outcome == TD_OTHER_ERROR || verdict->outcome == TD_HANG)
        td_print(out, "%s%s%s\n", td_outcome_names[verdict->outcome], *verdict->detail ? ": " : "",
                 verdict->detail);
}

/* A bare "no error" reads as if the bug were gone. */
static void warn_of_lost_error(td_dig *dig, const td_source *about, const td_subject *subject)
{
    const char *torch =
        subject->compile ? td_table_get(&td_run_of(subject->compile)->versions, TD_LITERAL("torch"))
                         : NULL;
    td_warn(dig, about, 0, "repro",
            "The log's %s did not come back. The job had %s%s, and the top of the script lists "
            "what was not kept.",
            subject->failure->type, torch ? "PyTorch " : "a PyTorch that the log does not name",
            torch ? torch : "");
}

static td_error *repro(td_dig *dig, const td_repro_options *options, const td_target *target,
                       const td_printer *printer)
{
    TD_AUTO(td_script) script = {0};
    TD_TRY(td_script_make(dig, options, &script));
    if (target->path)
        TD_TRY(save(dig, &script, target));
    const td_source about = {.path = target->path ? target->path : "repro"};
    for (td_str rest = td_buf_str(&script.cautions), line; td_str_next_line(&rest, &line);)
        td_warn(dig, &about, 0, "repro", "%.*s", TD_FMT(line));

    TD_AUTO(td_out) out = td_out_to(printer);
    td_verdict verdict = {0};
    if (options->python)
        TD_TRY(td_script_run(&out.scratch, &script, target->path, options, &verdict));
    if (verdict.outcome == TD_NO_ERROR && script.subject.failure && !verdict.report.count &&
        !options->raw && !options->target)
        warn_of_lost_error(dig, &about, &script.subject);
    if (printer->json)
        put_json(&out, dig, &script, target->path, options->python ? &verdict : NULL);
    else if (options->python)
        print_verdict(&out, &verdict);
    else if (target->path)
        td_print(&out, "Wrote %s from %s.\n", target->path,
                 options->kernel ? options->kernel
                                 : td_describe_compile(&out.scratch, script.subject.compile));
    else
        (printer->terminal ? td_out_text : td_out_bytes)(&out, td_buf_str(&script.text));
    return td_out_finish(&out);
}

td_error *td_repro(td_dig *dig, const td_repro_options *options, const td_target *target,
                   const td_printer *printer)
{
    static const td_repro_options defaults;
    TD_TRY(td_dig_load(dig, TD_SKIP_ENTRIES | TD_SKIP_ARTIFACTS | TD_SKIP_COMPONENTS));
    return td_conclude(repro(dig, options ? options : &defaults, target, printer));
}
