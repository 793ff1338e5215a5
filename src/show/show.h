/* The two forms of `show`. */
#ifndef TD_SHOW_SHOW_H
#define TD_SHOW_SHOW_H

#include "base/out.h"
#include "model/model.h"

void td_show_text(td_out *out, const td_dig *dig);
void td_show_json(td_out *out, const td_dig *dig);

#endif
