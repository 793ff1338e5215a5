/* Files the texts that PyTorch logs under the names that it gives them, whichever log holds them.
 */
#ifndef TD_EXTRACT_PAYLOAD_H
#define TD_EXTRACT_PAYLOAD_H

#include "model/model.h"

/* Adds `artifact` with the kind and file name that its `name` implies, and the kernels inside it.
 * `extension` is for a name that we do not know. */
td_error *td_add_payload(td_dig *dig, td_window *window, td_artifact artifact,
                         const char *extension);

/* The same for text that is nowhere in the inputs as it stands. */
td_error *td_add_text(td_dig *dig, td_artifact artifact, td_str text, const char *extension);

/* Adds `text` as `file`, with the kind that `artifact` has. */
td_error *td_add_file(td_dig *dig, td_artifact artifact, td_str text, const char *file);

/* Adds the C++ command that failure number `index` quotes, if there is such a failure. */
td_error *td_add_failing_command(td_dig *dig, size_t index, uint64_t line);

/* Takes the versions and the GPU from the comments of a runnable. */
void td_read_versions(td_dig *dig, td_str script);

td_kind td_payload_kind(td_str name);

/* Adds each Triton or C++ kernel in generated code as an artifact of its own. */
td_error *td_add_kernels(td_dig *dig, td_window *window, const td_artifact *code);

#endif
