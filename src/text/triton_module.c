/*
 * A generated module has imports, the kernel and perhaps helpers:
 *
 *     from torch._inductor.runtime.triton_helpers import libdevice, math as tl_math
 *     @triton_heuristics.pointwise(size_hints={'x': 1024}, triton_meta={...}, ...)
 *     @triton.jit
 *     def triton_poi_fused_relu_0(in_ptr0, out_ptr0, xnumel, XBLOCK : tl.constexpr):
 *
 * Under "Triton compilation failed" there is only the function, and then a line of metadata:
 *
 *     metadata: {'signature': {...}, 'constants': {'XBLOCK': 128}, 'num_warps': 4, 'cc': 90}
 */
#include "text/triton_module.h"

#include "base/table.h"
#include "base/words.h"
#include "pytorch/triton_code.h"

static void read_definition(td_arena *arena, td_str line, td_triton_module *module)
{
    td_str list = {0};
    module->function = td_str_take(&line, td_is_word);
    td_str_eat(&line, "(");
    td_str_rcut(line, ")", &list, NULL);
    for (td_str parameter; td_py_next_part(&list, ',', &parameter);) {
        td_py_token name;
        while ((name = td_py_next_token(&parameter)).kind == TD_PY_NEWLINE ||
               name.kind == TD_PY_COMMENT)
            continue;
        bool is_constexpr = td_str_has(td_str_before(parameter, "#"), "constexpr");
        if (name.kind == TD_PY_NAME)
            TD_PUSH(arena, module->parameters, (td_triton_parameter){name.text, is_constexpr});
    }
}

/* Notes each name's first word, and which plain names are called or defined. */
typedef struct {
    td_table used, called, defined;
} names;

static names names_in(td_arena *arena, td_str code)
{
    names found = {0};
    td_str before = {0};
    for (td_py_token token; (token = td_py_next_token(&code)).kind != TD_PY_END;
         before = token.text) {
        if (token.kind != TD_PY_NAME || td_str_is(before, "."))
            continue;
        td_table_first(arena, &found.used, td_str_before(token.text, "."));
        bool is_called = td_str_starts(code, "(") && !td_str_has(token.text, ".");
        bool defines = !is_called || td_str_is(before, "def");
        td_table_first(arena, defines ? &found.defined : &found.called, token.text);
    }
    return found;
}

static td_str with_imports(td_arena *arena, td_str code, td_triton_module *module)
{
    TD_AUTO(td_buf) out = {0};
    names found = names_in(arena, code);
    td_buf_puts(&out, "import triton\nimport triton.language as tl\n");
    for (const td_triton_global *global = td_triton_globals; global->name; global++) {
        if (td_table_find(&found.used, td_str_of(global->name))) {
            td_buf_printf(&out, "%s\n", global->import);
            module->needs_torch |= global->needs_torch;
        }
    }
    TD_EACH (call, found.called.entries)
        if (!module->undefined.size && !td_table_find(&found.defined, call->key) &&
            !td_is_triton_builtin(call->key))
            module->undefined = call->key;
    td_buf_printf(&out, "\n\n%.*s\n", TD_FMT(td_str_trim(code)));
    return td_str_copy(arena, td_buf_str(&out));
}

td_triton_module td_triton_module_parse(td_arena *arena, td_str text)
{
    td_triton_module module = {0};
    TD_AUTO(td_buf) code = {0};
    td_str metadata;
    if (td_str_starts(text, "def ") && td_str_rcut(text, "\nmetadata: ", &text, &metadata)) {
        module.metadata = td_py_parse(arena, td_str_trim(td_str_before(metadata, "\n")));
        td_buf_puts(&code, "@triton.jit\n");
    }
    for (td_str line; td_py_next_part(&text, '\n', &line);) {
        td_str rest = line;
        if (!module.decorator && td_str_eat(&rest, TD_HEURISTIC)) {
            module.decorator = td_py_parse(arena, td_str_trim(td_str_skip(line, 1)));
            module.heuristic = td_str_take(&rest, td_is_word);
        } else if (!td_is_inductors_own_line(td_str_trim_end(line))) {
            if (!module.function.size && (module.decorator || module.metadata) &&
                td_str_eat(&rest, "def "))
                read_definition(arena, rest, &module);
            td_buf_printf(&code, "%.*s\n", TD_FMT(td_str_trim_end(line)));
        }
    }
    module.code = with_imports(arena, td_buf_str(&code), &module);
    return module;
}
