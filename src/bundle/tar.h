/* Writes a .tar.gz in which nothing depends on the time, the user or the machine. */
#ifndef TD_BUNDLE_TAR_H
#define TD_BUNDLE_TAR_H

#include "bundle/contents.h"

/* Every item must know its size and digest; one whose bytes have changed since is an error. */
td_error *td_write_tar(const td_contents *contents, const char *top_folder, td_sink sink);

#endif
