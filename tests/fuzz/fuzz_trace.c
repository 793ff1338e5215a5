/* TORCH_TRACE logs. */
#include "harness.h"

void fuzz(td_str input) { fuzz_extractor(&td_trace_extractor, input); }
