#include "reduce/workspace.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/json_out.h"
#include "embedded.h"
#include "repro/gather.h"
#include "repro/render.h"

/* For a compile that never ended, when the user names no other limit. */
enum { DEFAULT_HANG_SECONDS = 120 };

static td_error *save(td_staged *folder, const char *name, td_str text)
{
    int fd;
    TD_TRY(td_checkpoint());
    TD_TRY(td_staged_create(folder, name, &fd));
    td_error *error =
        td_write_all(fd, text, td_format(&folder->arena, "%s/%s", folder->temporary, name));
    close(fd);
    return error;
}

static td_error *save_script(td_staged *folder, const char *subfolder, const td_script *script)
{
    TD_AUTO(td_buf) judge = {0};
    td_logged_error error = td_logged_error_of(&script->subject);
    td_render_judge(&error, &judge);
    TD_TRY(save(folder, td_format(&folder->arena, "%sjudge.py", subfolder), td_buf_str(&judge)));
    return save(folder, td_format(&folder->arena, "%srepro.py", subfolder),
                td_buf_str(&script->text));
}

/* For torchdig_reduce/handover.py, unless the user chose the graph or it has nothing new. */
static td_error *save_script_of_dynamo_graph(td_dig *dig, const td_script *first,
                                             const td_reduce_options *options, td_staged *folder)
{
    td_repro_options repro = options->repro ? *options->repro : (td_repro_options){0};
    const td_artifact *graph = td_unit_artifact(first->subject.unit, TD_ROLE_DYNAMO_GRAPH);
    if (!graph || repro.graph || first->is_of_dynamo_graph)
        return NULL;
    repro.graph = graph->path;
    repro.filter = (td_filter){0};
    TD_AUTO(td_script) script = {0};
    td_error *error = td_script_make(dig, &repro, &script);
    if (td_error_code(error) == TD_ERR_NO_ANSWER || td_error_code(error) == TD_ERR_USAGE) {
        td_error_free(error);
        return NULL;
    }
    TD_TRY(error);
    return script.subject.failure == first->subject.failure
               ? save_script(folder, "dynamo/", &script)
               : NULL;
}

/* The members are those of Request in torchdig_reduce/reduction.py. */
static void put_request(td_out *out, const td_dig *dig, const td_subject *subject,
                        const td_reduce_options *options)
{
    static const td_failure none;
    const td_failure *failure = subject->failure ? subject->failure : &none;
    bool never_ended = !subject->failure && subject->compile->status == TD_COMPILE_INCOMPLETE;
    const td_table *versions = &td_run_of(subject->compile)->versions;
    td_put_object(out, NULL);
    td_put_uint(out, "jobs", dig->options.jobs);
    td_put_seconds(out, "hang",
                   options->hang > 0 ? options->hang : never_ended * DEFAULT_HANG_SECONDS);
    td_put_string(out, "torch", td_table_get(versions, TD_LITERAL("torch")));
    td_put_bool(out, "failed_at_run_time", subject->failure && failure->during == TD_DURING_RUN);
    td_put_string(out, "op", failure->op);
    td_put_string(out, "where", failure->op_where);
    td_put_string(out, "kernel", failure->kernel);
    td_put_object_end(out);
}

td_error *td_workspace_make(td_dig *dig, const td_script *script, const td_reduce_options *options,
                            td_staged *out)
{
    char parent[PATH_MAX], path[PATH_MAX + sizeof "/torchdig-reduce"];
    if (!realpath(td_temporary_folder(), parent)) /* A compiler may change its folder. */
        return td_error_system(errno, "creating a folder in %s", td_temporary_folder());
    (void)snprintf(path, sizeof path, "%s/torchdig-reduce", parent);
    TD_TRY(td_staged_folder(out, &(td_target){path, .force = true}));

    for (const td_embedded_file *file = td_embedded_package; file->path; file++)
        TD_TRY(save(out, file->path, *file->text));
    TD_TRY(save(out, "torchdig_repro/judge.py", td_embedded_judge));
    TD_TRY(save_script(out, "", script));
    TD_TRY(save_script_of_dynamo_graph(dig, script, options, out));

    TD_AUTO(td_out) request = {0};
    put_request(&request, dig, &script->subject, options);
    return save(out, "request.json", td_buf_str(&request.buf));
}
