/* What every unit test needs: cmocka, and a way to run a table so that each row has its own name.
 */
#ifndef TD_TESTS_UNIT_UNIT_H
#define TD_TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buf.h"

/* Runs `function` once for each row of `rows`, whose type has a `name`. Adds to `failed`. */
#define RUN_TABLE(failed, function, rows)                                                          \
    do {                                                                                           \
        struct CMUnitTest tests[TD_COUNT(rows)];                                                   \
        for (size_t i = 0; i < TD_COUNT(rows); i++)                                                \
            tests[i] = (struct CMUnitTest){                                                        \
                .name = (rows)[i].name, .test_func = function, .initial_state = &(rows)[i]};       \
        (failed) += cmocka_run_group_tests_name(#function, tests, NULL, NULL);                     \
    } while (0)

/* Runs the cmocka_unit_test() entries given. Adds to `failed`. */
#define RUN_TESTS(failed, ...)                                                                     \
    do {                                                                                           \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        (failed) += cmocka_run_group_tests(tests, NULL, NULL);                                     \
    } while (0)

static inline void assert_str(td_str actual, const char *expected)
{
    if (!td_str_is(actual, expected))
        fail_msg("\"%.*s\" is not \"%s\"", TD_FMT(actual), expected);
}

/* The same numbers on every machine. */
static inline size_t random_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}

/* Consumes `error`. */
static inline void assert_code(td_error *error, td_code expected)
{
    td_code code = td_error_code(error);
    if (code != expected)
        print_error("%s\n", td_error_message(error));
    td_error_free(error);
    assert_int_equal(code, expected);
}

#endif
