/* What Inductor's Triton kernels import, and how it sizes their blocks and grids. */
#ifndef TD_PYTORCH_TRITON_CODE_H
#define TD_PYTORCH_TRITON_CODE_H

#include "base/str.h"

/* Inductor decorates each kernel with a heuristic, as in "@triton_heuristics.pointwise(". */
#define TD_HEURISTIC "@triton_heuristics."
#define TD_USER_HEURISTIC TD_HEURISTIC "user_autotune"

/* Whether a kernel's module was made from a template, as for a matrix product. */
bool td_is_template_kernel(td_str module);

/* A name that Inductor gives every kernel. */
typedef struct {
    const char *name, *import;
    bool needs_torch;
} td_triton_global;

/* Ends with a row that has no name. */
extern const td_triton_global td_triton_globals[];

/* Whether a line of a kernel's module serves only Inductor's decorator, or imports such a name. */
bool td_is_inductors_own_line(td_str line);

/* Whether a kernel may write "NAME(" without defining it. */
bool td_is_triton_builtin(td_str name);

/* Parameters that say how many programs run along an axis: the first divided by the second. */
typedef struct {
    const char *count, *block;
} td_grid_axis;

typedef struct {
    const char *name; /* The 'grid_type' in `inductor_meta`. */
    td_grid_axis axes[3];
} td_grid_type;

/* NULL unless the kernel's parameters decide a grid of that type. */
const td_grid_type *td_grid_type_named(td_str name);

/* What Inductor expects of a generated kernel's sizes. Each is a power of two, or 0. */
typedef struct {
    int64_t x, y, z, reduced;
    bool reduces_outer;
} td_size_hints;

typedef struct {
    td_size_hints blocks;
    int64_t warps;
} td_tiling;

/* A config that Inductor's `heuristic`, such as "pointwise", tries. */
td_tiling td_likely_tiling(td_str heuristic, td_size_hints hints);

#endif
