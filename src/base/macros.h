/* The compiler extensions that the code relies on, each behind one name. */
#ifndef TD_BASE_MACROS_H
#define TD_BASE_MACROS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TD_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TD_KIB(count) ((size_t)(count) << 10)
#define TD_MIB(count) ((size_t)(count) << 20)

#define TD_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define TD_VPRINTF(format_index) __attribute__((format(printf, format_index, 0)))
#define TD_NEVER_NULL __attribute__((returns_nonnull))

/* Declares a variable that TYPE_cleanup() releases at the end of its scope. */
#define TD_AUTO(type) __attribute__((cleanup(type##_cleanup))) type

/* Visits each element of a TD_VEC through the pointer `name`. */
#define TD_EACH(name, vec)                                                                         \
    for (__typeof__(*(vec).items) *name = (vec).items; name && name < (vec).items + (vec).count;   \
         name++)

#endif
