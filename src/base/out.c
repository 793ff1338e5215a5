#include "base/out.h"

#include <errno.h>

#include "base/text.h"

static td_error *write_file(void *file, td_str bytes)
{
    if (fwrite(bytes.data, bytes.size, 1, file) != 1 || fflush(file) != 0)
        return td_error_system(errno, "writing the output");
    return NULL;
}

td_out td_out_to(const td_printer *printer)
{
    return (td_out){.printer = *printer, .sink = {write_file, printer->file}};
}

void td_out_cleanup(td_out *out)
{
    td_buf_cleanup(&out->buf);
    td_arena_cleanup(&out->scratch);
    td_error_free(out->error);
}

static void drain(td_out *out)
{
    if (!out->error)
        out->error = td_checkpoint();
    if (!out->error && out->buf.size)
        out->error = out->sink.write(out->sink.context, td_buf_str(&out->buf));
    out->buf.size = 0;
}

static void drain_if_full(td_out *out)
{
    if (out->sink.write && out->buf.size >= TD_KIB(64))
        drain(out);
}

static td_error *take_error(td_out *out)
{
    td_error *error = out->error;
    out->error = NULL;
    return error ? error : td_checkpoint();
}

td_error *td_out_finish(td_out *out)
{
    if (out->sink.write)
        drain(out);
    return take_error(out);
}

void td_out_bytes(td_out *out, td_str bytes)
{
    td_buf_add(&out->buf, bytes);
    drain_if_full(out);
}

static td_error *write_bytes(void *out, td_str bytes)
{
    td_out_bytes(out, bytes);
    return take_error(out);
}

td_sink td_out_sink(td_out *out) { return (td_sink){write_bytes, out}; }

void td_out_text(td_out *out, td_str text)
{
    td_text_escape(&out->buf, text);
    drain_if_full(out);
}

TD_VPRINTF(3) static void print(td_out *out, td_style style, const char *format, va_list args)
{
    static const char *const codes[] = {
        [TD_BOLD] = "1", [TD_DIM] = "2", [TD_RED] = "1;31", [TD_GREEN] = "32", [TD_YELLOW] = "33",
    };
    TD_AUTO(td_buf) text = {0};
    td_buf_vprintf(&text, format, args);
    bool coloured = out->printer.colour && style != TD_PLAIN;
    if (coloured)
        td_buf_printf(&out->buf, "\x1b[%sm", codes[style]);
    td_out_text(out, td_buf_str(&text));
    if (coloured)
        td_buf_puts(&out->buf, "\x1b[0m");
}

void td_print(td_out *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print(out, TD_PLAIN, format, args);
    va_end(args);
}

void td_print_styled(td_out *out, td_style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print(out, style, format, args);
    va_end(args);
}

const char *td_out_clip(td_out *out, const char *text, size_t width)
{
    return td_text_clip(&out->scratch, td_str_of(text), out->printer.all ? SIZE_MAX : width);
}

const char *td_out_clip_path(td_out *out, const char *path, size_t width)
{
    return td_text_clip_start(&out->scratch, td_str_of(path), out->printer.all ? SIZE_MAX : width);
}

size_t td_out_rows(const td_out *out, size_t count, size_t limit)
{
    /* One more row takes no more room than the line that hides it. */
    return out->printer.all || count <= limit + 1 ? count : limit;
}

void td_out_more(td_out *out, size_t count, size_t shown)
{
    if (shown < count)
        td_print_styled(out, TD_DIM, "  ... and %zu more (--all shows them)\n", count - shown);
}
