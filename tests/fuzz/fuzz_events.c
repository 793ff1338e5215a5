/* chromium_events.json. */
#include "harness.h"

void fuzz(td_str input) { fuzz_extractor(&td_events_extractor, input); }
