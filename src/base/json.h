/* JSON as Python writes it, parsed by cJSON. */
#ifndef TD_BASE_JSON_H
#define TD_BASE_JSON_H

#include <cjson/cJSON.h>

#include "base/str.h"

typedef cJSON td_json;

/* The one value in `text`, or NULL if it is not JSON. NaN and Infinity become null, a lone
 * surrogate U+FFFD, and \u0000 TD_NUL_STAND_IN. Integers past 2^53 are rounded: skim for those. */
td_json *td_json_parse(td_str text);

static inline void td_json_cleanup(td_json **json) { cJSON_Delete(*json); }

/* Members of an object. `object` may be NULL, and a member of another type counts as absent. */
const td_json *td_json_get(const td_json *object, const char *key);
const char *td_json_string(const td_json *object, const char *key);
double td_json_number(const td_json *object, const char *key); /* NaN if absent. */
int td_json_index(const td_json *object, const char *key);     /* -1 unless an int from 0. */

/* The text of the JSON string `literal`, in the arena; NULL if it is no string. */
const char *td_json_unquote(td_arena *arena, td_str literal);

#define TD_JSON_EACH(name, parent)                                                                 \
    for (const td_json *name = td_json_first(parent); name; name = name->next)

static inline const td_json *td_json_first(const td_json *parent)
{
    return parent ? parent->child : NULL;
}

#endif
