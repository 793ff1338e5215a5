/* What a frame of a Python stack shows the compiler to be doing. */
#ifndef TD_PYTORCH_FRAMES_H
#define TD_PYTORCH_FRAMES_H

#include "pytorch/phases.h"

typedef enum {
    TD_FRAME_HELPS,    /* Its stage and phase hold, in compiling or in running. */
    TD_FRAME_SUGGESTS, /* The same, but other phases use it too: its phase holds for want of one. */
    TD_FRAME_COMPILES, /* A compile is under way, even if compiled code has set it off. */
    TD_FRAME_RUNS,     /* Compiled code runs, unless a compile is only trying it out. */
    TD_FRAME_TRIES,    /* Autotuning builds one choice, and drops it if that fails. */
    TD_FRAME_COMPARES, /* A test compares results. */
} td_frame_action;

typedef struct {
    td_str file; /* Within its package. With a slash at the end, any file in that folder. */
    const char *function; /* NULL for any. */
    td_frame_action action;
    td_stage stage;
    td_phase phase;
    td_direction direction;
} td_frame_kind;

/* NULL if the frame says nothing. */
const td_frame_kind *td_frame_kind_of(td_str file, td_str function);

/* Whether a frame's statement only passes on an error that was raised somewhere else. */
bool td_passes_error_on(td_str statement);

#endif
