/*
 * Up to 2.14, a wrapper holds each kernel as a Python string, and AOTInductor's in a C++ comment:
 *
 *     NAME = async_compile.triton('NAME', '''
 *     ...
 *     ''', device_str='cuda')
 *
 * From 2.16, a Triton kernel is plain code, from its imports to the wrapper's next line:
 *
 *     import triton
 *     @triton_heuristics.pointwise(...)
 *     @triton.jit
 *     def NAME(in_ptr0, out_ptr0, xnumel, XBLOCK : tl.constexpr):
 */
#include "text/kernel_cutter.h"

#include "pytorch/triton_code.h"
#include "pytorch/wrapper_code.h"

void td_kernel_cutter_cleanup(td_kernel_cutter *cutter)
{
    td_buf_cleanup(&cutter->name);
    td_buf_cleanup(&cutter->text);
}

td_str td_triton_kernel_name(td_str source)
{
    td_str rest = {0};
    td_str_cut(source, "'kernel_name': '", NULL, &rest);
    return td_str_take(&rest, td_is_word);
}

static bool is_blank(char c) { return c == ' '; }

static void begin(td_kernel_cutter *c, td_str method, td_str name)
{
    c->first_line = c->line;
    c->language = td_language_of(method);
    c->is_decorated = false;
    c->name.size = c->text.size = 0;
    td_buf_add(&c->name, name);
}

static td_error *finish(td_kernel_cutter *c, uint64_t last_line)
{
    td_kernel_text kernel = {
        td_buf_str(&c->name), td_buf_str(&c->text), c->language, c->first_line, last_line,
        c->in_tuning_block};
    bool is_code = c->state == TD_CUTTING_CODE;
    c->state = TD_CUTTING_NOTHING;
    if (is_code && kernel.name.size == 0)
        return NULL; /* Only the wrapper's own imports. */
    while (is_code && td_str_ends(kernel.source, "\n\n"))
        kernel.source.size--;
    return c->found(c->context, &kernel);
}

static bool begins_module(td_str line)
{
    line = td_str_trim_end(line);
    return td_str_is(line, "import os") || td_str_is(line, "import triton");
}

static void look_for_start(td_kernel_cutter *c, td_str line)
{
    c->in_tuning_block = td_is_in_tuning_block(c->in_tuning_block, line);
    if (begins_module(line)) {
        begin(c, TD_LITERAL("triton"), TD_LITERAL(""));
        c->state = TD_CUTTING_CODE;
        td_buf_add(&c->text, line);
        return;
    }
    td_str target, call;
    if (!td_str_cut(line, "async_compile.", &target, &call))
        return;
    call = td_str_trim_end(call);
    if (!td_str_eat_end(&call, "'''"))
        return;
    c->state = TD_CUTTING_STRING;
    c->is_raw = td_str_ends(call, "r");
    c->indent = td_str_take(&target, is_blank).size;

    td_str method = td_str_take(&call, td_is_word), name = td_str_take(&target, td_is_word);
    if (name.size == 0 && td_str_eat(&call, "('"))
        name = td_str_take(&call, td_is_word);
    begin(c, method, name.size ? name : method);
}

static td_error *take_string(td_kernel_cutter *c, td_str line)
{
    td_str last;
    bool ends = td_str_cut(line, "'''", &last, NULL) && !td_str_ends(last, "\\");
    line = ends ? last : line;
    td_str indent = td_str_head(line, c->indent);
    line = td_str_skip(line, td_str_take(&indent, is_blank).size);
    for (td_str before, after; !c->is_raw && td_str_cut(line, "\\", &before, &after);) {
        char escaped = td_str_at(after, 0);
        bool is_known = escaped == '\\' || escaped == '\'' || escaped == '"';
        td_buf_add(&c->text, before);
        td_buf_putc(&c->text, (char)(is_known ? escaped : '\\'));
        line = td_str_skip(after, is_known);
    }
    td_buf_add(&c->text, line);
    return ends || c->text.size > c->size_limit ? finish(c, c->line) : NULL;
}

/* Helpers may stand before and after the kernel, which alone has Inductor's decorator. */
static void take_code(td_kernel_cutter *c, td_str line)
{
    td_buf_add(&c->text, line);
    c->is_decorated |= td_str_starts(line, TD_HEURISTIC);
    if (c->is_decorated && c->name.size == 0 && td_str_eat(&line, "def "))
        td_buf_add(&c->name, td_str_take(&line, td_is_word));
}

static bool ends_code(const td_kernel_cutter *c, td_str line)
{
    if (td_line_is_wrappers_own(line) || c->text.size > c->size_limit)
        return true;
    return c->name.size ? begins_module(line) : td_str_has(line, "async_compile");
}

td_error *td_kernel_cutter_take(void *cutter, td_str line)
{
    td_kernel_cutter *c = cutter;
    c->line++;
    if (c->state == TD_CUTTING_STRING)
        return take_string(c, line);
    if (c->state == TD_CUTTING_CODE && ends_code(c, line))
        TD_TRY(finish(c, c->line - 1));
    if (c->state == TD_CUTTING_CODE)
        take_code(c, line);
    else
        look_for_start(c, line);
    return NULL;
}

td_error *td_kernel_cutter_finish(td_kernel_cutter *cutter)
{
    return cutter->state ? finish(cutter, cutter->line) : NULL;
}
