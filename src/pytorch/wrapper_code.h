/* How Inductor spells things in a wrapper, from 2.4 to 2.16. */
#ifndef TD_PYTORCH_WRAPPER_CODE_H
#define TD_PYTORCH_WRAPPER_CODE_H

#include "pytorch/languages.h"

typedef enum {
    TD_COMMENT_OTHER,
    TD_COMMENT_KERNEL_PATH,   /* The kernel's own file in the cache. */
    TD_COMMENT_ORIGINAL_PATH, /* Where the user wrote a Triton kernel. */
    TD_COMMENT_SOURCE_NODES,
    TD_COMMENT_HANDLE, /* The key of one call in the provenance records. */
} td_wrapper_comment;

/* Removes the heading from a comment's text. */
td_wrapper_comment td_take_comment_heading(td_str *text);

/* Whether an unindented line is the wrapper's own, and so ends a kernel that is plain code. */
bool td_line_is_wrappers_own(td_str line);

/* Whether a line is in the string that quotes the code which autotuning ran while compiling. */
bool td_is_in_tuning_block(bool was_in_it, td_str line);

/* The language that a generated kernel's name shows; NULL for any other name. */
const td_language *td_language_of_kernel_name(td_str name);

/* For a callee that Inductor did not generate, the bare name of its op: "mm" for
 * "extern_kernels.mm" and for "aoti_torch_cuda_mm_out". Otherwise empty. */
td_str td_extern_op_of(td_str callee);

/* The same with its namespace, as in "aten.mm". */
const char *td_extern_op_name(td_arena *arena, td_str callee);

/* What a trace calls the provenance records. A debug folder adds ".json". */
#define TD_NODE_MAPPINGS "inductor_provenance_tracking_node_mappings"
#define TD_KERNEL_STACKS "inductor_provenance_tracking_kernel_stack_traces"

/* Whether the word is like "buf12". */
bool td_is_buffer_name(td_str word);

/* The op of the last graph that calls a Triton kernel which the user wrote. */
#define TD_USER_KERNEL_OP "triton_kernel_wrapper_mutation"

/* The position of the sizes among a call's arguments, which the strides follow; or -1. */
int td_layout_position(td_str function);

#endif
