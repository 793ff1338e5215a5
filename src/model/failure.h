/* An error that PyTorch met, in compiling or in running what it had compiled. */
#ifndef TD_MODEL_FAILURE_H
#define TD_MODEL_FAILURE_H

#include "model/unit.h"
#include "text/diagnosis.h"

/* How much a report proves. Merging settles the last three. */
typedef enum {
    TD_FAILURE_CERTAIN,
    TD_FAILURE_TOLERATED,   /* PyTorch went on, and its compile ended well. */
    TD_FAILURE_LOGGED,      /* Triton failed on one config. The compile may have had another. */
    TD_FAILURE_UNNAMED,     /* Something was raised, and the input does not say what. */
    TD_FAILURE_BARE_SIGNAL, /* The process crashed, and nothing says where. */
} td_certainty;

/* A line of a file that Inductor generated. */
typedef struct {
    const char *key; /* See td_inductor_file_key(). NULL if there is no such line. */
    int line;
} td_generated_line;

/* Texts that are not known are NULL, but for the type and the message. */
struct td_failure {
    const td_input *input;
    uint64_t line;             /* In the input; 0 if it has no lines. */
    const td_process *process; /* As its input tells of it; NULL if it does not say. */
    const td_run *run;         /* Set by merging. */
    td_compile *compile;
    td_unit *unit;
    bool is_compile_guessed; /* A printed traceback names none, so this is the last one logged. */
    int rank;
    td_certainty certainty;
    bool fell_back; /* The job went on, and ran the function eagerly. */

    td_during during; /* A failure at run time leaves its compile ok. */
    td_stage stage;
    bool is_stage_inferred; /* Nothing names one, and most such errors are Dynamo's. */
    td_phase phase;
    td_direction direction;
    const char *backend; /* As torch.compile was told. */

    const char *type; /* The innermost exception's bare name. */
    const char *message;
    /* The line that says what is wrong, on one line. It is a part of the message, unless a GPU or
     * a tool printed it apart. NULL if there is no message, as after a bare assert. */
    const char *cause;

    const char *where;    /* The user's "FILE:LINE". */
    const char *op_where; /* The line that made the op or the kernel. */
    const char *kernel, *op;
    td_names op_candidates; /* In place of `op_where`, if several lines may be the one. */
    bool is_op_inferred, is_op_where_inferred;     /* It follows from a name, not from a record. */
    const char *raised_at, *raised_in, *raised_by; /* "FILE:LINE", function and statement. */
    const char *frames; /* Of its traceback, as they were printed; see td_frames_next(). */

    td_generated_line in_wrapper; /* The innermost such frame of its traceback. */
    td_generated_line in_kernel;  /* Where a kernel's own assertion says that it stands. */
};

/* Adds a copy of `failure`, with what it leaves open taken from the diagnosis. */
td_failure *td_add_diagnosed_failure(td_dig *dig, td_failure failure,
                                     const td_diagnosis *diagnosis);

/* The same for an exception that a compile raised, and that was recorded without its frames. */
td_failure *td_add_failure(td_dig *dig, td_failure failure, td_exception raised);

/* Adds a copy of a failure that is complete already. */
td_failure *td_keep_failure(td_dig *dig, td_failure failure);

/* Makes it a failure of `compile`, or of none for NULL. That fails the compile if it ended it. */
void td_assign_failure(td_failure *failure, td_compile *compile);

/* Sets the cause, with each run of white space as one space. */
void td_set_cause(td_arena *arena, td_failure *failure, td_str cause);

/* Whether Dynamo raises this where it cannot trace. `fell_back` says if the job survived it. */
bool td_failure_is_fallback(const td_failure *failure);

/* Whether Ctrl-C stopped a compile that had raised no error. */
bool td_failure_is_interrupt(const td_failure *failure);

/* Whether a GPU reported it. Its Python lines may then have nothing to do with it. */
bool td_failure_is_asynchronous(const td_failure *failure);

/* What to do if it is no bug of the compiler's; or NULL. */
const char *td_failure_advice(const td_failure *failure);

/* "FILE:LINE" in the arena; NULL without a file. */
const char *td_place_of(td_arena *arena, td_frame frame);
td_generated_line td_generated_line_of(td_arena *arena, td_frame frame);

#endif
