/* Masks a pickle's strings, and never the opcodes and lengths between them. */
#include "bundle/mask.h"
#include "decode/pickle.h"
#include "decode/pickle_ops.h"

enum { NESTING_LIMIT = 8 };

/* `key` is the string just before this one, which in a dict is its name. */
typedef void string_visitor(void *context, td_str key, td_str text);

static void visit_strings(td_str pickle, int depth, string_visitor *visit, void *context)
{
    td_cursor cursor = {pickle};
    td_str key = TD_LITERAL("");
    while (td_cursor_left(&cursor)) {
        size_t start = cursor.offset;
        td_pickle_op op = {0};
        TD_AUTO(td_error) *damage = td_pickle_op_read(&cursor, &op);
        if (damage || op.action == TD_OP_UNKNOWN) {
            visit(context, TD_LITERAL(""), td_str_skip(pickle, start));
            return;
        }
        bool is_text = (op.action >= TD_OP_STRING && op.action <= TD_OP_BYTES) ||
                       op.action == TD_OP_GLOBAL || op.action == TD_OP_INSTANCE ||
                       op.action == TD_OP_PERSISTENT_TEXT;
        if (op.action == TD_OP_BYTES && depth < NESTING_LIMIT && td_is_pickle(op.text))
            visit_strings(op.text, depth + 1, visit, context);
        else if (is_text)
            visit(context, key, op.text);
        if (op.second_line.size)
            visit(context, TD_LITERAL(""), op.second_line);
        if (op.action != TD_OP_PUT && op.action != TD_OP_MEMOIZE && op.action != TD_OP_FRAME)
            key = is_text ? op.text : TD_LITERAL("");
    }
}

static bool is_secret_item(td_str key, td_str text)
{
    return td_str_all(key, td_is_dotted) && td_is_named_secret(key, text);
}

static void search(void *context, td_str key, td_str text)
{
    td_secret_finder *finder = context;
    if (is_secret_item(key, text))
        finder->found(finder->user, (td_secret){TD_SECRET_NAMED, td_str_head(text, 0), text});
    td_find_secrets(finder, text);
}

void td_find_secrets_in_pickle(td_secret_finder *finder, td_str pickle)
{
    visit_strings(pickle, 0, search, finder);
}

typedef struct {
    const td_masker *masker;
    char *pickle;
    bool changed;
} replacement;

static void replace(void *context, td_str key, td_str text)
{
    replacement *r = context;
    if (text.size == 0)
        return;
    char *place = r->pickle + (text.data - r->pickle);
    const td_masked *whole =
        is_secret_item(key, text) ? td_table_get(&r->masker->values, text) : NULL;
    if (whole)
        memcpy(place, whole->mask, text.size);
    r->changed |= whole || td_mask_text(r->masker, place, text.size);
}

bool td_mask_pickle(const td_masker *masker, char *pickle, size_t size)
{
    replacement r = {.masker = masker};
    r.pickle = pickle;
    visit_strings((td_str){pickle, size}, 0, replace, &r);
    return r.changed;
}
