/* Makes the script that `repro` writes and that a bundle holds. */
#ifndef TD_REPRO_SCRIPT_H
#define TD_REPRO_SCRIPT_H

#include "repro/subject.h"

/* Zero holds nothing. */
typedef struct {
    td_subject subject;
    td_buf text;
    td_buf judge;  /* For a script that has none of its own: one that runs and judges it. */
    bool is_shell; /* And not Python. */
    bool is_of_dynamo_graph;
    bool compares;   /* Compiled results with eager's. */
    td_buf imports;  /* The user's modules that it needs, with commas between them. */
    td_buf cautions; /* Lines that the user has to see, and not only in the script's header. */
} td_script;

void td_script_cleanup(td_script *script);

/* The mistakes that td_script_make() would refuse whatever the input. */
td_error *td_check_script_options(const td_repro_options *options);

/* Fails with TD_ERR_NO_ANSWER if no script can be made. */
td_error *td_script_make(td_dig *dig, const td_repro_options *options, td_script *out);

#endif
