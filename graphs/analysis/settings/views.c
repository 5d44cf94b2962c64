#include "graphs/analysis/settings/settings.h"
#include "graphs/base/text.h"

enum { SETTINGS_SHOWN = 6 };

static const char *describe_setting(page *out, const char *value)
{
    return !value ? "unset" : !*value ? "empty" : page_keep(out, text_printable(value));
}

static void write_text(page *out, const comparison *compared, const void *result)
{
    const GPtrArray *changes = result;
    size_t limit = page_limit(out, SETTINGS_SHOWN);
    if (changes->len == 0)
        return;
    page_heading(out, "Changed settings");
    for (guint i = 0; i < MIN(changes->len, limit); i++) {
        const struct setting_change *change = changes->pdata[i];
        page_row(out, STYLE_PLAIN, "%s\t%s, was %s\t%s", describe_setting(out, change->name),
                 describe_setting(out, change->values[BAD]),
                 describe_setting(out, change->values[GOOD]),
                 rankset_equal(change->ranks, compared->ranks)
                     ? ""
                     : page_format(out, "on %s", comparison_ranks(out, change->ranks)));
    }
    page_table_or_sentences(out, 2, "lll");
    comparison_rest(out, changes->len, limit);
    page_gap(out);
}

static void add_json(json_t *whole, const comparison *compared G_GNUC_UNUSED, const void *result)
{
    const GPtrArray *changes = result;
    json_t *list = json_array();
    for (guint i = 0; i < changes->len; i++) {
        const struct setting_change *change = changes->pdata[i];
        json_array_append_new(list, json_pack("{ss so ss* ss*}", "name", change->name, "ranks",
                                              render_json_ranks(change->ranks), "good",
                                              change->values[GOOD], "bad", change->values[BAD]));
    }
    json_object_set_new(whole, "settings", list);
}

const struct analysis settings_analysis = {
    .compare = settings_compare,
    .compare_free = (GDestroyNotify)g_ptr_array_unref,
    .precedes_summary = true,
    .compare_text = write_text,
    .compare_json = add_json,
    .compare_lists = {"settings"},
};
