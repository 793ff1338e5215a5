/*
 * Writes JSON as it goes: always valid UTF-8, with exact integers, which cJSON's printer does not
 * give. Each function adds one value, under `key` inside an object and with a NULL key elsewhere.
 */
#ifndef TD_BASE_JSON_OUT_H
#define TD_BASE_JSON_OUT_H

#include "base/out.h"

/* Opens the object that every command's JSON is, with its "schema". */
void td_put_document(td_out *out);

void td_put_object(td_out *out, const char *key);
void td_put_object_end(td_out *out);
void td_put_array(td_out *out, const char *key);
void td_put_array_end(td_out *out);

/* A key that is not a C string. Give the value that follows a NULL key. */
void td_put_key(td_out *out, td_str key);

void td_put_str(td_out *out, const char *key, td_str value);
void td_put_string(td_out *out, const char *key, const char *value); /* NULL is null. */
void td_put_int(td_out *out, const char *key, int64_t value);
void td_put_uint(td_out *out, const char *key, uint64_t value);
void td_put_index(td_out *out, const char *key, int64_t value);  /* Below 0 is null. */
void td_put_seconds(td_out *out, const char *key, double value); /* NaN is null. */
void td_put_bool(td_out *out, const char *key, bool value);

/* A value that is JSON already. */
void td_put_raw(td_out *out, const char *key, td_str json);

/* Appends `text` as a JSON string. Invalid bytes become U+FFFD. */
void td_json_quote(td_buf *buf, td_str text);

#endif
