/* The result of `check`, and its two printed forms. */
#ifndef TD_CHECK_FINDINGS_H
#define TD_CHECK_FINDINGS_H

#include "base/out.h"
#include "check/problem.h"

typedef struct {
    const char *path;
    td_problem problem;
} td_file_problem;

typedef struct {
    TD_VEC(td_file_problem) list;
    size_t files, errors;
} td_file_problems;

void td_put_findings(td_out *out, const td_file_problems *findings);

/* Errors first, and only a few of each kind of warning. */
void td_print_findings(td_out *out, const td_file_problems *findings);

#endif
