#include "base/json.h"
#include "base/json_out.h"
#include "base/json_skim.h"
#include "base/text.h"
#include "unit.h"

typedef struct {
    const char *name, *text, *expected;
} json_case;

static json_case member_cases[] = {
    {"keeps a long integer's digits", "{\"k\": 18446744073709551617}", "18446744073709551617"},
    {"skips a nested key of that name", "{\"a\": {\"k\": 1}, \"k\": [2, {}]}", "[2, {}]"},
    {"skips brackets in strings", "{\"a\": \"}\\\"]\\\\\", \"k\": 3}", "3"},
    {"finds no absent member", "{\"a\": 1}", ""},
    {"finds no cut member", "{\"k\": \"ab", ""},
};

static void test_member(void **state)
{
    const json_case *row = *state;
    assert_str(td_skim_member(td_str_of(row->text), "k"), row->expected);
}

/* The skimmer reads blocks of 64 bytes, and an escape or a string may straddle two. */
static json_case straddling_cases[] = {
    {"an escaped quote", "\\\"]"},
    {"an escaped backslash at the end", "]\\\\"},
    {"three backslashes and a quote", "\\\\\\\"}"},
    {"four backslashes at the end", "[\\\\\\\\"},
};

static void test_straddling(void **state)
{
    const json_case *row = *state;
    for (int padding = 0; padding < 140; padding++) {
        TD_AUTO(td_arena) arena = {0};
        const char *list = td_format(&arena, "[\"%*s%s\", {\"]\": []}]", padding, "", row->text);
        const char *object = td_format(&arena, "{\"k\": %s, \"z\": [\"]\"]}", list);
        assert_str(td_skim_member(td_str_of(object), "k"), list);
    }
}

static json_case python_cases[] = {
    {"allows NaN and Infinity", "{\"a\": [NaN, -Infinity], \"k\": \"NaN\"}", "NaN"},
    {"keeps NUL", "{\"k\": \"a\\u0000z\"}", "a" TD_NUL_STAND_IN "z"},
    {"joins surrogates", "{\"k\": \"\\ud83d\\ude00\"}", "\xF0\x9F\x98\x80"},
    {"replaces a lone surrogate", "{\"k\": \"\\udc80\"}", "\xEF\xBF\xBD"},
    {"refuses a cut object", "{\"k\": \"a\"", ""},
};

static void test_python(void **state)
{
    const json_case *row = *state;
    TD_AUTO(td_json) *json = td_json_parse(td_str_of(row->text));
    assert_str(td_str_of(td_json_string(json, "k")), row->expected);
}

static json_case quote_cases[] = {
    {"keeps quotes and controls", "\"\\\n\x1B", "\"\\\n\x1B"},
    {"keeps NUL", TD_NUL_STAND_IN, TD_NUL_STAND_IN},
    {"replaces what is not UTF-8", "\xFF", "\xEF\xBF\xBD"},
};

static void test_quote_and_read_back(void **state)
{
    const json_case *row = *state;
    TD_AUTO(td_arena) arena = {0};
    TD_AUTO(td_buf) quoted = {0};
    td_json_quote(&quoted, td_str_of(row->text));
    assert_str(td_str_of(td_json_unquote(&arena, td_buf_str(&quoted))), row->expected);
}

static void escapes_hide_quotes_and_brackets_wherever_they_stand(void **state)
{
    (void)state;
    static const char *const pieces[] = {"\\\\", "\\\\", "\\\"", "\\n", "]", "}", "[", "a"};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        TD_AUTO(td_buf) string = {0};
        TD_AUTO(td_buf) text = {0};
        for (size_t count = random_below(&seed, 150); count; count--)
            td_buf_puts(&string, pieces[random_below(&seed, TD_COUNT(pieces))]);
        const char *inner = td_buf_cstr(&string);
        td_buf_printf(&text, "{\"a\": \"%s\", \"b\": [{\"%s\": {}}], \"k\": 7}", inner, inner);
        assert_str(td_skim_unquoted(td_skim_member(td_buf_str(&text), "a")), inner);
        assert_str(td_skim_member(td_buf_str(&text), "k"), "7");
    }
}

int main(void)
{
    int failed = 0;
    RUN_TABLE(failed, test_member, member_cases);
    RUN_TABLE(failed, test_straddling, straddling_cases);
    RUN_TABLE(failed, test_python, python_cases);
    RUN_TABLE(failed, test_quote_and_read_back, quote_cases);
    RUN_TESTS(failed, cmocka_unit_test(escapes_hide_quotes_and_brackets_wherever_they_stand));
    return failed;
}
