#include "base/hash.h"
#include "base/table.h"
#include "base/text.h"
#include "unit.h"

typedef struct {
    const char *name;
    void (*append)(td_buf *, td_str);
    const char *text, *expected;
} text_case;

static text_case text_cases[] = {
    {"keeps lines, tabs and UTF-8", td_text_escape, "a\n\t\xC3\xA9", "a\n\t\xC3\xA9"},
    {"spells out a terminal's escape", td_text_escape, "\x1B[2J\r", "\\x1b[2J\\x0d"},
    {"spells out an 8-bit control", td_text_escape, "\xC2\x9B", "\\x9b"},
    {"spells out a cut character", td_text_escape, "\xE2\x82", "\\xe2\\x82"},
    {"leaves a plain word bare", td_text_shell_word, "trace/a.log", "trace/a.log"},
    {"quotes a substitution", td_text_shell_word, "$(a) b", "'$(a) b'"},
    {"quotes a quote", td_text_shell_word, "it's", "'it'\\''s'"},
    {"quotes the empty word", td_text_shell_word, "", "''"},
};

static void test_text(void **state)
{
    const text_case *row = *state;
    TD_AUTO(td_buf) buf = {0};
    row->append(&buf, td_str_of(row->text));
    assert_str(td_buf_str(&buf), row->expected);
}

typedef struct {
    const char *name, *text;
    int index;
} index_case;

static index_case index_cases[] = {
    {"reads zero", "0", 0},
    {"reads the largest int", "2147483647", 2147483647},
    {"refuses one more", "2147483648", -1},
    {"refuses what would wrap 64 bits", "18446744073709551617", -1},
    {"refuses a tail", "1x", -1},
    {"refuses nothing", "", -1},
};

static void test_index(void **state)
{
    const index_case *row = *state;
    assert_int_equal(td_str_to_index(td_str_of(row->text)), row->index);
}

static void table_keeps_its_order_as_it_grows(void **state)
{
    (void)state;
    TD_AUTO(td_arena) arena = {0};
    td_table table = {0};
    for (int64_t round = 1; round <= 2; round++)
        for (int i = 0; i < 5000; i++) {
            td_str key = td_str_of(td_format(&arena, "%d", i));
            assert_int_equal(td_table_add(&arena, &table, key, 1), round);
        }
    int next = 0;
    TD_EACH (entry, table.entries)
        assert_int_equal(td_str_to_index(entry->key), next++);
    assert_int_equal(next, 5000);
    assert_null(td_table_find(&table, TD_LITERAL("5000")));
}

static void a_failed_allocation_becomes_one_error(void **state)
{
    (void)state;
    TD_AUTO(td_arena) arena = {0};
    assert_null(td_arena_alloc(&arena, SIZE_MAX / 2, 4));
    assert_code(td_conclude(NULL), TD_ERR_NO_MEMORY);
    assert_code(td_checkpoint(), TD_OK);
}

static void hashes_match_their_standards(void **state)
{
    (void)state;
    td_md5_digest md5 = td_md5_of(TD_LITERAL("abc"));
    td_sha256_digest sha256 = td_sha256_of(TD_LITERAL("abc"));
    assert_string_equal(md5.hex, "900150983cd24fb0d6963f7d28e17f72");
    assert_string_equal(sha256.hex,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

/* Each place of a needle in each length of text, among near misses. */
static void finding_agrees_with_memmem(void **state)
{
    (void)state;
    static const char needle[] = "abca";
    char text[80];
    for (size_t size = 1; size <= sizeof text; size++) {
        for (size_t at = 0; at <= size; at++) {
            for (size_t i = 0; i < sizeof text; i++)
                text[i] = "abb"[i % 3];
            memcpy(text + at, needle, TD_MIN(sizeof needle - 1, sizeof text - at));
            const char *hit = memmem(text, size, needle, sizeof needle - 1);
            assert_int_equal(td_str_find((td_str){text, size}, needle),
                             hit ? (size_t)(hit - text) : TD_NOT_FOUND);
        }
    }
}

/* With two letters a needle's ends fit so often that the search changes its method on the way. */
static void finding_agrees_with_trying_each_place(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char text[300], needle[9] = {0};
        size_t letters = 2 + random_below(&seed, 6), size = random_below(&seed, sizeof text);
        size_t length = 1 + random_below(&seed, sizeof needle - 1);
        for (size_t i = 0; i < size; i++)
            text[i] = (char)('a' + random_below(&seed, letters));
        for (size_t i = 0; i < length; i++)
            needle[i] = (char)('a' + random_below(&seed, letters));
        size_t first = TD_NOT_FOUND, last = TD_NOT_FOUND;
        for (size_t at = 0; at + length <= size; at++)
            if (memcmp(text + at, needle, length) == 0) {
                first = TD_MIN(first, at);
                last = at;
            }
        assert_int_equal(td_str_find((td_str){text, size}, needle), first);
        assert_int_equal(td_str_rfind((td_str){text, size}, needle), last);
    }
}

int main(void)
{
    int failed = 0;
    RUN_TABLE(failed, test_text, text_cases);
    RUN_TABLE(failed, test_index, index_cases);
    RUN_TESTS(failed, cmocka_unit_test(finding_agrees_with_memmem),
              cmocka_unit_test(finding_agrees_with_trying_each_place),
              cmocka_unit_test(table_keeps_its_order_as_it_grows),
              cmocka_unit_test(a_failed_allocation_becomes_one_error),
              cmocka_unit_test(hashes_match_their_standards));
    return failed;
}
