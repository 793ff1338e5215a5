#include "inspect/binary_fields.h"

void td_field_text(td_arena *arena, td_value *dict, const char *key, td_str text)
{
    td_value_put(arena, dict, key, text.size ? td_value_string(arena, text) : NULL);
}

void td_field_uint(td_arena *arena, td_value *dict, const char *key, uint64_t number)
{
    td_value_put(arena, dict, key, td_value_uint(arena, number));
}

td_value *td_field_list(td_arena *arena, td_value *dict, const char *key)
{
    return td_value_put(arena, dict, key, td_value_new(arena, TD_VALUE_LIST, TD_LITERAL("")));
}

td_value *td_field_dict(td_arena *arena, td_value *dict, const char *key)
{
    return td_value_put(arena, dict, key, td_value_new(arena, TD_VALUE_DICT, TD_LITERAL("")));
}

td_value *td_field_row(td_arena *arena, td_value *list)
{
    td_value *row = td_value_new(arena, TD_VALUE_DICT, TD_LITERAL(""));
    td_value_append(arena, list, row);
    return row;
}

static void put_resource(td_arena *arena, td_value *row, const char *key, int64_t number)
{
    td_value_put(arena, row, key,
                 number == TD_NOT_RECORDED ? NULL : td_value_uint(arena, (uint64_t)number));
}

void td_field_kernels(td_arena *arena, td_value *dict, const td_gpu_kernels *kernels)
{
    td_value *list = td_field_list(arena, dict, "kernels");
    TD_EACH (kernel, *kernels) {
        td_value *row = td_field_row(arena, list);
        td_field_text(arena, row, "name", kernel->name);
        put_resource(arena, row, "registers", kernel->registers);
        if (kernel->scalar_registers != TD_NOT_RECORDED) {
            put_resource(arena, row, "scalar_registers", kernel->scalar_registers);
            put_resource(arena, row, "spilled_registers", kernel->spilled);
        }
        put_resource(arena, row, "shared_memory", kernel->shared_memory);
        put_resource(arena, row, "stack", kernel->stack);
        put_resource(arena, row, "max_threads", kernel->max_threads);
    }
}
