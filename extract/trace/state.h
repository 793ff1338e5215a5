/* What has to be remembered between the records of one log. */
#ifndef TD_EXTRACT_TRACE_STATE_H
#define TD_EXTRACT_TRACE_STATE_H

#include "extract/trace/records.h"

/* A compile, as one log tells of it. */
typedef struct {
    td_compile *compile;
    td_content traceback; /* It precedes the metrics of a failure. */
    td_frame user_line;   /* On the stack that began it; see td_where_consider(). */
    bool is_export, is_loaded;
    bool has_started, has_breaks, has_ended;
    bool has_guards; /* Dynamo has taken over again since Inductor last logged anything. */
} td_trace_compile;

typedef struct {
    td_process *process;
    td_table file_names; /* Interned by number. */
    td_table compiles;   /* An id to the latest td_trace_compile that had it. */
    td_trace_compile *unnumbered;
    td_artifact *records; /* Those of no compile that carry no text. */
    td_open_phases phases;
    bool has_runnable; /* One has been read for its versions. */
} td_trace_process;

/* The lines of a log that are not records. They are damage, unless they are console output. */
typedef struct {
    const td_source *source;
    TD_VEC(uint64_t) lines; /* The first of each stretch. */
    bool may_be_console;
} td_strays;

typedef struct {
    td_dig *dig;
    td_input *input;
    td_arena arena;
    td_table processes;
    td_trace_process *latest; /* That of the last record. */
    td_strays *strays;
    td_window *spare_window;
    td_table files;    /* A source file's name to what it says of the file. */
    td_table troubles; /* The records that a note has been made of. */
    bool has_backward_graph;

    /* In PyTorch 2.4 a "process" is a thread, and a forked child knows its parent's names. Each
     * falls back on these, which all of them write to. */
    td_table file_names, compiles;

    uint64_t lines;        /* Before the current chunk. */
    bool after_stray_line; /* Or before the first record, where a title may stand. */
} td_trace;

/* One record, with everything needed to understand it. */
typedef struct {
    td_trace *trace;
    td_window *window;
    const td_record *record;
    uint64_t line;
    td_trace_process *process;
    td_trace_compile *compile; /* NULL outside a compile. */
} td_trace_step;

/* Whether `head` holds a record, and whether the first one stands without a prefix or colours. */
bool td_trace_find_first(td_str head, bool *is_plain);

/* The log as PyTorch wrote it: in UTF-8, and without a launcher's prefixes. Other programs' lines
 * go with the prefixes, which `may_have_console` tells unless it is NULL. */
td_error *td_trace_text(td_dig *dig, td_window *window, const td_source *source, td_span *out,
                        bool *may_have_console);

/* Takes the next record of the log into the model. */
td_error *td_trace_apply(td_trace *trace, td_window *window, const td_record *record);
void td_trace_finish(td_trace *trace);

/* Sets the step's process and compile. */
td_error *td_trace_locate(td_trace_step *step);

/* What the stack of a record shows. */
typedef struct {
    td_frame last; /* The innermost frame that may be the compiled function's. */
    bool is_innermost;
    td_frame user_line;
    bool is_export;
} td_trace_stack;

td_error *td_trace_walk_stack(const td_trace_step *step, td_span json, td_trace_stack *out);

/* Adds the error in a compile's metrics. `traced` is the line that Dynamo had reached, if told. */
td_error *td_trace_add_failure(const td_trace_step *step, td_exception raised, td_frame traced);

/* Reads a payload, if it tells of something that went wrong. */
td_error *td_trace_read_failure_report(const td_trace_step *step);

/* These each read one kind of metadata. */
td_error *td_trace_read_file_name(const td_trace_step *step);
td_error *td_trace_read_stack(const td_trace_step *step, td_span json);
td_error *td_trace_read_metrics(const td_trace_step *step);
td_error *td_trace_read_run_metrics(const td_trace_step *step);
td_error *td_trace_read_graph_sizes(const td_trace_step *step);
td_error *td_trace_read_export_finding(const td_trace_step *step);

/* The frames of a JSON stack that lie outside PyTorch and Python. */
td_calls td_trace_calls(const td_trace_step *step, td_str frames);

#endif
