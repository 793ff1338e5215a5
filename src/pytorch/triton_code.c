/* From torch/_inductor/runtime: triton_helpers.py and triton_heuristics.py. */
#include "pytorch/triton_code.h"

#include "base/words.h"

const td_triton_global td_triton_globals[] = {
    {"libdevice", "from triton.language.extra import libdevice"},
    {"tl_math", "from triton.language import math as tl_math"},
    {"triton_helpers", "from torch._inductor.runtime import triton_helpers", true},
    {NULL},
};

bool td_is_inductors_own_line(td_str line)
{
    return td_is_one_of(line,
                        TD_WORDS("import os", "import triton", "import triton.language as tl")) ||
           td_starts_with_one_of(line, TD_WORDS("from torch._inductor", "triton_helpers.set_driver",
                                                "from triton.compiler.compiler import Attrs"));
}

bool td_is_triton_builtin(td_str name)
{
    return td_is_one_of(name,
                        TD_WORDS("float", "int", "bool", "len", "list", "tuple", "range", "min",
                                 "max", "print", "isinstance", "getattr", "hasattr", "if", "elif",
                                 "else", "in", "not", "and", "or", "return", "while", "assert"));
}

/* Where a kernel has no such count, the axis has one program; without the block, one for each. */
static const td_grid_type grid_types[] = {
    {"Grid1D", {{"xnumel", "XBLOCK"}}},
    {"Grid2D", {{"xnumel", "XBLOCK"}, {"ynumel", "YBLOCK"}}},
    {"Grid2DWithYZOverflow", {{"xnumel", "XBLOCK"}, {"ynumel", "YBLOCK"}}},
    {"Grid3D", {{"xnumel", "XBLOCK"}, {"ynumel", "YBLOCK"}, {"znumel", "ZBLOCK"}}},
    {"BatchMatmulGrid3D", {{"znumel", "ZBLOCK"}, {"ynumel", "YBLOCK"}, {"xnumel", "XBLOCK"}}},
    {"CooperativeReductionGrid", {{"RSPLIT"}, {"xnumel", "XBLOCK"}}},
    {"MixOrderReductionGrid", {{"xnumel", "RSPLIT_SIZE"}}},
    {"SplitScanGrid", {{"r0_numel", "R0_BLOCK"}, {"xnumel"}}},
    /* Up to 2.6, the wrapper calls one of these. */
    {"grid", {{"xnumel", "XBLOCK"}, {"ynumel", "YBLOCK"}, {"znumel", "ZBLOCK"}}},
    {"split_scan_grid", {{"rnumel", "RBLOCK"}, {"xnumel"}}},
};

const td_grid_type *td_grid_type_named(td_str name)
{
    for (size_t i = 0; i < TD_COUNT(grid_types); i++)
        if (td_str_is(name, grid_types[i].name))
            return &grid_types[i];
    return NULL;
}

static int64_t clamp(int64_t n, int64_t least, int64_t most)
{
    return n < least ? least : TD_MIN(n, most);
}

static td_tiling pointwise_tiling(td_size_hints hints)
{
    int64_t side = hints.z ? 16 : hints.y ? 32 : clamp(hints.x / 128, 256, 1024);
    td_size_hints blocks = {clamp(hints.x, 1, side), clamp(hints.y, 1, side),
                            clamp(hints.z, 1, side)};
    int64_t elements = blocks.x * blocks.y * blocks.z;
    return (td_tiling){blocks, clamp(elements / 256, elements < 128 ? 1 : 4, 8)};
}

td_tiling td_likely_tiling(td_str heuristic, td_size_hints hints)
{
    if (td_str_is(heuristic, "pointwise"))
        return pointwise_tiling(hints);
    bool is_looped = !td_str_is(heuristic, "persistent_reduction");
    td_size_hints blocks = {1, 1, 1, clamp(hints.reduced, 1, is_looped ? 2048 : 65536)};
    if (td_str_is(heuristic, "reduction") && hints.reduces_outer)
        blocks = (td_size_hints){clamp(hints.x, 1, 64), 1, 1, clamp(hints.reduced, 1, 8)};
    return (td_tiling){blocks, clamp(blocks.x * blocks.reduced / 128, 2, 16)};
}

bool td_is_template_kernel(td_str module)
{
    return td_has_one_of(module, TD_WORDS("triton_heuristics.template", "cutlass", "cutedsl"));
}
