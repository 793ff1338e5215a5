/* `show` for people: what went wrong first, and the whole on one screen. */
#include "base/text.h"
#include "show/sections.h"
#include "show/show.h"

enum { HEIGHT = 24 };

void td_print_command(td_out *out, const td_dig *dig, const char *command, const char *options)
{
    TD_AUTO(td_buf) line = {0};
    td_buf_printf(&line, "  torchdig %s", command);
    for (size_t i = 0; i < TD_MIN(dig->arguments.count, 3); i++) {
        td_buf_putc(&line, ' ');
        td_text_shell_word(&line, td_str_of(dig->arguments.items[i]));
    }
    td_print(out, "%s%s%s\n", td_buf_cstr(&line), dig->arguments.count > 3 ? " ..." : "", options);
}

const char *td_options_for_compile(td_arena *arena, const td_compile *compile)
{
    TD_AUTO(td_buf) options = {0};
    td_buf_puts(&options, " --compile ");
    td_text_shell_word(&options, td_str_of(compile->id ? compile->id : compile->folder));
    if (compile->id && compile->rank >= 0)
        td_buf_printf(&options, " --rank %d", compile->rank);
    return td_text_copy(arena, td_buf_str(&options));
}

static void print_next(td_out *out, const td_shown *shown)
{
    const td_next_steps *next = &shown->overview->next;
    td_print_styled(out, TD_BOLD, "\nNext");
    td_print(out, "\n");
    if (next->repro)
        td_print_command(out, shown->dig, "repro",
                         next->repro_is_shell ? " -o repro.sh" : " -o repro.py");
    if (next->reduce)
        td_print_command(out, shown->dig, "reduce", " -o small.py");
    if (next->kernel)
        td_print_command(out, shown->dig, "repro",
                         td_format(&out->scratch, " --kernel %s -o kernel.py", next->kernel));
    if (next->check)
        td_print_command(out, shown->dig, "check", "");
    if (next->why)
        td_print_command(out, shown->dig, "why", "");
    if (next->detail) {
        td_print_command(out, shown->dig, "show",
                         td_options_for_compile(&out->scratch, next->detail));
        return;
    }
    td_print_command(out, shown->dig,
                     next->bundle && !next->is_bundled ? "bundle"
                     : next->inspect                   ? "inspect"
                                                       : "ls",
                     "");
}

typedef void section_printer(td_out *out, const td_shown *shown);

/* A screen that is too full is squeezed harder and harder. From some squeeze on, a section takes a
 * shorter form: that of another printer, or for NULL its first line. Zero is never. */
enum { HARDEST_SQUEEZE = 19, SHORTER_FORMS = 2 };
static const struct {
    section_printer *print;
    struct {
        int at;
        section_printer *print;
    } shorter[SHORTER_FORMS];
    int dropped_at;
} sections[] = {
    {td_print_failures, {{11, td_print_first_failure}}},
    {td_print_unfinished},
    {td_print_divergences},
    {td_print_inputs},
    {td_print_notes, .dropped_at = 19},
    {td_print_compiles, {{3}}},
    {td_print_functions, {{5, td_print_few_functions}, {10, td_print_first_function}}, 17},
    {td_print_graph_breaks, {{4, td_print_few_graph_breaks}, {6}}, 14},
    {td_print_cudagraph_skips, {{8}}, 15},
    {td_print_export_findings, {{9}}, 16},
    {td_print_time, {{2, td_print_time_briefly}}, 13},
    {td_print_lookups, .dropped_at = 18},
    {td_print_counters, {{1}}, 12},
    {td_print_call_tree},
    {td_print_gate},
    {print_next},
};

static bool applies(int threshold, int squeeze) { return threshold && squeeze >= threshold; }

typedef struct {
    td_str whole, shorter[SHORTER_FORMS];
} section_text;

static td_str text_of(const td_out *out, const td_shown *shown, section_printer *print,
                      td_arena *arena)
{
    TD_AUTO(td_out) part = {.printer = out->printer}; /* With no sink, all stays in its buffer. */
    print(&part, shown);
    return td_str_copy(arena, td_buf_str(&part.buf));
}

static td_str first_line_of(td_str text)
{
    return td_str_head(text, td_str_before(text, "\n").size + 1);
}

static td_str squeezed(const section_text *texts, size_t i, int squeeze)
{
    if (applies(sections[i].dropped_at, squeeze))
        return TD_LITERAL("");
    for (size_t form = SHORTER_FORMS; form > 0; form--)
        if (applies(sections[i].shorter[form - 1].at, squeeze))
            return texts[i].shorter[form - 1];
    return texts[i].whole;
}

static size_t height_of(const section_text *texts, int squeeze)
{
    size_t lines = squeeze > 0; /* The hint about --all. */
    for (size_t i = 0; i < TD_COUNT(sections); i++)
        lines += td_str_count(squeezed(texts, i, squeeze), "\n");
    return lines;
}

void td_show_text(td_out *out, const td_shown *shown)
{
    TD_AUTO(td_arena) arena = {0};
    section_text texts[TD_COUNT(sections)] = {0};
    for (size_t i = 0; i < TD_COUNT(sections); i++) {
        texts[i].whole = text_of(out, shown, sections[i].print, &arena);
        for (size_t form = 0; !out->printer.all && form < SHORTER_FORMS; form++) {
            section_printer *print = sections[i].shorter[form].print;
            texts[i].shorter[form] =
                print ? text_of(out, shown, print, &arena) : first_line_of(texts[i].whole);
        }
    }
    int squeeze = 0;
    while (!out->printer.all && squeeze < HARDEST_SQUEEZE && height_of(texts, squeeze) > HEIGHT)
        squeeze++;
    for (size_t i = 0; i < TD_COUNT(sections); i++)
        td_out_bytes(out, squeezed(texts, i, squeeze));
    if (squeeze)
        td_print_styled(out, TD_DIM, "  (--all shows more than this one screen)\n");
}
