#include "model/to_json.h"
#include "show/show.h"

static void put_reasons(td_out *out, const char *key, const td_reasons *reasons)
{
    td_put_array(out, key);
    TD_EACH (reason, *reasons) {
        td_put_object(out, NULL);
        td_put_reason_members(out, reason);
        td_put_object_end(out);
    }
    td_put_array_end(out);
}

static void put_summaries(td_out *out, const td_dig *dig)
{
    const td_entry *ranked = td_table_ranked(&out->scratch, &dig->phases);
    td_put_array(out, "phases");
    for (size_t i = 0; ranked && i < dig->phases.entries.count; i++) {
        td_put_object(out, NULL);
        td_put_str(out, "name", ranked[i].key);
        td_put_seconds(out, "seconds", (double)ranked[i].number / 1e6);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    td_put_array(out, "notes");
    TD_EACH (remark, dig->remarks) {
        td_put_object(out, NULL);
        td_put_string(out, "message", remark->text);
        td_put_string(out, "where", remark->source->path);
        td_put_object_end(out);
    }
    td_put_array_end(out);
}

void td_show_json(td_out *out, const td_dig *dig)
{
    td_put_document(out);
    td_put_array(out, "inputs");
    TD_EACH (input, dig->inputs) {
        td_put_object(out, NULL);
        td_put_string(out, "path", input->source->path);
        td_put_string(out, "format", input->format);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    td_put_uint(out, "skipped_files", dig->skipped_files);
    td_put_versions(out, dig);

    td_put_array(out, "failures");
    TD_EACH (failure, dig->failures) {
        td_put_object(out, NULL);
        td_put_failure_members(out, failure);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    td_put_array(out, "compiles");
    TD_EACH (compile, dig->compiles) {
        if ((*compile)->is_stored)
            continue;
        td_put_object(out, NULL);
        td_put_compile_members(out, *compile);
        td_put_object_end(out);
    }
    td_put_array_end(out);

    put_reasons(out, "recompiles", &dig->recompiles);
    put_reasons(out, "graph_breaks", &dig->graph_breaks);
    put_summaries(out, dig);
    td_put_counters(out, dig);
    td_put_warnings(out, dig);
    td_put_object_end(out);
}
