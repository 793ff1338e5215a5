#include "show/show.h"

td_error *td_show(td_dig *dig, const td_printer *printer)
{
    TD_AUTO(td_out) out = td_out_to(printer);
    if (printer->json)
        td_show_json(&out, dig);
    else
        td_show_text(&out, dig);
    return td_conclude(td_out_finish(&out));
}
