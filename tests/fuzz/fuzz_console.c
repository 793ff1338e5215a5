/* Console logs, with their tracebacks and Neuron's lines. */
#include "harness.h"

void fuzz(td_str input) { fuzz_extractor(&td_console_extractor, input); }
