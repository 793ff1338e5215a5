#include "show/show.h"

#include "extract/load.h"

static td_error *check_selection(const td_filter *filter, const td_selection *selection)
{
    if (selection->is_whole || selection->compiles.count || selection->failures.count)
        return NULL;
    return td_error_new(TD_ERR_USAGE,
                        "there is no compile%s%s%s%s; `torchdig show --all` lists them",
                        filter->compile ? " " : "", td_str_of(filter->compile).data,
                        filter->rank ? " on rank " : "", td_str_of(filter->rank).data);
}

static td_error *load_details(td_dig *dig, td_out *out, td_shown *shown)
{
    enum { COMPILES_IN_DETAIL = 4 };
    td_compiles compiles =
        out->printer.json ? shown->overview->compiles : shown->overview->selection.compiles;
    size_t count =
        out->printer.json ? compiles.count : td_out_rows(out, compiles.count, COMPILES_IN_DETAIL);
    for (size_t i = 0; i < count; i++) {
        td_graph_contents contents;
        TD_TRY(td_load_details(dig, compiles.items[i]));
        TD_TRY(td_graph_contents_of(dig, &out->scratch, compiles.items[i], &contents));
        TD_PUSH(&out->scratch, shown->details, contents);
    }
    return td_checkpoint();
}

td_error *td_show_with(td_dig *dig, const td_show_options *options, const td_printer *printer,
                       size_t *unwanted)
{
    static const td_show_options defaults;
    options = options ? options : &defaults;
    const td_filter filter = {.compile = options->filter.compile, .rank = options->filter.rank};
    bool with_details = filter.compile != NULL;
    td_gate gate;
    TD_TRY(td_filter_check(&filter));
    TD_TRY(td_gate_parse(options->fail_on, &gate));
    TD_TRY(td_dig_load(dig, TD_SKIP_ENTRIES | (with_details ? TD_SKIP_ARTIFACTS : 0)));

    TD_AUTO(td_out) out = td_out_to(printer);
    td_overview overview = td_overview_of(&out.scratch, dig, &filter);
    overview.next.reduce &= !options->will_reduce;
    overview.next.is_bundled = options->will_bundle;
    td_error *error = check_selection(&filter, &overview.selection);
    error = error ? error : td_gate_apply(&gate, &overview);
    td_shown shown = {dig, &overview, &gate};
    if (!error && with_details)
        error = load_details(dig, &out, &shown);
    if (error)
        return td_conclude(error);

    if (printer->json)
        td_show_json(&out, &shown, with_details);
    else
        (with_details ? td_show_details : td_show_text)(&out, &shown);
    if (unwanted)
        *unwanted = gate.total;
    return td_conclude(td_out_finish(&out));
}

td_error *td_show(td_dig *dig, const td_printer *printer)
{
    return td_show_with(dig, NULL, printer, NULL);
}
