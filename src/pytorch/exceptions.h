/* The exceptions of PyTorch's compiler, and the text that it puts around their messages. */
#ifndef TD_PYTORCH_EXCEPTIONS_H
#define TD_PYTORCH_EXCEPTIONS_H

#include "pytorch/phases.h"

/* What the minifier raises when a result differs from eager's. */
#define TD_ACCURACY_ERROR "AccuracyError"

/* How Triton's message for a kernel that does not fit the GPU begins. */
#define TD_OUT_OF_RESOURCE "out of resource: "

/* The advice that follows the traceback of every compile error. */
#define TD_VERBOSE_ADVICE "Set TORCHDYNAMO_VERBOSE="

typedef enum {
    TD_RAISED_ERROR,     /* The compiler's own error. */
    TD_RAISED_WRAPPER,   /* Its message is another exception: "Type: message". */
    TD_RAISED_IN_WORKER, /* Its message is a compile worker's traceback. */
    TD_RAISED_FALLBACK,  /* Dynamo gave up on a frame, which runs eagerly unless that is forbidden.
                          */
    TD_RAISED_BY_TOOL,   /* It names a phase, and may also be raised with no compiler at work. */
    TD_RAISED_INTERRUPT, /* Ctrl-C. */
    TD_RAISED_EXIT,      /* The process was told to end, or tells that another one has. */
} td_raised_as;

typedef struct {
    const char *name;
    td_raised_as raised_as;
    td_stage stage;
    td_phase phase;
} td_exception_kind;

/* By a bare name such as "InductorError". NULL for a type that says nothing. */
const td_exception_kind *td_exception_kind_of(td_str type);

bool td_exception_is(td_str type, td_raised_as raised_as);

/* The stage that an exception of a failed compile points to, for want of a traceback. */
td_stage td_stage_of_exception(td_str type);

/* The stage whose module defines a class, such as "torch._dynamo.exc.UserError"; or none. */
td_stage td_stage_of_class(td_str class_path);

/* Where the first full name of one of the compiler's exceptions starts, or TD_NOT_FOUND. */
size_t td_find_compiler_class(td_str line);

/* What a line of a message begins, after which nothing is about the error itself. */
typedef enum {
    TD_TRAILER_NONE,
    TD_TRAILER_BOILERPLATE, /* The same advice, whatever the error. */
    TD_TRAILER_USER_STACK,  /* The frames that Dynamo was tracing. */
    TD_TRAILER_OP_STACK,    /* The frames that made the op which failed. */
} td_trailer;

td_trailer td_trailer_of(td_str line);

/* Whether a message has words that only export adds. */
bool td_is_message_of_export(td_str message);

/* Whether a message goes on with a compile worker's traceback after this line. */
bool td_announces_worker_traceback(td_str line);

/* The line with which Dynamo lists the arguments of an op that failed. */
bool td_is_fake_tensor_heading(td_str line);

/* Lines that describe the op which failed. They follow a message, also an empty one. */
bool td_line_is_about_op(td_str line);

#endif
