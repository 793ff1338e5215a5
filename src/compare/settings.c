#include "compare/settings.h"

#include "base/text.h"
#include "extract/load.h"
#include "pytorch/cache_keys.h"
#include "pytorch/global_state.h"
#include "pytorch/settings.h"
#include "secrets/secrets.h"
#include "text/runnable.h"

/* A key and the metrics list all of Inductor's settings. A runnable lists those of every part of
 * the compiler, but only if they were changed. */
typedef struct {
    td_table inductors, changed;
    bool has_runnable;
} logged_settings;

static const char *full_name(td_arena *arena, td_str name)
{
    return td_format(arena, TD_INDUCTOR_CONFIG "%.*s", TD_FMT(name));
}

static void read_key(td_arena *arena, const td_lookup *key, logged_settings *out)
{
    TD_EACH (component, key->components) {
        td_str name = td_str_of((*component)->name);
        if (td_take_inductor_setting(&name))
            td_table_set(arena, &out->inductors, td_str_of(full_name(arena, name)),
                         td_str_copy(arena, td_str_trim(td_str_of((*component)->value))).data);
    }
}

static td_error *load_settings(td_arena *arena, td_compared of, logged_settings *out)
{
    const td_unit *unit = of.unit ? of.unit : td_last_attempt(of.compile)->forward;
    unit = unit ? unit : td_last_attempt(of.compile)->latest;
    TD_TRY(td_load_details(of.dig, of.compile));
    TD_EACH (setting, of.compile->settings)
        td_table_set(arena, &out->inductors, td_str_of(full_name(arena, td_str_of(setting->name))),
                     setting->value);
    if (unit && unit->lookup)
        read_key(arena, unit->lookup, out);

    td_str script;
    TD_TRY(td_load_text(of.dig, arena, td_unit_artifact(unit, TD_ROLE_RUNNABLE), &script));
    out->has_runnable = script.size > 0;
    td_runnable runnable = td_runnable_parse(arena, script);
    TD_EACH (setting, runnable.settings)
        td_table_set(arena, &out->changed, setting->name, td_str_copy(arena, setting->value).data);
    return NULL;
}

/* Each process has its own addresses, and prints a set in an order of its own. */
static bool is_same_value(const char *a, const char *b)
{
    td_str old = td_str_before(td_str_of(a), " at 0x"), new = td_str_before(td_str_of(b), " at 0x");
    if (td_str_equal(old, new) || old.size != new.size ||
        !td_has_one_of(old, TD_WORDS("{", "Set(")))
        return td_str_equal(old, new);
    uint64_t sum = 0;
    for (; old.size; old = td_str_skip(old, 1))
        sum += td_str_hash(td_str_take(&old, td_is_dotted));
    for (; new.size; new = td_str_skip(new, 1))
        sum -= td_str_hash(td_str_take(&new, td_is_dotted));
    return sum == 0;
}

static void add(td_arena *arena, td_value_changes *out, td_str name, const char *before,
                const char *after)
{
    if (is_same_value(before, after) || td_setting_kind_of(name) == TD_SETTING_HOUSEKEEPING ||
        td_setting_kind_of(name) == TD_SETTING_AOTI_OUTPUT)
        return;
    bool is_secret =
        td_is_or_was_secret(name, td_str_of(before)) || td_is_or_was_secret(name, td_str_of(after));
    td_str_eat(&name, "torch._");
    TD_PUSH(
        arena, *out,
        (td_value_change){td_text_copy(arena, name),
                          is_secret ? "(secret)" : td_text_copy(arena, td_str_of(before)),
                          is_secret ? "(another secret)" : td_text_copy(arena, td_str_of(after))});
}

static void add_common(td_arena *arena, td_value_changes *out, const td_table *before,
                       const td_table *after)
{
    TD_EACH (setting, after->entries) {
        const char *old = td_table_get(before, setting->key);
        if (old)
            add(arena, out, setting->key, old, setting->value);
    }
}

static bool is_compared_already(const logged_settings *a, const logged_settings *b, td_str name)
{
    return td_str_starts(name, TD_INDUCTOR_CONFIG) && a->inductors.entries.count &&
           b->inductors.entries.count;
}

static void add_changed(td_arena *arena, td_value_changes *out, const logged_settings *before,
                        const logged_settings *after)
{
    static const char by_default[] = "(default)";
    TD_EACH (setting, before->changed.entries)
        if (!td_table_find(&after->changed, setting->key) &&
            !is_compared_already(before, after, setting->key))
            add(arena, out, setting->key, setting->value, by_default);
    TD_EACH (setting, after->changed.entries) {
        const char *old = td_table_get(&before->changed, setting->key);
        if (!is_compared_already(before, after, setting->key))
            add(arena, out, setting->key, old ? old : by_default, setting->value);
    }
}

static const char *on_or_off(bool is_on) { return is_on ? "on" : "off"; }

static void list_state(td_arena *arena, const td_global_state *state, td_table *out)
{
    const td_dtype *autocast = state->cuda_autocast ? state->cuda_autocast : state->cpu_autocast;
    if (state->is_autocast_known)
        td_table_set(arena, out, TD_LITERAL("autocast"), on_or_off(state->uses_autocast));
    if (autocast)
        td_table_set(arena, out, TD_LITERAL("autocast dtype"), autocast->name);
    if (!state->is_guarded)
        return;
    td_table_set(arena, out, TD_LITERAL("gradients"), on_or_off(state->records_gradients));
    td_table_set(arena, out, TD_LITERAL("TF32"), on_or_off(state->allows_tf32));
    td_table_set(arena, out, TD_LITERAL("deterministic algorithms"),
                 on_or_off(state->is_deterministic));
    td_table_set(arena, out, TD_LITERAL("default dtype"),
                 state->default_dtype ? state->default_dtype->name : "float32");
    td_table_set(arena, out, TD_LITERAL("threads"), td_format(arena, "%d", state->threads));
}

static td_error *load_state(td_arena *arena, td_compared of, td_table *out)
{
    const td_artifact *guards = NULL;
    TD_EACH (artifact, of.compile->artifacts)
        if ((*artifact)->kind == TD_KIND_GUARDS &&
            (!guards || td_same((*artifact)->name, guards->name)))
            guards = *artifact;
    td_str text;
    TD_TRY(td_load_text(of.dig, arena, guards, &text));
    td_global_state state = {0};
    td_read_guarded_state(text, &state);
    list_state(arena, &state, out);
    return NULL;
}

static td_error *diff_guarded_state(td_arena *arena, td_compared before, td_compared after,
                                    td_value_changes *out)
{
    TD_AUTO(td_arena) scratch = {0};
    td_table old = {0}, new = {0};
    TD_TRY(load_state(&scratch, before, &old));
    TD_TRY(load_state(&scratch, after, &new));
    add_common(arena, out, &old, &new);
    return NULL;
}

td_error *td_diff_autocast(td_arena *arena, td_compared before, td_compared after,
                           td_value_changes *out)
{
    td_value_changes all = {0};
    TD_TRY(diff_guarded_state(arena, before, after, &all));
    TD_EACH (change, all)
        if (td_str_starts(td_str_of(change->name), "autocast"))
            TD_PUSH(arena, *out, *change);
    return NULL;
}

td_release td_release_of(const td_compile *compile)
{
    return td_release_parse(
        td_str_of(td_table_get(&td_run_of(compile)->versions, TD_LITERAL("torch"))));
}

td_error *td_diff_settings(td_arena *arena, td_compared before, td_compared after,
                           td_value_changes *out)
{
    TD_AUTO(td_arena) scratch = {0};
    logged_settings old = {0}, new = {0};
    TD_TRY(diff_guarded_state(arena, before, after, out));
    TD_TRY(load_settings(&scratch, before, &old));
    TD_TRY(load_settings(&scratch, after, &new));
    size_t first = out->count;
    add_common(arena, out, &old.inductors, &new.inductors);
    for (size_t i = first; i < out->count; i++) {
        td_value_change *change = &out->items[i];
        td_str name = td_str_skip(td_str_of(change->name), strlen("inductor.config."));
        change->is_default = td_release_of(before.compile) != td_release_of(after.compile) &&
                             td_inductor_setting_is_default(name, td_str_of(change->before),
                                                            td_release_of(before.compile)) &&
                             td_inductor_setting_is_default(name, td_str_of(change->after),
                                                            td_release_of(after.compile));
    }
    /* Each release has its own idea of which unchanged settings a runnable repeats. */
    if (old.has_runnable && new.has_runnable &&
        td_release_of(before.compile) == td_release_of(after.compile))
        add_changed(arena, out, &old, &new);
    return NULL;
}
