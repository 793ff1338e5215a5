/* Bundles, with their manifests and checksums. */
#include "harness.h"

void fuzz(td_str input)
{
    const char *path = fuzz_folder(input);
    fuzz_verify(path);
    fuzz_every_answer(path);
}
