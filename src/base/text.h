/* Text from inputs, made fit for C strings, terminals and shells. */
#ifndef TD_BASE_TEXT_H
#define TD_BASE_TEXT_H

#include "base/buf.h"

/* Stands for NUL inside C strings, as in Java's modified UTF-8. Output turns it back. */
#define TD_NUL_STAND_IN "\xC0\x80"
#define TD_INVALID_CHARACTER UINT32_MAX

/* Removes one character from text that is not empty. A byte that is not UTF-8 is removed alone and
 * gives TD_INVALID_CHARACTER. Surrogates are let through, as Python writes them. */
uint32_t td_utf8_next(td_str *text);
void td_utf8_add(td_buf *buf, uint32_t character);

/* The first `count` characters. */
td_str td_utf8_head(td_str text, size_t count);

/* A C string in the arena that keeps NUL as TD_NUL_STAND_IN. */
TD_NEVER_NULL const char *td_text_copy(td_arena *arena, td_str text);

/* Appends `text` with control characters but LF and tab, and invalid bytes, spelt as escapes. */
void td_text_escape(td_buf *buf, td_str text);

/* The first line that is not blank, trimmed. */
td_str td_text_first_line(td_str text);

/* `text` on one line of at most `width` characters, with "..." for what is cut from its end or,
 * for paths, from its start. */
TD_NEVER_NULL const char *td_text_clip(td_arena *arena, td_str text, size_t width);
TD_NEVER_NULL const char *td_text_clip_start(td_arena *arena, td_str text, size_t width);

/* Appends `word`, quoted if a POSIX shell would otherwise read anything into it. */
void td_text_shell_word(td_buf *buf, td_str word);

/* A size as people say it: "12 B", "3.4 MB". */
TD_NEVER_NULL const char *td_text_size(td_arena *arena, uint64_t bytes);

static inline const char *td_plural(uint64_t count) { return count == 1 ? "" : "s"; }

td_str td_text_hex(td_arena *arena, td_str bytes);

#endif
