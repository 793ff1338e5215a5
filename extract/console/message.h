/* One whole message of TORCH_LOGS, without its prefixes. */
#ifndef TD_EXTRACT_CONSOLE_MESSAGE_H
#define TD_EXTRACT_CONSOLE_MESSAGE_H

#include "extract/console/state.h"

typedef struct {
    td_console *console;
    td_logger *logger;
    td_str first_line, body, text;
    const char *name;
} td_message;

struct td_message_kind {
    const char *starts;
    td_error *(*read)(const td_message *m);
    const char *name;
};

/* The kind of message that starts with `text`, or NULL. */
const td_message_kind *td_message_kind_of(td_str text);

/* `is_first_step` means that an id whose code is built already has come round again. */
td_compile *td_message_compile(const td_message *m, bool is_first_step);

/* Whether another log of the same process has told of `compile` already. */
bool td_message_is_repeat(const td_message *m, const td_compile *compile);

td_artifact td_message_artifact(const td_message *m, td_compile *compile, const char *name);

td_error *td_read_key_message(const td_message *m);
td_error *td_read_outcome_message(const td_message *m);
td_error *td_read_bypass_message(const td_message *m);

#endif
