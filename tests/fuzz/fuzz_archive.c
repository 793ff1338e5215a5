/* Archives and compression, torch.save files and .pt2 packages. */
#include "harness.h"
#include "input/archive.h"
#include "input/gzip.h"

void fuzz(td_str input)
{
    if (!td_is_gzip(input) && !td_packing_of(input))
        return;
    const char *path = fuzz_file(input);
    fuzz_inspect(path);
    fuzz_every_answer(path);
}
