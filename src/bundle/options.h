/* What can be found wrong with a bundle's options before any input is read. */
#ifndef TD_BUNDLE_OPTIONS_H
#define TD_BUNDLE_OPTIONS_H

#include <torchdig/torchdig.h>

td_error *td_bundle_check_options(const td_bundle_options *options, const td_target *target);

#endif
