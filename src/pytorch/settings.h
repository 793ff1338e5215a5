/* The compiler's settings: which of them change what is built, and each release's defaults. */
#ifndef TD_PYTORCH_SETTINGS_H
#define TD_PYTORCH_SETTINGS_H

#include "pytorch/global_state.h"

#define TD_INDUCTOR_CONFIG "torch._inductor.config."

/* 214 for PyTorch 2.14, and 0 if it is unknown. */
typedef int td_release;

/* The newest whose records, messages and settings are in the tables of this folder. */
enum { TD_NEWEST_RELEASE = 216 };

/* Reads a version such as "2.14.1+cu128". */
td_release td_release_parse(td_str version);

typedef enum {
    TD_SETTING_COMPILATION,  /* It may change what is built. So may any that is not known. */
    TD_SETTING_HOUSEKEEPING, /* Folders, caches, workers and logging. */
    TD_SETTING_CACHES_OFF,   /* Housekeeping too, but it explains a slower start. */
    TD_SETTING_TRACING,      /* Dynamo's. torch.export chooses its own. */
    TD_SETTING_AOTI_ONLY,    /* Only AOTInductor reads it. */
    TD_SETTING_AOTI_OUTPUT,  /* Where AOTInductor writes, which tells that it was at work. */
    TD_SETTING_AOTI_ENTRY,   /* AOTInductor's entry points set it, and must be left to. */
    TD_SETTING_AOTI_IMPLIED, /* AOTInductor changes it, but so may any job. */
    TD_SETTING_FOREIGN,      /* A variable that is not the compiler's. */
} td_setting_kind;

/* `name` is in full: "torch._inductor.config.epilogue_fusion". */
td_setting_kind td_setting_kind_of(td_str name);

/* The same for an environment variable. One that may hold a secret is housekeeping. */
td_setting_kind td_variable_kind_of(td_str name);

/* Whether `value`, as str() prints it, is the default of a setting such as "cpp.simdlen". For a
 * release that was not recorded, either neighbour's default counts, and for an unknown release any.
 * A setting that the release is not known to have is taken to be off by default. */
bool td_inductor_setting_is_default(td_str name, td_str value, td_release release);

/* Whether only a GPU can meet a setting or variable with that value. */
bool td_setting_needs_gpu(td_str name, td_str value);

#endif
