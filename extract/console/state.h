/* What has to be remembered between the lines of a console log. */
#ifndef TD_EXTRACT_CONSOLE_STATE_H
#define TD_EXTRACT_CONSOLE_STATE_H

#include "decode/log_line.h"
#include "extract/neuron/log.h"

typedef struct td_message_kind td_message_kind;

/* A process that logs through TORCH_LOGS. Nothing marks the end of its message, so that is kept
 * until its next one starts. */
typedef struct {
    uint64_t pid;
    int rank;
    td_table compiles; /* By id. */
    td_compile *latest;
    uint64_t latest_line;
    bool has_finished; /* Its latest compile's code has been built. */
    td_lookup *lookups[TD_CACHE_COUNT];
    td_artifact *records;

    const td_message_kind *kind; /* Of the open message; NULL if there is none worth keeping. */
    td_buf site, id, text;
    uint64_t time, line;
    char level;
} td_logger;

/* A traceback on its way, behind the prefix of one rank or process. */
typedef struct {
    td_buf prefix, text;
    td_buf cause; /* A compile error that this traceback is chained to. */
    uint64_t line, last_line;
    size_t message_lines;
    bool is_open, has_exception;
} td_printout;

typedef struct {
    td_dig *dig;
    const td_source *source;
    td_arena arena;
    td_buf scratch;
    uint64_t line;
    bool is_ours; /* Something of a compiler's was found. */
    bool after_counters;
    const char *other_error; /* The last one that has nothing to do with compiling. */

    td_table loggers; /* By pid and rank. */
    TD_VEC(td_printout *) printouts;
    td_neuron_log neuron;
} td_console;

/* Each takes one line: with PyTorch's prefix, and without. */
td_error *td_console_take_logged(td_console *console, td_str launcher, td_log_prefix prefix,
                                 td_str text);
td_error *td_console_take_printed(td_console *console, td_str line);

/* False if the line is not one of Dynamo's counters. */
bool td_console_take_counters(td_console *console, td_str line);

/* Ends the open traceback behind `launcher`, or with NULL all of them. */
td_error *td_console_end_printouts(td_console *console, const td_str *launcher);
td_error *td_console_end_messages(td_console *console);

/* Adds the failure in a traceback. `logger` and `place` are known for one that PyTorch logged. */
td_error *td_console_add_failure(td_console *console, td_str text, int rank, uint64_t line,
                                 td_logger *logger, td_frame place);

#endif
