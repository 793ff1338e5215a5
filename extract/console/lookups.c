/* The messages about cache keys, and what became of each lookup. */
#include <math.h>

#include "base/text.h"
#include "extract/console/message.h"
#include "extract/payload.h"

static td_str key_in(td_str line)
{
    td_str key = {0};
    td_str_cut(line, "for key ", NULL, &key);
    return td_str_take(&key, td_is_dotted);
}

static td_str name_lookup(td_buf *name, const td_lookup *lookup, const char *key)
{
    name->size = 0;
    td_buf_printf(name, "lookup of %p %d %s", (const void *)lookup->compile, lookup->cache,
                  key ? key : "");
    return td_buf_str(name);
}

/* The same lookup as another log told of it. Without a key, any of that compile and cache. */
static td_lookup *find_known(td_dig *dig, const td_lookup *wanted)
{
    TD_AUTO(td_buf) name = {0};
    td_str indexed = TD_LITERAL("indexed lookups");
    size_t first = (size_t)td_table_add(&dig->arena, &dig->identities, indexed, 0);
    for (size_t i = first; i < dig->lookups.count; i++) {
        td_lookup *each = dig->lookups.items[i];
        td_table_set(&dig->arena, &dig->identities, name_lookup(&name, each, each->key), each);
        td_table_set(&dig->arena, &dig->identities, name_lookup(&name, each, NULL), each);
    }
    td_table_add(&dig->arena, &dig->identities, indexed, (int64_t)(dig->lookups.count - first));
    return td_table_get(&dig->identities, name_lookup(&name, wanted, wanted->key));
}

static td_lookup *add_lookup(const td_message *m, td_cache cache, td_str key, td_state state)
{
    td_dig *dig = m->console->dig;
    td_logger *logger = m->logger;
    td_compile *compile = td_message_compile(m, false);
    logger->tells_steps = true;
    td_lookup lookup = {cache,
                        state,
                        key.size ? td_text_copy(&dig->arena, key) : NULL,
                        .seconds = NAN,
                        .compile = compile,
                        .rank = logger->rank,
                        .pid = logger->pid,
                        .source = m->console->source};
    td_lookup *known =
        compile && td_message_is_repeat(m, compile) ? find_known(dig, &lookup) : NULL;
    if (known) {
        td_dig_complete_lookup(dig, known);
        return logger->lookups[cache] = known;
    }
    return logger->lookups[cache] = td_dig_add_lookup(dig, lookup);
}

td_error *td_read_key_message(const td_message *m)
{
    td_str key = key_in(m->first_line);
    /* PyTorch 2.4's AOTAutograd cache prints the other cache's heading. */
    bool is_fx = td_str_starts(key, "f");
    td_dig_gather_lines(m->console->dig, m->body);
    const td_lookup *lookup =
        add_lookup(m, is_fx ? TD_CACHE_FX : TD_CACHE_AOTAUTOGRAD, key, TD_STATE_UNKNOWN);
    if (!lookup || td_message_is_repeat(m, lookup->compile))
        return NULL;
    return td_add_text(m->console->dig,
                       td_message_artifact(m, lookup->compile,
                                           is_fx ? "fx_graph_cache_key" : "aotautograd_cache_key"),
                       m->body, "txt");
}

td_error *td_read_outcome_message(const td_message *m)
{
    td_cache cache = td_str_starts(m->first_line, "fx") ? TD_CACHE_FX : TD_CACHE_AOTAUTOGRAD;
    td_state state = td_str_has(m->first_line, "cache hit") ? TD_STATE_HIT : TD_STATE_MISS;
    td_str key = key_in(m->first_line);
    td_lookup *open = m->logger->lookups[cache];
    if (!open || !td_str_is(key, open->key))
        add_lookup(m, cache, key, state);
    else if (open->state == TD_STATE_UNKNOWN)
        open->state = state;
    m->logger->lookups[cache] = NULL;
    return NULL;
}

td_error *td_read_bypass_message(const td_message *m)
{
    td_str reason = td_str_trim(m->text);
    bool is_fx = td_str_eat(&reason, "Bypassing FX Graph Cache because '");
    if (is_fx)
        td_str_eat_end(&reason, "'");
    else
        td_str_cut(reason, "due to: ", NULL, &reason);
    td_cache cache = is_fx ? TD_CACHE_FX : TD_CACHE_AOTAUTOGRAD;
    td_lookup *lookup = m->logger->lookups[cache];
    if (!lookup || lookup->state != TD_STATE_UNKNOWN ||
        lookup->compile != td_message_compile(m, false))
        lookup = add_lookup(m, cache, TD_LITERAL(""), TD_STATE_BYPASS);
    if (lookup && lookup->source == m->console->source) {
        lookup->state = TD_STATE_BYPASS;
        lookup->reason = td_text_copy(&m->console->dig->arena, reason);
    }
    m->logger->lookups[cache] = NULL;
    return NULL;
}
