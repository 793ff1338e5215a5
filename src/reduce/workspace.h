/* The temporary folder of a reduction: the Python that does it, the request, and every cache. */
#ifndef TD_REDUCE_WORKSPACE_H
#define TD_REDUCE_WORKSPACE_H

#include "base/staged.h"
#include "repro/script.h"

/* `out` is never committed, so cleaning it up removes all that the runs have left. */
td_error *td_workspace_make(td_dig *dig, const td_script *script, const td_reduce_options *options,
                            td_staged *out);

#endif
