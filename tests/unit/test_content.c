#include "input/content.h"
#include "unit.h"

typedef struct {
    const char *name, *stored;
    unsigned form;
    const char *expected;
} content_case;

static content_case content_cases[] = {
    {"leaves plain bytes alone", "\ta\r\n", 0, "\ta\r\n"},
    {"removes one tab a line and the last LF", "\ta\n\t\tb\n", TD_TABBED, "a\n\tb"},
    {"keeps a payload's own last LF", "\ta\n\t\n", TD_TABBED, "a\n"},
    {"keeps a cut line", "\ta\n\tb", TD_TABBED, "a\nb"},
    {"keeps a payload's own CR", "\ta\r\n\tb\n", TD_TABBED, "a\r\nb"},
    {"removes only the CR that was added", "\ta\r\r\n\tb\r\n", TD_TABBED | TD_CRLF, "a\r\nb"},
    {"takes 4 spaces for a tab", "    a\n        b\n    \n", TD_TABBED | TD_SPACED, "a\n    b\n"},
    {"takes 8 spaces for a tab", "        a\n         b\n", TD_TABBED | TD_SPACED | TD_WIDE,
     "a\n b"},
    {"skips blank lines that were added", "\ta\n\n\tb\n\n", TD_TABBED, "a\nb"},
    {"keeps blank lines that lost their tab", "\ta\n\n\tb\n", TD_TABBED | TD_TRIMMED, "a\n\nb"},
};

static void test_content(void **state)
{
    const content_case *row = *state;
    td_file spool = {0};
    TD_AUTO(td_window) window = {0};
    TD_AUTO(td_buf) text = {0};
    td_content content = {.form = row->form};
    assert_code(td_spool_add(&spool, td_str_of(row->stored), &content.span), TD_OK);
    assert_code(td_content_load(&window, content, &text), TD_OK);
    td_spool_close(&spool);
    assert_str(td_buf_str(&text), row->expected);
}

/* Three bytes a line, so that some read ends between a CR and its LF. */
static void a_spool_reads_back_across_memory_and_disk(void **state)
{
    (void)state;
    enum { BLOCKS = 4000, LINES = 1000 };
    td_file spool = {0};
    TD_AUTO(td_window) window = {0};
    TD_AUTO(td_buf) text = {0};
    td_span added;
    for (int i = 0; i < LINES; i++)
        td_buf_puts(&text, "\t\r\n");
    for (int i = 0; i < BLOCKS; i++)
        assert_code(td_spool_add(&spool, td_buf_str(&text), &added), TD_OK);
    assert_true(spool.overflowed);

    td_content content = {td_spool_since(&spool, 0), TD_TABBED | TD_CRLF};
    assert_code(td_content_load(&window, content, &text), TD_OK);
    td_spool_close(&spool);
    assert_int_equal(text.size, BLOCKS * LINES - 1);
    assert_int_equal(strspn(td_buf_cstr(&text), "\n"), text.size);
}

static void a_window_avoids_the_slow_places_at_every_offset(void **state)
{
    (void)state;
    enum { PAGE = 4096, SIZE = 100 };
    td_file spool = {0};
    TD_AUTO(td_window) window = {0};
    TD_AUTO(td_buf) text = {0};
    for (int i = 0; text.size < PAGE + SIZE; i++)
        td_buf_printf(&text, "%d ", i);
    td_span all;
    assert_code(td_spool_add(&spool, td_buf_str(&text), &all), TD_OK);
    /* Backwards, so that no read finds its bytes held. */
    for (size_t at = PAGE; at-- > 0;) {
        td_str bytes;
        assert_code(td_window_whole(&window, td_span_part(all, at, SIZE), &bytes), TD_OK);
        assert_memory_equal(bytes.data, text.data + at, SIZE);
        assert_not_in_range(((uintptr_t)bytes.data - at) % PAGE, 1, 31);
    }
    td_spool_close(&spool);
}

static void too_much_text_is_refused_unread(void **state)
{
    (void)state;
    TD_AUTO(td_window) window = {0};
    TD_AUTO(td_buf) text = {0};
    td_content content = {.span.size = TD_TEXT_LIMIT + 1};
    assert_code(td_content_load(&window, content, &text), TD_ERR_LIMIT);
}

int main(void)
{
    int failed = 0;
    RUN_TABLE(failed, test_content, content_cases);
    RUN_TESTS(failed, cmocka_unit_test(a_spool_reads_back_across_memory_and_disk),
              cmocka_unit_test(a_window_avoids_the_slow_places_at_every_offset),
              cmocka_unit_test(too_much_text_is_refused_unread));
    return failed;
}
