/* Each unit's source lines, ops and kernels, with the links between them. */
#include "analysis/kernels.h"
#include "base/text.h"
#include "extract/load.h"
#include "pytorch/triton_code.h"
#include "report/data.h"

typedef struct {
    td_report_data *data;
    td_arena arena;
    td_table nodes; /* A node to its place in "nodes". */
    td_table lines; /* "FILE:LINE" to its place in "sources". */
    td_source_lines sources;
} code_writer;

static void code_writer_cleanup(code_writer *w) { td_arena_cleanup(&w->arena); }

static void put_source_number(code_writer *w, const char *key, td_source_line line)
{
    const td_entry *known = td_table_find(&w->lines, td_str_of(line.where));
    td_put_int(&w->data->out, key, known ? known->number : (int64_t)w->sources.count);
    if (known)
        return;
    td_table_add(&w->arena, &w->lines, td_str_of(line.where), (int64_t)w->sources.count);
    TD_PUSH(&w->arena, w->sources, line);
}

static void put_node(code_writer *w, const td_fx_node *node)
{
    td_out *out = &w->data->out;
    td_str text = node->text;
    td_str_eat(&text, "torch.ops.");
    td_table_add(&w->arena, &w->nodes, TD_KEY(node), (int64_t)w->nodes.entries.count);
    td_put_object(out, NULL);
    td_report_put_str(w->data, "name", node->op == TD_FX_OUTPUT ? TD_LITERAL("") : node->name);
    td_put_bool(out, "returns", node->op == TD_FX_OUTPUT);
    td_report_put_str(w->data, "text", text);
    td_report_put_str(w->data, "type", node->type.text);
    const td_fx_source *source = node->source;
    if (source && source->line >= 0)
        put_source_number(
            w, "source",
            (td_source_line){td_format(&w->arena, "%.*s:%d", TD_FMT(source->file), source->line),
                             source->code});
    else
        td_put_index(out, "source", -1);
    td_put_object_end(out);
}

static void put_kernel(td_report_data *data, const td_unit_kernel *kernel)
{
    /* A Triton module opens with a screenful of imports and metadata. */
    td_str source = kernel->source;
    td_str_cut(source, TD_HEURISTIC, NULL, &source);
    if (!td_str_cut(source, "@triton.jit\n", NULL, &source))
        source = kernel->source;
    td_put_object(&data->out, NULL);
    td_report_put_text(data, "name", kernel->name);
    td_put_string(&data->out, "kind", kernel->kind);
    td_report_put_str(data, "source", td_str_trim(source));
    td_put_object_end(&data->out);
}

static void put_launch(code_writer *w, const td_unit_code *code, const td_launch *launch)
{
    td_out *out = &w->data->out;
    td_put_object(out, NULL);
    td_put_int(out, "kernel", launch->kernel - code->kernels.items);
    td_report_put_str(w->data, "text", launch->call->text);
    td_put_bool(out, "exact", !launch->are_nodes_inferred && launch->evidence != TD_LINES_INFERRED);
    td_put_array(out, "nodes");
    TD_EACH (node, launch->nodes) {
        const td_entry *known = td_table_find(&w->nodes, TD_KEY(*node));
        if (known)
            td_put_int(out, NULL, known->number);
    }
    td_put_array_end(out);
    td_put_array(out, "sources");
    TD_EACH (line, launch->lines)
        put_source_number(w, NULL, *line);
    td_put_array_end(out);
    td_put_object_end(out);
}

static void put_source(td_report_data *data, const td_source_line *line)
{
    td_str file = td_str_of(line->where), number = TD_LITERAL("");
    td_str_rcut(file, ":", &file, &number);
    td_put_object(&data->out, NULL);
    td_report_put_str(data, "file", file);
    td_put_str(&data->out, "line", number);
    td_report_put_str(data, "text", line->code);
    td_put_object_end(&data->out);
}

static td_error *put_code(td_report_data *data, const td_unit *unit, const td_artifact *graph_file)
{
    td_out *out = &data->out;
    TD_AUTO(code_writer) w = {data};
    td_unit_code *code;
    TD_TRY(td_load_unit_code(data->request->dig, &w.arena, unit, &code));
    const td_fx_graph *graph = code->graph;
    if (!graph)
        TD_TRY(td_load_graph(data->request->dig, &w.arena, graph_file, &graph));

    td_put_object(out, NULL);
    td_report_put_text(data, "graph", graph ? graph_file->name : NULL);
    td_put_array(out, "nodes");
    for (size_t i = 0; graph && i < graph->all.count; i++)
        put_node(&w, graph->all.items[i]);
    td_put_array_end(out);
    td_put_array(out, "kernels");
    TD_EACH (kernel, code->kernels)
        put_kernel(data, kernel);
    td_put_array_end(out);
    td_put_array(out, "launches");
    TD_EACH (launch, code->launches)
        put_launch(&w, code, launch);
    td_put_array_end(out);
    td_put_array(out, "sources");
    TD_EACH (line, w.sources)
        put_source(data, line);
    td_put_array_end(out);
    td_put_object_end(out);
    return td_checkpoint();
}

typedef struct {
    const td_unit *unit;
    int64_t code; /* Its place in "code". Ranks mostly share one. */
} shown_unit;

typedef struct {
    td_table codes; /* The places of a graph and a wrapper in "texts", to theirs in "code". */
    TD_VEC(shown_unit) units;
} code_index;

/* Only what the page holds as a file is shown here, which also bounds the size and the time. */
static td_error *add_unit(td_report_data *data, code_index *index, const td_unit *unit)
{
    const td_artifact *graph = td_unit_last_graph(unit);
    const td_artifact *files[] = {graph ? graph : td_unit_artifact(unit, TD_ROLE_DYNAMO_GRAPH),
                                  td_unit_wrapper(unit)};
    int64_t texts[] = {-1, -1};
    for (size_t i = 0; i < TD_COUNT(files); i++) {
        const td_entry *text = td_table_find(&data->texts, TD_KEY(files[i]));
        if (files[i] && !text)
            return NULL;
        texts[i] = text ? text->number : -1;
    }
    if (!files[0] && !files[1])
        return NULL;
    const td_entry *known = td_table_find(&index->codes, TD_KEY(texts));
    int64_t code = known ? known->number : (int64_t)index->codes.entries.count;
    TD_PUSH(&data->arena, index->units, (shown_unit){unit, code});
    if (known)
        return NULL;
    td_table_add(&data->arena, &index->codes, TD_KEY(texts), code);
    return put_code(data, unit, files[0]);
}

td_error *td_report_put_code(td_report_data *data)
{
    td_out *out = &data->out;
    code_index index = {0};
    td_put_array(out, "code");
    /* What a log tells of comes before a cache's entries. */
    for (int is_stored = 0; is_stored < 2; is_stored++)
        TD_EACH (compile, data->overview.selection.compiles)
            TD_EACH (unit, td_last_attempt(*compile)->units)
                if ((*compile)->is_stored == is_stored)
                    TD_TRY(add_unit(data, &index, *unit));
    td_put_array_end(out);

    td_put_array(out, "units");
    TD_EACH (shown, index.units) {
        td_put_object(out, NULL);
        td_report_put_compile(data, "compile", shown->unit->attempt->compile);
        td_report_put_text(data, "folder", shown->unit->attempt->compile->folder);
        td_put_bool(out, "backward", td_unit_is_backward(shown->unit));
        td_put_int(out, "code", shown->code);
        td_put_object_end(out);
    }
    td_put_array_end(out);
    return NULL;
}
