/* The JSON that the page is drawn from. */
#ifndef TD_REPORT_DATA_H
#define TD_REPORT_DATA_H

#include "base/json_out.h"
#include "report/report.h"

typedef struct {
    const td_report_request *request;
    td_out out;
    td_table numbers; /* A compile's address to its place in "compiles". */
    td_buf masked;
} td_report_data;

void td_report_data_cleanup(td_report_data *data);

/* `text` as the request wants it masked, valid until the next call. */
td_str td_report_mask(td_report_data *data, td_str text);

/* Every string from an input goes through this. NULL is null. */
void td_report_put_text(td_report_data *data, const char *key, const char *text);

/* The compile's place in "compiles", or null. */
void td_report_put_compile(td_report_data *data, const char *key, const td_compile *compile);

/* Each adds members to the open object. The compiles come first, as the others refer to them. */
void td_report_put_compiles(td_report_data *data);
void td_report_put_findings(td_report_data *data);
td_error *td_report_put_cache(td_report_data *data);
td_error *td_report_put_files(td_report_data *data);

#endif
