#include "graphs/analysis/duration/duration.h"
#include "graphs/analysis/speed/speed.h"
#include "graphs/render/words.h"

enum { SPEEDS_SHOWN = 5 };

static char *describe_place(const comparison *compared, const struct speed_change *change)
{
    if (change->part != ACCOUNT_COMPUTING)
        return g_strdup(account_part_phrase(change->part));
    g_autofree char *code = words_code(compared->sites->jobs[change->side], change->path);
    return g_strconcat("in ", code, NULL);
}

static char *amount(const struct speed_change *change, enum side side)
{
    return change->values[side] ? words_amount(change->unit, change->values[side])
                                : g_strdup("none");
}

static char *describe_values(const struct speed_change *change)
{
    g_autofree char *now = amount(change, BAD);
    g_autofree char *before = amount(change, GOOD);
    if (rankset_count(change->ranks) == 1)
        return g_strdup_printf("%s, was %s", now, before);
    return g_strdup_printf("%s, was %s (rank %d)", now, before, change->rank);
}

/* The largest change, and if that is in no function, the largest that is. */
static void conclude(struct conclusion *own, const comparison *compared, const void *result)
{
    const GArray *changes = result;
    own->weight = CONCLUSION_ASIDE;
    own->is_fallback = true;
    for (guint i = 0; !compared->has_failed && i < changes->len; i++) {
        const struct speed_change *change = &g_array_index(changes, struct speed_change, i);
        if (i > 0 && change->part != ACCOUNT_COMPUTING)
            continue;
        g_autofree char *subject = words_capital(words_ranks(change->ranks));
        g_autofree char *place = describe_place(compared, change);
        g_autofree char *values = describe_values(change);
        summary_add(own->summary, "%s spent %s time %s: %s.", subject,
                    change->side == BAD ? "more" : "less", place, values);
        if (change->part == ACCOUNT_COMPUTING)
            return;
    }
}

static void write_text(page *out, const comparison *compared, const void *result)
{
    const GArray *changes = result;
    size_t limit = page_limit(out, SPEEDS_SHOWN);
    if (duration_is_notable(compared) && !page_is_endless(out))
        return;
    if (changes->len)
        page_heading(out, "Not a finding: time in functions, and elsewhere");
    for (guint i = 0; i < MIN(changes->len, limit); i++) {
        const struct speed_change *change = &g_array_index(changes, struct speed_change, i);
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s", comparison_ranks(out, change->ranks),
                 page_keep(out, describe_values(change)),
                 page_keep(out, describe_place(compared, change)));
    }
    page_table(out, 2, "lll");
    comparison_rest(out, changes->len, limit);
}

static void add_json(json_t *whole, const comparison *compared, const void *result)
{
    const GArray *changes = result;
    json_t *list = json_array();
    for (guint i = 0; i < changes->len; i++) {
        const struct speed_change *change = &g_array_index(changes, struct speed_change, i);
        const profile *job = compared->sites->jobs[change->side];
        const struct profile_frame *frame = profile_path_at(job, change->path)->frame;
        json_array_append_new(
            list,
            json_pack("{ss so si sI sI ss* so*}", "part", account_part_key(change->part), "ranks",
                      render_json_ranks(change->ranks), "rank", change->rank, "good",
                      (json_int_t)change->values[GOOD], "bad", (json_int_t)change->values[BAD],
                      "function", frame ? frame->routine : NULL, "stack",
                      frame ? render_json_stack(job, change->path) : NULL));
    }
    json_object_set_new(whole, "speed", list);
}

const struct analysis speed_analysis = {
    .compare = speed_compare,
    .compare_free = (GDestroyNotify)g_array_unref,
    .conclude = conclude,
    .compare_text = write_text,
    .compare_json = add_json,
    .compare_lists = {"speed"},
};
