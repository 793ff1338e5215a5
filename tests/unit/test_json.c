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

int main(void)
{
    int failed = 0;
    RUN_TABLE(failed, test_member, member_cases);
    RUN_TABLE(failed, test_straddling, straddling_cases);
    RUN_TABLE(failed, test_python, python_cases);
    RUN_TABLE(failed, test_quote_and_read_back, quote_cases);
    return failed;
}
