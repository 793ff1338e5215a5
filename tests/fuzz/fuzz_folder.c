/* Caches, debug folders and tlparse's output. */
#include "harness.h"

void fuzz(td_str input) { fuzz_every_answer(fuzz_folder(input)); }
