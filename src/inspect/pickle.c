#include "decode/pickle.h"
#include "inspect/inspector.h"

static bool probe(td_str path, td_str bytes)
{
    (void)path;
    return td_is_pickle(bytes);
}

static td_error *describe(td_inspection *inspection)
{
    td_arena *arena = inspection->arena;
    td_pickle pickle;
    td_error *error = td_pickle_decode(arena, inspection->bytes, &pickle);
    td_value_put(arena, inspection->document, "protocol",
                 td_value_uint(arena, (uint64_t)pickle.protocol));
    td_value_put(arena, inspection->document, "value", pickle.value);
    return error;
}

const td_inspector td_pickle_inspector = {.format = "pickle", .probe = probe, .describe = describe};
