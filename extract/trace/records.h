/*
 * Splits a TORCH_TRACE log into records: a header line, then payload lines that start with a tab.
 * This half of the work keeps no state, so threads do it for many chunks of a log at once.
 */
#ifndef TD_EXTRACT_TRACE_RECORDS_H
#define TD_EXTRACT_TRACE_RECORDS_H

#include "base/hash.h"
#include "extract/events.h"
#include "pytorch/records.h"
#include "text/trace_line.h"

/* Small enough to stay in a core's cache from reading it to applying it. */
#define TD_CHUNK_SIZE TD_KIB(384)

typedef enum {
    TD_RECORD_OK,
    TD_RECORD_BLANK,
    TD_RECORD_STRAY, /* A line that is no header. */
    TD_RECORD_BROKEN,
    TD_RECORD_TOO_DEEP,
    TD_RECORD_TOO_LONG,
} td_record_state;

typedef struct {
    td_record_state state;
    uint64_t line; /* Lines of the chunk that precede it. */
    uint64_t pid, time;
    int rank, autograd_id, frame_id, frame_compile_id, attempt;

    td_str name; /* Its kind, or the name of the artifact that it holds. */
    const td_record_type *type;
    const char *extension; /* For its payload's file. */
    td_span envelope, metadata, stack;
    td_event event;

    bool is_console_text; /* Of a stray line. */
    bool has_payload;
    bool ends_log;
    td_content payload;
    uint64_t payload_size;
    td_integrity integrity;
    td_md5_digest md5; /* As the header claims. */
} td_record;

/* Such as "2/0"; NULL outside a compile. */
const char *td_record_compile_id(td_arena *arena, const td_record *record);

/* The records whose headers start in one chunk. Zero is an empty one. */
typedef struct {
    td_window window;
    td_arena arena;
    td_arena room; /* For the array of records, which the next chunk fills again. */
    TD_VEC(td_record) records;
    uint64_t lines; /* That end inside the chunk. */
} td_chunk;

void td_chunk_cleanup(td_chunk *chunk);

/* As `skip`, for a caller that wants to know where records lie. */
#define TD_ONLY_RECORDS (TD_SKIP_ARTIFACTS | TD_SKIP_CHECKSUMS | TD_SKIP_COMPONENTS)

/* Reads the chunk of `log` that begins at `start`. `skip` holds the TD_SKIP_* flags. Without
 * checksums, payloads are still checked if reading uses them, and so is the log's last one, since
 * that is how a cut shows. */
td_error *td_chunk_read(td_chunk *chunk, td_span log, uint64_t start, unsigned skip);

#endif
