/* Tells a trace's lines from the console output around them. A payload may quote a traceback. */
#ifndef TD_EXTRACT_CONSOLE_RECORDS_H
#define TD_EXTRACT_CONSOLE_RECORDS_H

#include "base/buf.h"

/* Zero stands before the first record. */
typedef struct {
    td_buf prefix; /* The launcher's, before the last header. */
    enum { TD_NO_PAYLOAD, TD_PAYLOAD_NEXT, TD_PAYLOAD_SPACED, TD_PAYLOAD_UNINDENTED } state;
    bool has_header;
} td_record_skipper;

/* Whether `line` is a part of a record. */
bool td_record_skipper_takes(td_record_skipper *self, td_str line);

#endif
