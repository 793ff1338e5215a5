/* What the message of a compiler's exception says. Results point into the message. */
#ifndef TD_TEXT_ERROR_MESSAGE_H
#define TD_TEXT_ERROR_MESSAGE_H

#include "pytorch/exceptions.h"
#include "text/traceback.h"

/* The message without the stacks and the advice that PyTorch appends. */
td_str td_message_without_trailers(td_str message);

/* The frames of one of those stacks, for td_frames_next(); or empty. */
td_str td_message_stack(td_str message, td_trailer which);

/* The one line that says what is wrong, such as a C++ compiler's first error or the reason below
 * Triton's caret. Where numbers that belong to it were wrapped, it spans those lines too. Empty if
 * the message gives no reason. */
td_str td_message_cause(td_str message);

/* The cause as far as the end of its line, to be compared with the end of another error's lines. If
 * it is in the message's first line, all of that. */
td_str td_message_cause_line(td_str message);

/* The diagnosis in a line that a compiler, an assembler or a linker printed; or empty. */
td_str td_tool_diagnosis(td_str line);

/* The line of a kernel that such a tool, or Triton, quotes with its first error; or empty. */
td_str td_message_quoted_code(td_str message);

/* The line that says what Dynamo cannot trace, or which constraint is violated; or empty. */
td_str td_message_explanation(td_str message);

/* "at 3:22:", with which Triton starts to quote a kernel. */
bool td_is_triton_position(td_str line);

/* The kernel, and the op without "torch.ops.", that the message names; or empty. */
td_str td_message_kernel(td_str message);
td_str td_message_op(td_str message);

/* The line that needed the value of a data-dependent expression. Its file is empty without one. */
td_frame td_message_guard_place(td_str message);

#endif
