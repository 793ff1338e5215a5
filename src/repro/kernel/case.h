/* A repro of one kernel, as a value. It lives in the arena that it was made in. */
#ifndef TD_REPRO_KERNEL_CASE_H
#define TD_REPRO_KERNEL_CASE_H

#include "analysis/kernels.h"
#include "repro/steps.h"
#include "repro/subject.h"
#include "text/triton_module.h"

/* All that the inputs say of the kernel. */
typedef struct {
    td_subject subject; /* Its compile is NULL for a file that lies in a cache by itself. */
    td_str name, source;
    bool is_triton;
    const td_artifact *found_in;
    td_str wrapper, definition;  /* The wrapper's text, and its line that opens the kernel. */
    const td_wrapper_call *call; /* The first; NULL if none is known. */
    size_t calls;
    td_str failure_text;    /* What stood under "Triton compilation failed". */
    td_bindings tuned;      /* What a cache knows of its config. */
    size_t same_name_count; /* Other kernels that have its name. */
} td_kernel_evidence;

/* Values are Python's text, and empty if there is none. */
typedef struct {
    td_str name, type; /* "*fp32", "i32" or "constexpr"; in C++, "const float*". */
    td_str constant;   /* The same in every config. */
    td_str attributes; /* What Triton may assume, such as [['tt.divisibility', 16]]. */
    bool is_constexpr; /* By its annotation. */

    td_str argument;       /* As the wrapper passes it. */
    const td_dtype *dtype; /* This and the rest are of a tensor. */
    td_str sizes, strides, offset;
} td_kernel_parameter;

typedef struct {
    td_case common; /* Only its origin, GPU, oracle and notes. */
    bool is_triton, needs_torch;
    td_str function, code;
    TD_VEC(td_kernel_parameter) parameters;
    td_assignments options;         /* Triton's, in every config. */
    TD_VEC(td_assignments) configs; /* At least one, for Triton. */

    bool has_launch;
    td_assignments variables; /* The integers that the launch names, each after those it needs. */
    td_strs grids;            /* One for each config. It may name `config`. */
} td_kernel_case;

/* Fails with TD_ERR_NO_ANSWER if the inputs do not have its source. */
td_error *td_find_named_kernel(td_arena *arena, td_dig *dig, const td_filter *filter, td_str name,
                               td_kernel_evidence *out);

td_error *td_kernel_case_make(td_arena *arena, const td_dig *dig, const td_kernel_evidence *e,
                              const td_case_options *options, td_kernel_case *out);

void td_render_kernel_case(const td_kernel_case *k, td_buf *out);

/* What the steps of td_kernel_case_make() share. */
typedef struct {
    td_case_maker notes;
    td_arena *arena;
    const td_kernel_evidence *evidence;
    td_kernel_case *k;
    td_triton_module module;
    const td_py *triton_meta, *inductor_meta; /* NULL if they are not known. */
    const td_py *failed_with;                 /* The logged metadata, or NULL. */
} td_kernel_maker;

void td_read_triton_signature(const td_kernel_maker *m);
void td_choose_triton_configs(const td_kernel_maker *m);
void td_recover_launch(const td_kernel_maker *m);

/* The item of a dictionary or a call with that key, or NULL. `from` may be NULL. */
static inline const td_py *td_py_member(const td_py *from, const char *key)
{
    return from ? td_py_argument(from, SIZE_MAX, key) : NULL;
}

/* NULL if there is none. */
const td_assignment *td_config_setting(const td_assignments *config, td_str name);
td_kernel_parameter *td_kernel_parameter_named(const td_kernel_case *k, td_str name);

#endif
