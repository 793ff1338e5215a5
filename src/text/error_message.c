/*
 * Messages come from many tools, and few put the cause first:
 *
 *     C++ compile error                  at 3:22:
 *                                        def scale(x, WIDTH: tl.constexpr):
 *     Command:                               at = tl.arange(0, WIDTH)
 *     g++ a.cpp ...                               ^
 *                                        arange's range must be a power of 2
 *     Output:
 *     a.cpp:14:33: error: 'tmp2' was not declared in this scope
 */
#include "text/error_message.h"

#include "base/text.h"
#include "pytorch/exceptions.h"
#include "text/native_error.h"

/* The stack that made an overwritten CUDA graph output starts in the middle of a line. */
static const char overwritten_output[] = " Stack trace: ";

td_str td_message_without_trailers(td_str message)
{
    td_str rest = message, line;
    for (td_str from = rest; td_str_next_line(&rest, &line); from = rest)
        if (td_trailer_of(line) != TD_TRAILER_NONE)
            return td_str_trim(td_str_head(message, message.size - from.size));
    return td_str_trim(message);
}

td_str td_message_stack(td_str message, td_trailer which)
{
    td_str stack;
    if (which == TD_TRAILER_OP_STACK && td_str_cut(message, overwritten_output, NULL, &stack))
        return stack;
    for (td_str line; td_str_next_line(&message, &line);)
        if (td_trailer_of(line) == which)
            return td_message_without_trailers(message);
    return TD_LITERAL("");
}

bool td_is_triton_position(td_str line)
{
    return td_str_eat(&line, "at ") && td_str_take(&line, td_is_digit).size &&
           td_str_eat(&line, ":") && td_str_take(&line, td_is_digit).size &&
           td_str_starts(line, ":");
}

/* Triton gives no reason below the caret if the error is in a function that the kernel called. */
static td_str below_caret(td_str message)
{
    for (td_str line; td_str_next_line(&message, &line);)
        if (td_str_is(td_str_trim(line), "^"))
            return td_text_first_line(message);
    return TD_LITERAL("");
}

/* What compilers, assemblers and linkers put before a diagnosis, and how much of it to keep. */
static const struct {
    const char *mark, *from;
} diagnoses[] = {
    {": fatal error: ", "fatal"},  /* GCC, Clang */
    {": error: ", "error"},        /* Those, nvcc and MLIR */
    {"): fatal error C", "fatal"}, /* MSVC */
    {"): error C", "error"},
    {" : fatal error LNK", "fatal"},
    {" : error LNK", "error"},
    {": undefined reference to ", "undefined"}, /* ld */
    {"ld: cannot find ", "cannot"},
    {"; error   : ", "error"}, /* ptxas */
    {"; fatal   : ", "fatal"},
    {"ptxas error   : ", "error"},
    {"ptxas fatal   : ", "fatal"},
    {"ptxas-blackwell error", "error"},
    {"ptxas-blackwell fatal", "fatal"},
};

td_str td_tool_diagnosis(td_str line)
{
    if (td_str_starts(line, "fatal error: ")) /* Clang, about no line in particular. */
        return td_str_trim(line);
    for (size_t i = 0; i < TD_COUNT(diagnoses); i++) {
        size_t at = td_str_find(line, diagnoses[i].mark);
        if (at != TD_NOT_FOUND) {
            at += td_str_find(td_str_of(diagnoses[i].mark), diagnoses[i].from);
            return td_str_trim(td_str_skip(line, at));
        }
    }
    return TD_LITERAL("");
}

td_str td_message_quoted_code(td_str message)
{
    bool is_tritons = td_is_triton_position(td_text_first_line(message));
    for (td_str line, above = {0}, code; td_str_next_line(&message, &line); above = line) {
        if (is_tritons && td_str_is(td_str_trim(line), "^"))
            return td_str_trim(above);
        if (!is_tritons && td_tool_diagnosis(above).size) /* GCC: "   14 |     auto a = b;" */
            return td_str_cut(line, " | ", NULL, &code) ? td_str_trim(code) : TD_LITERAL("");
    }
    return TD_LITERAL("");
}

/* "out of resource: shared memory, Required: 163840, Hardware limit: 101376" */
static bool find_shortage(td_str message, td_str *out)
{
    enum { LONGEST = 400 };
    size_t start = td_str_find(message, TD_OUT_OF_RESOURCE);
    td_str text = td_str_head(td_str_skip(message, start), LONGEST), rest;
    if (!td_str_cut(text, "Hardware limit:", NULL, &rest))
        return false;
    td_str_take(&rest, td_is_space);
    td_str_take(&rest, td_is_digit);
    *out = td_str_head(text, text.size - rest.size);
    return true;
}

/* Dynamo runs each op on fake tensors: "... call_function <op>(*(ARGS), **{}): got Error('why')".
 * Before 2.7, the reason was on the next line. The arguments may take several lines. */
static bool find_fake_tensor_error(td_str first, td_str line, td_str rest, td_str *out)
{
    if (td_is_fake_tensor_heading(first) && td_str_ends(line, "):")) {
        *out = td_text_first_line(rest);
        return true;
    }
    return td_str_cut(line, "): got ", NULL, out);
}

td_str td_message_cause(td_str message)
{
    td_str first = td_text_first_line(message), cause;
    if (td_is_triton_position(first))
        return below_caret(message);
    if (td_cpp_kernel_place(first).file.size && td_str_cut(first, ".cpp:", NULL, &cause) &&
        td_str_cut(cause, ", ", NULL, &cause))
        return cause;
    if (find_shortage(message, &cause))
        return cause;
    for (td_str line, rest = message; td_str_next_line(&rest, &line);) {
        line = td_str_trim(line);
        if (td_line_is_about_op(line))
            break;
        if ((line.data != first.data && (cause = td_tool_diagnosis(line)).size) ||
            find_fake_tensor_error(first, line, rest, &cause))
            return cause;
    }
    if (td_str_ends(first, ":") &&
        (cause = td_text_first_line(td_str_skip(td_str_trim(message), first.size))).size)
        return cause;
    if (td_line_is_about_op(first))
        return TD_LITERAL("");
    return td_str_before(td_str_before(first, overwritten_output), " For more information, run ");
}

td_str td_message_cause_line(td_str message)
{
    td_str first = td_text_first_line(message), cause = td_message_cause(message);
    if (cause.size == 0 || cause.data < first.data + first.size)
        return first;
    return td_text_first_line(td_str_skip(message, (size_t)(cause.data - message.data)));
}

td_str td_message_explanation(td_str message)
{
    td_str reasons;
    if (td_str_starts(message, "Constraints violated") &&
        td_str_cut(message, "\n  - ", NULL, &reasons))
        return td_str_before(td_text_first_line(reasons), " If you're using ");
    size_t start = td_str_find(message, "\n  Explanation: ");
    return td_text_first_line(td_str_skip(message, start));
}

td_str td_message_kernel(td_str message)
{
    td_str name = {0}, line;
    if (td_str_cut(message, "\nName=", NULL, &name)) /* A compile worker's word. */
        return td_str_take(&name, td_is_word);
    if (td_str_has(message, TD_OUT_OF_RESOURCE "triton_") &&
        td_str_cut(message, TD_OUT_OF_RESOURCE, NULL, &name))
        return td_str_take(&name, td_is_word);
    /* Triton quotes at most twelve lines, so only an early error shows the function's name. */
    if (td_str_next_line(&message, &line) && td_is_triton_position(line) &&
        (td_str_cut(line, ":def ", NULL, &name) || (name = message, td_str_eat(&name, "def "))))
        return td_str_take(&name, td_is_word);
    return TD_LITERAL("");
}

static const char *const op_marks[] = {
    "Error in op: ",                     /* A stride or alignment assertion. */
    "\n  target: ",                      /* Lowering. */
    " = call_function[target=",          /* An FX interpreter. */
    "call_function <built-in function ", /* Dynamo, on fake tensors. */
    "call_function <built-in method ",
    "call_function <function ",
    "fake tensors: call_function ",
    "fake tensors: call_method ",
    "Failed running call_function ",
    "Failed running call_method ",
};

td_str td_message_op(td_str message)
{
    td_str op = message;
    bool is_named = td_str_eat(&op, "target: ");
    for (size_t i = 0; !is_named && i < TD_COUNT(op_marks); i++)
        is_named = td_str_cut(message, op_marks[i], NULL, &op);
    if (!is_named)
        return TD_LITERAL("");
    td_str_eat(&op, "torch.ops.");
    return td_str_take(&op, td_is_dotted);
}

/* "Caused by: (ship.py:4 in forward)", or "Caused by: CODE  # ship.py:4 in forward (TORCH'S)". */
td_frame td_message_guard_place(td_str message)
{
    td_frame frame = {0};
    td_str line, number;
    if (!td_str_cut(message, "\nCaused by: ", NULL, &line))
        return frame;
    line = td_text_first_line(line);
    if (!td_str_rcut(line, "  # ", NULL, &line) && !td_str_eat(&line, "("))
        return frame;
    if (!td_str_rcut(td_str_before(line, " in "), ":", &frame.file, &number))
        return frame;
    frame.line = td_str_to_index(number);
    return frame.line > 0 && !td_is_relative_to_torch(frame.file) ? frame : (td_frame){0};
}
