#include "keys/cause.h"

#include "keys/narrow.h"

enum { DIFFERENCE_ROWS = 4, DIFF_LINES = 3, REWRITTEN_LINES = 16, REHASHED_COMPONENTS = 20 };

const char td_new_graph[] = "a graph that was not seen before";

/* Kinds of difference, as bits. */
enum {
    SAME_TEXT = 1 << 0,
    DEVICE_INDEX = 1 << 1,
    STORAGE = 1 << 2,
    SET_ORDER = 1 << 3,
    OTHER = 1 << 4,
};

/* A headline, and the differences that it does not account for. */
typedef struct {
    const char *headline;
    td_differences rest;
} folding;

static bool is_input(const td_difference *difference)
{
    return td_str_starts(td_str_of(td_difference_name(difference)), "example_inputs");
}

static const td_difference *find(const td_differences *differences, const char *name)
{
    TD_EACH (difference, *differences)
        if (td_same(td_difference_name(difference), name))
            return difference;
    return NULL;
}

/* OTHER, unless the texts are equal but for the numbers of devices and storages. */
static unsigned differing_numbers(td_str before, td_str after, bool is_index_itself)
{
    unsigned kinds = 0;
    while (before.size || after.size) {
        td_str text = td_str_take(&before, td_is_not_digit);
        if (!td_str_equal(text, td_str_take(&after, td_is_not_digit)))
            return OTHER;
        td_str number = td_str_take(&before, td_is_digit);
        if (td_str_equal(number, td_str_take(&after, td_is_digit)))
            continue;
        if (is_index_itself || td_precedes_device_index(text))
            kinds |= DEVICE_INDEX;
        else if (td_str_ends_any(text, "storage_bytes=|storage_offset="))
            kinds |= STORAGE;
        else
            return OTHER;
    }
    return kinds;
}

static unsigned kinds_of(td_arena *arena, const td_difference *difference)
{
    if (!difference->before || !difference->after)
        return OTHER;
    td_str before = td_comparable_text(arena, difference->before);
    td_str after = td_comparable_text(arena, difference->after);
    /* A function's printed address is not in its hash. */
    if (td_str_starts(before, "<function ") && td_str_starts(after, "<function ")) {
        before = td_str_before(before, " at 0x");
        after = td_str_before(after, " at 0x");
    }
    if (td_str_equal(before, after))
        return SAME_TEXT;
    unsigned kinds = differing_numbers(
        before, after, td_str_has(td_str_of(difference->after->name), "device_index"));
    return kinds == OTHER && td_differs_in_order(arena, difference) ? SET_ORDER : kinds;
}

static size_t count_statements(td_str code)
{
    size_t count = 0;
    for (td_str line; td_str_next_line(&code, &line);)
        count += td_str_starts(line, " ") && td_str_trim(line).size;
    return count;
}

static bool is_new_graph(td_arena *arena, const td_differences *differences, td_kinship kinship)
{
    const td_difference *graph = find(differences, "graph");
    if (graph) /* Neuron's is a number. */
        return graph->before && graph->after;
    graph = find(differences, "gm");
    if (!graph || !graph->before || !graph->after || kinds_of(arena, graph) != OTHER)
        return false;
    if (kinship == TD_OTHER_FUNCTION || find(differences, "fx_kwargs[is_backward]"))
        return true;
    td_str before = td_comparable_text(arena, graph->before);
    td_str after = td_comparable_text(arena, graph->after);
    size_t changed = td_count_changed_lines(arena, before, after);
    return 2 * changed > count_statements(before) + count_statements(after) &&
           (kinship != TD_SAME_FUNCTION || changed > REWRITTEN_LINES);
}

static folding fold_python(td_arena *arena, const td_differences *differences,
                           const unsigned *kinds)
{
    folding folded = {"another Python version: its pickle protocol changes every hash"};
    for (size_t i = 0; i < differences->count; i++)
        if (kinds[i] != SAME_TEXT)
            TD_PUSH(arena, folded.rest, differences->items[i]);
    return folded;
}

/* A constant moves with the inputs, and changes its graph's hash but not its text. */
static folding fold_device(td_arena *arena, const td_differences *differences,
                           const unsigned *kinds)
{
    folding folded = {"only the device index differs"};
    unsigned all_kinds = 0;
    for (size_t i = 0; i < differences->count; i++) {
        const td_difference *difference = &differences->items[i];
        bool holds_tensors = is_input(difference) || td_same(td_difference_name(difference), "gm");
        if (kinds[i] & DEVICE_INDEX || (kinds[i] == SAME_TEXT && holds_tensors))
            all_kinds |= kinds[i];
        else
            TD_PUSH(arena, folded.rest, *difference);
    }
    if (all_kinds & STORAGE)
        folded.headline = "the device index differs, and so does the storage of some inputs";
    else if (folded.rest.count)
        folded.headline = "the device index differs, and also:";
    return folded;
}

static folding fold(td_arena *arena, const td_differences *differences, size_t size,
                    td_kinship kinship)
{
    size_t count = differences->count, same_text = 0;
    unsigned *kinds = td_arena_alloc(arena, count, sizeof *kinds), all_kinds = 0;
    for (size_t i = 0; kinds && i < count; i++) {
        kinds[i] = kinds_of(arena, &differences->items[i]);
        all_kinds |= kinds[i];
        same_text += kinds[i] == SAME_TEXT;
    }
    if (same_text > REHASHED_COMPONENTS && same_text > size / 2)
        return fold_python(arena, differences, kinds);
    if (find(differences, "torch_version"))
        return (folding){count > 1
                             ? "another PyTorch build: torch_version differs, and more with it"
                             : "another PyTorch build: torch_version differs"};
    if (is_new_graph(arena, differences, kinship))
        return (folding){td_new_graph};
    if (all_kinds & DEVICE_INDEX)
        return fold_device(arena, differences, kinds);
    if (all_kinds == SET_ORDER)
        return (folding){
            td_format(arena, "only the order of a set differs, in %s%s; fix PYTHONHASHSEED",
                      td_difference_name(differences->items), count > 1 ? " and more" : "")};
    return (folding){NULL, *differences};
}

static void write_differences(td_arena *arena, td_buf *lines, td_differences differences, bool all)
{
    size_t count = differences.count;
    size_t rows = all || count <= DIFFERENCE_ROWS + 1 ? count : DIFFERENCE_ROWS, shown = 0;
    /* Inputs can be thousands, and must not crowd out a setting. */
    for (int inputs = 0; inputs < 2; inputs++)
        TD_EACH (difference, differences)
            if (is_input(difference) == inputs && shown++ < rows)
                td_narrow(arena, lines, difference, all ? SIZE_MAX : DIFF_LINES);
    if (rows < count)
        td_buf_printf(lines, "... and %zu more components (--all shows them)", count - rows);
}

const char *td_cause_between(td_arena *arena, const td_differences *differences, size_t size,
                             td_kinship kinship, bool all)
{
    if (differences->count == 0)
        return "no component differs: probably the order of a dict or, in PyTorch 2.4, which equal "
               "objects are shared";
    folding folded = fold(arena, differences, size, kinship);
    if (folded.headline && folded.rest.count == 0 && !all)
        return folded.headline;

    TD_AUTO(td_buf) lines = {0};
    if (folded.headline)
        td_buf_printf(&lines, "%s\n", folded.headline);
    write_differences(arena, &lines, all ? *differences : folded.rest, all);
    return td_str_copy(arena, td_str_trim_end(td_buf_str(&lines))).data;
}

const char *td_remedy_for_bypass(const char *reason)
{
    static const char *const remedies[][2] = {
        {"custom pass|custom_pass|fuse_ddp",
         "make the pass a torch._inductor.custom_graph_pass.CustomGraphPass with a uuid()"},
        {"FunctionCtx|autograd_function_apply",
         "set torch._functorch.config.autograd_cache_allow_custom_autograd_functions"},
        {"autocast", "enter autocast outside the compiled function"},
        {"not enabled|cache is disabled",
         "set TORCHINDUCTOR_FX_GRAPH_CACHE=1, and unset TORCHINDUCTOR_FORCE_DISABLE_CACHES"},
        {"freezing|frozen",
         "turn off torch._inductor.config.freezing, or ship an AOTInductor package"},
        {"Runtime constant folding",
         "turn off torch._inductor.config.aot_inductor.use_runtime_constant_folding"},
        {"bisector", "unset TORCH_BISECT_BACKEND, or end the bisection"},
        {"pickle|unpicklable", "keep objects that cannot be pickled, such as a ProcessGroup, out "
                               "of the inputs and settings"},
        {"cache_hash", "give the checkpoint's context_fn a cache_hash attribute"},
        {"uuid()", "give the estimator or solver a uuid() that returns a value"},
        {"triton 3.2", "install Triton 3.2 or later"},
        {"HigherOrderOperator|higher_order",
         "newer PyTorch versions cache more higher-order ops; or move this one out of the graph"},
        {"Unsupported call_function", "if its code never changes, list it in "
                                      "torch._inductor.config.unsafe_marked_cacheable_functions"},
    };
    for (size_t i = 0; i < TD_COUNT(remedies); i++)
        if (td_str_has_any(td_str_of(reason), remedies[i][0]))
            return remedies[i][1];
    return NULL;
}
