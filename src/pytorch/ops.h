/* What is known about the ops that FX graphs call. */
#ifndef TD_PYTORCH_OPS_H
#define TD_PYTORCH_OPS_H

#include "pytorch/settings.h"

typedef enum {
    TD_OP_OTHER,
    TD_OP_KEEPS_VALUES, /* Its result holds only values of its arguments, as a view's does. */
    TD_OP_RESHAPES,     /* The same, and its second argument is a shape of as many elements. */
    TD_OP_EXPANDS,      /* The same, and its second argument is the shape to broadcast to. */
    TD_OP_LIFTS_CONSTANT,
    TD_OP_DIVIDES, /* By its second argument. */
    TD_OP_INDEXES,
    TD_OP_REPEAT_INTERLEAVE,
    TD_OP_ASSERTS,
    TD_OP_GPU_ONLY,
    TD_OP_GATHERS_GROUP, /* A collective whose last two arguments are its group's size and name. */
    TD_OP_ALL_TO_ALL,
    /* Higher-order ops. */
    TD_OP_RETRACEABLE, /* Dynamo can read back the form in which it prints this one. */
    TD_OP_AUTOGRAD_FUNCTION,
    TD_OP_AUTO_FUNCTIONALIZED,
    TD_OP_AUTO_FUNCTIONALIZED_V2,
    TD_OP_WITH_EFFECTS,
    TD_OP_WITH_RNG_STATE,
    TD_OP_TRITON_KERNEL,
} td_op_kind;

typedef struct {
    const char *name; /* With its namespace and without its overload: "aten.view". */
    td_op_kind kind;
    /* For an op that indexes its first argument, the positions of the others. Without a `dim`, it
     * indexes the first dimension or, given a list of indices, one dimension with each. */
    size_t indices, dim, values;
} td_op;

static inline bool td_op_keeps_values(const td_op *op)
{
    return op->kind == TD_OP_KEEPS_VALUES || op->kind == TD_OP_RESHAPES ||
           op->kind == TD_OP_EXPANDS;
}

/* Each takes a target as FX prints it, such as "torch.ops.aten.add.Tensor". */

/* An op that is not in the table is TD_OP_OTHER. */
TD_NEVER_NULL const td_op *td_op_of(td_str target);

/* "aten.add"; empty if the target is no op. */
td_str td_op_name(td_str target);

bool td_op_is_custom(td_str target);
bool td_op_is_higher_order(td_str target);
bool td_op_is_collective(td_str target);

/* The module of PyTorch that must be imported before the op exists, or NULL. */
const char *td_op_module(td_str target, td_release release);

/* Whether autocast runs a function or method of Dynamo's graph in lower precision. */
bool td_op_is_autocast_down(td_str target);

#endif
