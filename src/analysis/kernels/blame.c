/*
 * The suspects are the nodes of the failure's kernel, or else of its op. Without either, they are
 * those of an op that the error's words or a function in its traceback point to. The error narrows
 * them down. An op or a line is given only if all suspects agree on it; otherwise their lines are
 * listed.
 */
#include "analysis/blame.h"

#include "analysis/kernels/site.h"
#include "analysis/kernels/steps.h"
#include "base/text.h"
#include "pytorch/fused_names.h"
#include "pytorch/op_signs.h"
#include "pytorch/source_files.h"

/* More failures than these are repeats, for which no graph is read. */
enum { FAILURES_BLAMED = 32 };

typedef struct {
    td_dig *dig;
    td_arena arena;
    td_failure *failure;
    td_str error; /* Its type, and its cause or else the statement that raised it. */
    td_failure_site site;
    td_fx_nodes suspects;
    bool is_inferred;
    bool is_narrowed; /* Some of the kernel's ops are ruled out. */
} search;

static void search_cleanup(search *s) { td_arena_cleanup(&s->arena); }

static bool is_open(const td_failure *failure)
{
    /* A bundle has kept what was found when it was made. */
    if (failure->input->format == TD_INPUT_BUNDLE || td_failure_is_interrupt(failure))
        return false;
    return failure->in_kernel.key || failure->in_wrapper.key ||
           (failure->unit && !failure->op_where && failure->stage != TD_STAGE_DYNAMO);
}

bool td_blame_needs_artifacts(const td_model *model)
{
    bool has_open = false;
    TD_EACH (failure, model->failures)
        has_open |= is_open(*failure);
    for (size_t i = 0; has_open && i < model->artifacts.count; i++) {
        const td_artifact *artifact = model->artifacts.items[i];
        bool is_read = artifact->kind == TD_KIND_GRAPH || artifact->role >= TD_ROLE_WRAPPER;
        if (is_read && artifact->kind != TD_KIND_CACHE_KEY && artifact->content.span.size &&
            !artifact->content.span.file)
            return true;
    }
    return false;
}

/* Keeps the suspects that pass, unless none does. */
static bool narrow(search *s, bool (*passes)(const search *, const td_fx_node *))
{
    td_fx_nodes kept = {0};
    TD_EACH (node, s->suspects)
        if (passes(s, *node))
            TD_PUSH(&s->arena, kept, *node);
    if (kept.count)
        s->suspects = kept;
    return kept.count;
}

static bool computes(const search *s, const td_fx_node *node)
{
    (void)s;
    return td_bare_op_of(node).size && !td_op_is_view(td_bare_op_of(node));
}

static bool fits_error(const search *s, const td_fx_node *node)
{
    return td_error_points_to_op(s->error, node->target, node->type.text);
}

/* Several lookups are often fused, as a model's embeddings are. Their tables differ in size. */
static bool indexes_asserted_size(const search *s, const td_fx_node *node)
{
    const td_fx_node *table = td_fx_argument(node, 0);
    td_str asserted = td_asserted_size(s->error);
    if (!table || asserted.size == 0 || table->type.kind != TD_FX_TENSOR)
        return true;
    bool is_by_rows = td_str_is(td_bare_op_of(node), "embedding");
    for (size_t i = 0; i < table->type.sizes.count && (i == 0 || !is_by_rows); i++)
        if (td_str_equal(table->type.sizes.items[i], asserted))
            return true;
    return false;
}

static bool narrow_by_error(search *s)
{
    if (!narrow(s, fits_error))
        return false;
    narrow(s, indexes_asserted_size);
    return true;
}

/* Looks at the whole graph, and leaves the suspects as they are if no node fits. */
static bool suspect_by_error(search *s)
{
    td_fx_nodes before = s->suspects;
    s->suspects = s->site.code->graph->all;
    if (narrow_by_error(s))
        return true;
    s->suspects = before;
    return false;
}

static bool fits_template(const search *s, const td_fx_node *node)
{
    return td_template_is_for_op(td_str_of(s->site.kernel->name), td_bare_op_of(node));
}

static bool is_failed_op(const search *s, const td_fx_node *node)
{
    td_str target = node->target, op = td_str_of(s->failure->op);
    td_str_eat(&target, "torch.ops.");
    return td_str_equal(target, op) || td_str_equal(td_op_name(node->target), op) ||
           (td_op_is_higher_order(node->target) && td_str_equal(td_bare_op_of(node), op));
}

static bool has_printed_argument(const search *s, const td_fx_node *node)
{
    const td_fx_node *argument = td_fx_argument(node, 0);
    return argument &&
           td_str_equal(argument->name, td_printed_first_argument(td_str_of(s->failure->message)));
}

static void suspect_kernel(search *s)
{
    const td_launch *only = s->site.launch;
    s->suspects = only ? only->nodes : s->site.kernel->nodes;
    TD_EACH (launch, s->site.kernel->launches)
        if (!only || *launch == only)
            s->is_inferred |= (*launch)->are_nodes_inferred;
    narrow(s, computes);
    s->is_narrowed = narrow(s, fits_template);
    s->is_narrowed |= narrow_by_error(s);
    /* The error's words count for more than nodes that were only inferred. */
    if (!s->is_narrowed && s->is_inferred)
        s->is_narrowed = suspect_by_error(s);
}

static void suspect_op(search *s)
{
    s->suspects = s->site.code->graph->all;
    if (!narrow(s, is_failed_op))
        s->suspects.count = 0;
    narrow(s, has_printed_argument);
}

static td_fx_nodes nodes_handled_by(search *s, td_str function)
{
    td_fx_nodes found = {0};
    size_t best = 1;
    TD_EACH (node, s->site.code->graph->all) {
        size_t fit = computes(s, *node) ? td_function_fits_op(function, td_bare_op_of(*node)) : 0;
        if (fit < best)
            continue;
        found.count = fit > best ? 0 : found.count;
        best = fit;
        TD_PUSH(&s->arena, found, *node);
    }
    return found;
}

static void suspect_by_signs(search *s)
{
    s->is_inferred = true;
    /* The outermost such function is the op's own. Those below it may build it from other ops. */
    td_str frames = td_str_of(s->failure->frames);
    for (td_frame frame; s->suspects.count == 0 && td_frames_next(&frames, &frame);)
        if (td_may_handle_op(frame.file, frame.function))
            s->suspects = nodes_handled_by(s, frame.function);
    /* Earlier than that, the words would be Python's own, and not about a kernel. */
    bool is_about_kernel =
        s->failure->during == TD_DURING_RUN || s->failure->phase >= TD_PHASE_CODEGEN;
    if (s->suspects.count == 0 && is_about_kernel)
        suspect_by_error(s);
}

/* A line of PyTorch's own, such as one of nn.Linear, tells the user nothing. */
static void add_line(search *s, td_source_lines *lines, td_table *seen, td_source_line line)
{
    if (td_is_user_file(td_file_of_place(line.where)) &&
        td_table_first(&s->arena, seen, td_str_of(line.where)))
        TD_PUSH(&s->arena, *lines, line);
}

static td_source_lines lines_of_suspects(search *s)
{
    td_source_lines lines = {0};
    td_table seen = {0};
    TD_EACH (node, s->suspects)
        add_line(s, &lines, &seen, td_line_of_node(&s->arena, *node));
    if (lines.count || !s->site.kernel || s->is_narrowed)
        return lines;
    /* Stack traces may give a kernel lines that its nodes lack. */
    const td_source_lines *all = s->site.launch ? &s->site.launch->lines : &s->site.kernel->lines;
    TD_EACH (line, *all)
        add_line(s, &lines, &seen, *line);
    return lines;
}

static void conclude(search *s)
{
    td_failure *failure = s->failure;
    bool is_one_op = s->suspects.count > 0;
    TD_EACH (node, s->suspects)
        is_one_op &= td_str_equal((*node)->target, s->suspects.items[0]->target);
    td_str op = is_one_op ? s->suspects.items[0]->target : TD_LITERAL("");
    if (!failure->op && td_str_eat(&op, "torch.ops.") &&
        s->suspects.items[0]->known->kind != TD_OP_TRITON_KERNEL) {
        failure->op = td_intern(s->dig, op);
        failure->is_op_inferred = s->is_inferred;
    }
    if (failure->op_where)
        return;
    if (s->site.kernel && s->site.kernel->written_at) {
        failure->op_where = td_intern(s->dig, td_str_of(s->site.kernel->written_at));
        return;
    }
    td_source_lines lines = lines_of_suspects(s);
    failure->is_op_where_inferred = lines.count && s->is_inferred;
    if (lines.count == 1)
        failure->op_where = td_intern(s->dig, td_str_of(lines.items[0].where));
    else
        TD_EACH (line, lines)
            TD_PUSH(&s->dig->arena, failure->op_candidates,
                    td_intern(s->dig, td_str_of(line->where)));
}

static void adopt_site(search *s)
{
    td_failure *failure = s->failure;
    const td_failure_site *site = &s->site;
    if (site->kernel && !site->kernel->is_extern && (!failure->kernel || site->is_from_assertion))
        failure->kernel = td_intern(s->dig, td_str_of(site->kernel->name));
    if (site->is_from_assertion) {
        failure->op = NULL; /* It was that of the call at which the error surfaced. */
        failure->stage = TD_STAGE_INDUCTOR;
    }
    const td_unit *unit = site->code->unit;
    if (!site->kernel || !unit || unit == failure->unit || failure->during != TD_DURING_RUN)
        return;
    failure->compile = unit->attempt->compile;
    failure->unit = (td_unit *)unit;
    failure->direction = unit->direction;
    failure->is_compile_guessed = false;
}

static td_error *blame(td_dig *dig, td_failure *failure)
{
    TD_AUTO(search) s = {dig, .failure = failure};
    TD_TRY(td_find_failure_site(dig, &s.arena, failure, &s.site));
    if (!s.site.code)
        return NULL;
    adopt_site(&s);
    td_str cause = td_str_of(failure->cause ? failure->cause : failure->raised_by);
    s.error = td_str_of(td_format(&s.arena, "%s: %.*s", failure->type, TD_FMT(cause)));
    if (s.site.kernel)
        suspect_kernel(&s);
    else if (s.site.code->graph && failure->op)
        suspect_op(&s);
    else if (s.site.code->graph)
        suspect_by_signs(&s);
    conclude(&s);
    return NULL;
}

td_error *td_blame_ops(td_dig *dig)
{
    size_t blamed = 0;
    TD_EACH (failure, dig->model.failures)
        if (is_open(*failure) && blamed++ < FAILURES_BLAMED)
            TD_TRY(blame(dig, *failure));
    return td_checkpoint();
}
