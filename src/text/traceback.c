#include "text/traceback.h"

#include "base/words.h"
#include "pytorch/exceptions.h"

/* The package rich draws a box around its frames: "│ /app/a.py:3 in f      │". */
#define BOX_SIDE "\xE2\x94\x82"
#define BOX_ARROW "\xE2\x9D\xB1"

static bool parse_boxed_frame(td_str line, td_frame *out)
{
    td_frame frame = {0};
    td_str place, number;
    if (!td_str_eat_end(&line, BOX_SIDE) || td_str_has(line, BOX_SIDE) ||
        !td_str_rcut(td_str_trim(line), " in ", &place, &frame.function) ||
        !td_str_rcut(place, ".py:", &frame.file, &number) ||
        (frame.line = td_str_to_index(number)) < 0)
        return false;
    frame.file.size += strlen(".py");
    *out = frame;
    return true;
}

/* Colab, and IPython before 8: "/app/a.py in f(x)". The arrow below it gives the line. */
static bool parse_unnumbered_frame(td_str line, td_frame *out)
{
    td_frame frame = {.line = -1};
    bool is_path = td_starts_with_one_of(line, TD_WORDS("/", "~", "<ipython-input-")) ||
                   td_str_starts(td_str_skip(line, 1), ":\\");
    if (!is_path || !td_ends_with_one_of(line, TD_WORDS(")", ">")) ||
        !td_str_cut(line, " in ", &frame.file, &frame.function) ||
        !td_ends_with_one_of(frame.file, TD_WORDS(".py", ">")))
        return false;
    *out = frame;
    return true;
}

bool td_frame_parse(td_str line, td_frame *out)
{
    td_frame frame = {0};
    uint64_t number;
    line = td_str_trim(line);
    if (td_str_eat(&line, BOX_SIDE))
        return parse_boxed_frame(line, out);
    if (td_str_eat(&line, "File \"")) {
        if (!td_str_rcut(line, "\", line ", &frame.file, &line))
            return false;
    } else if (td_str_eat(&line, "File ")) { /* IPython: File ~/a.py:3, in f(x) */
        td_str place = td_str_before(line, ", in ");
        if (!td_str_rcut(place, ":", &frame.file, NULL))
            return false;
        line = td_str_skip(line, frame.file.size + 1);
    } else if (!td_str_starts(line, "Cell In") ||
               !td_str_cut(line, ", line ", &frame.file, &line)) {
        return parse_unnumbered_frame(line, out);
    }
    if (!td_str_eat_u64(&line, &number) || number > INT32_MAX)
        return false;
    frame.line = (int)number;
    if (td_str_eat(&line, ", in ") || td_str_eat(&line, " in ")) /* faulthandler has no comma. */
        frame.function = line;
    *out = frame;
    return true;
}

static bool is_dash(char c) { return c == '-'; }

/* IPython prints numbered lines, and points to one: "---> 12     y = f(x)". */
static bool eat_arrow(td_str *line, int *number)
{
    td_str rest = *line;
    td_str_take(&rest, is_dash);
    if (!td_str_eat(&rest, "> ") || !td_is_digit(td_str_at(rest, 0)))
        return false;
    int pointed = td_str_to_index(td_str_take(&rest, td_is_digit));
    *number = *number < 0 ? pointed : *number;
    *line = td_str_trim(rest);
    return true;
}

/* rich: "│ ❱ 12 │   │   y = f(x)      │". */
static bool eat_boxed_arrow(td_str *line)
{
    td_str rest = *line;
    if (!td_str_eat_end(&rest, BOX_SIDE) || !td_str_cut(rest, BOX_ARROW, NULL, &rest))
        return false;
    rest = td_str_trim(rest);
    td_str_take(&rest, td_is_digit);
    td_str_rcut(rest, BOX_SIDE, NULL, &rest);
    *line = td_str_trim(rest);
    return true;
}

/* The statement among the lines that follow a frame's own, which are taken up to the next frame. */
static td_str take_code(td_str *frames, int *number)
{
    td_str first = {0}, rest = *frames, line;
    td_frame next;
    for (bool is_first = true; td_str_next_line(&rest, &line) && !td_frame_parse(line, &next);
         is_first = false) {
        *frames = rest;
        if (eat_arrow(&line, number) || eat_boxed_arrow(&line))
            return line;
        line = td_str_trim(line);
        if (is_first && !td_starts_with_one_of(line, TD_WORDS("[Previous line repeated", BOX_SIDE)))
            first = line;
    }
    return first;
}

bool td_frames_next(td_str *frames, td_frame *out)
{
    for (td_str line; td_str_next_line(frames, &line);) {
        if (td_frame_parse(line, out)) {
            out->code = take_code(frames, &out->line);
            return true;
        }
    }
    return false;
}

td_str td_exception_bare_name(td_str spelling)
{
    if (td_str_eat(&spelling, "<class '"))
        spelling = td_str_before(spelling, "'");
    td_str_rcut(spelling, ".", NULL, &spelling);
    return spelling;
}

static bool is_in_class_path(char c) { return td_is_dotted(c) || c == '<' || c == '>'; }

bool td_exception_parse(td_str text, td_exception *out)
{
    if (!is_in_class_path(td_str_at(text, 0)))
        return false;
    td_str type = td_exception_bare_name(td_str_take(&text, is_in_class_path));
    bool has_message = td_str_eat(&text, ":");
    bool ends_line = td_str_trim(td_str_before(text, "\n")).size == 0;
    if (!td_str_all(type, td_is_word) || td_is_digit(type.data[0]) ||
        !(ends_line || (has_message && td_is_space(text.data[0]))))
        return false;
    /* Source lines such as "else:" or "raise" have the form of one, where indentation was lost. */
    if (!td_is_upper(type.data[0]) && ends_line)
        return false;
    *out = (td_exception){type, td_str_trim(text)};
    return true;
}

bool td_is_chaining_line(td_str line)
{
    return td_starts_with_one_of(line, TD_WORDS("During handling of the above exception",
                                                "The above exception was the direct cause"));
}

bool td_is_in_worker_after(td_str line, bool was_in_worker)
{
    return was_in_worker ? td_trailer_of(line) != TD_TRAILER_BOILERPLATE
                         : td_announces_worker_traceback(line);
}

/* Takes the text up to the next chaining sentence, and from its heading on if it has one. */
static td_str take_link(td_str *chain)
{
    td_str link = *chain, line;
    bool in_worker = false, has_heading = false;
    for (td_str from = *chain; td_str_next_line(chain, &line); from = *chain) {
        if (!in_worker && td_is_chaining_line(line))
            return td_str_head(link, link.size - from.size);
        if (!in_worker && !has_heading && td_str_has(line, TD_TRACEBACK_HEADING)) {
            has_heading = true;
            link = *chain;
        }
        in_worker = td_is_in_worker_after(line, in_worker);
    }
    return link;
}

bool td_traceback_next(td_str *chain, td_traceback *out)
{
    if (chain->size == 0)
        return false;
    td_str link = take_link(chain), rest = link, line;
    *out = (td_traceback){.frames = link};
    for (td_str from = rest; td_str_next_line(&rest, &line); from = rest) {
        if (td_exception_parse(line, &out->raised)) {
            td_exception_parse(from, &out->raised);
            out->frames.size -= from.size;
            out->class_path = td_str_take(&line, is_in_class_path);
            break;
        }
    }
    return true;
}

td_traceback td_traceback_parse(td_str chain)
{
    td_traceback last = {0};
    while (td_traceback_next(&chain, &last))
        continue;
    return last;
}
