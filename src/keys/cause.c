#include "keys/cause.h"

#include "keys/narrow.h"

enum { DIFFERENCE_ROWS = 4, DIFF_LINES = 3, ANOTHER_GRAPH_LINES = 16 };

static bool has_same_text(const td_difference *difference)
{
    return difference->before && difference->after &&
           td_same(difference->before->value, difference->after->value);
}

static const td_difference *find(const td_differences *differences, const char *name)
{
    TD_EACH (difference, *differences)
        if (td_same(td_difference_name(difference), name))
            return difference;
    return NULL;
}

/* Whether the texts are equal but for numbers that follow "index=" or "cuda:". */
static bool differs_in_device_index(const td_difference *difference)
{
    if (!difference->before || !difference->after || has_same_text(difference))
        return false;
    td_str before = td_str_of(difference->before->value),
           after = td_str_of(difference->after->value);
    const char *start = before.data;
    bool is_index_itself = td_str_has(td_str_of(difference->after->name), "device_index");
    while (before.size || after.size) {
        td_str passed = {start, (size_t)(before.data - start)};
        td_str old = td_str_take(&before, td_is_digit), new = td_str_take(&after, td_is_digit);
        bool is_index = is_index_itself || td_str_ends_any(passed, "index=|cuda:|xpu:");
        if ((!is_index && !td_str_equal(old, new)) || td_str_at(before, 0) != td_str_at(after, 0))
            return false;
        before = td_str_skip(before, 1);
        after = td_str_skip(after, 1);
    }
    return true;
}

static const char *fold(td_arena *arena, const td_differences *differences, size_t size)
{
    size_t same_text = 0, moved = 0, reordered = 0, count = differences->count;
    TD_EACH (difference, *differences)
        same_text += has_same_text(difference);
    if (same_text > 20 && same_text > size / 2)
        return "another Python version: its pickle protocol changes every hash";
    if (find(differences, "torch_version"))
        return count > 1 ? "another PyTorch build: torch_version differs, and more with it"
                         : "another PyTorch build: torch_version differs";

    TD_EACH (difference, *differences) {
        moved += differs_in_device_index(difference);
        reordered += !moved && td_differs_in_order(arena, difference);
        if (moved + reordered <= (size_t)(difference - differences->items))
            break;
    }
    if (moved == count)
        return "only the device index differs";
    if (reordered == count)
        return td_format(arena, "only the order of a set differs, in %s%s; fix PYTHONHASHSEED",
                         td_difference_name(differences->items), count > 1 ? " and more" : "");

    const td_difference *graph = find(differences, "gm");
    if (graph && graph->before && graph->after &&
        td_count_changed_lines(arena, td_comparable_text(arena, graph->before),
                               td_comparable_text(arena, graph->after)) > ANOTHER_GRAPH_LINES)
        return "a graph that was not seen before";
    return NULL;
}

const char *td_cause_of(td_arena *arena, const td_differences *differences, size_t size, bool all)
{
    if (differences->count == 0)
        return "no component differs: probably the order of a dict or, in PyTorch 2.4, which equal "
               "objects are shared";
    const char *folded = fold(arena, differences, size);
    if (folded && !all)
        return folded;

    TD_AUTO(td_buf) lines = {0};
    if (folded)
        td_buf_printf(&lines, "%s\n", folded);
    size_t rows =
        all || differences->count <= DIFFERENCE_ROWS + 1 ? differences->count : DIFFERENCE_ROWS;
    /* Inputs can be thousands, and must not crowd out a setting. */
    for (size_t pass = 0, shown = 0; pass < 2; pass++)
        TD_EACH (difference, *differences)
            if (td_str_starts(td_str_of(td_difference_name(difference)), "example_inputs") ==
                    pass &&
                shown++ < rows)
                td_narrow(arena, &lines, difference, all ? SIZE_MAX : DIFF_LINES);
    if (rows < differences->count)
        td_buf_printf(&lines, "... and %zu more components (--all shows them)",
                      differences->count - rows);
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
        {"runtime constant folding", "turn off aot_inductor.use_runtime_constant_folding"},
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
