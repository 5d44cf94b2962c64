#include "graphs/analysis/analysis.h"
#include "graphs/analysis/records/records.h"
#include "graphs/render/sections.h"

enum { NOTES_SHOWN = 8, FEWEST_NOTES = 3 };

static void write_unread(page *out, const char *trouble, const rankset *ranks)
{
    if (rankset_count(ranks))
        page_paragraph(out, 2, STYLE_PLAIN, "%s: %s.", trouble, section_ranks(out, ranks));
}

static void write_notes(page *out, const profile *job)
{
    const char *const *notes = profile_notes(job);
    size_t count = g_strv_length((char **)notes);
    size_t limit = MAX(page_limit(out, NOTES_SHOWN), FEWEST_NOTES);
    for (size_t i = 0; i < MIN(count, limit); i++)
        page_paragraph(out, 2, STYLE_PLAIN, "%s", notes[i]);
    section_rest(out, count, limit, "note");
    if (count > limit) {
        write_unread(out, "No record", profile_missing_ranks(job));
        write_unread(out, "Damaged", profile_damaged_ranks(job));
    }
}

static void add_loss(page *out, GString *list, int64_t count, const char *what)
{
    if (count)
        g_string_append_printf(list, "%s%s %s%s", list->len ? ", " : "",
                               section_amount(out, RECORD_UNIT_COUNT, count), what,
                               words_plural((size_t)count));
}

static void write_losses(page *out, const blind_spots *spots)
{
    g_autoptr(GString) list = g_string_new(NULL);
    add_loss(out, list, spots->lost_calls, "call");
    add_loss(out, list, spots->lost_requests, "request");
    add_loss(out, list, spots->lost_communicators, "communicator");
    add_loss(out, list, spots->lost_messages, "message");
    page_paragraph(out, 2, STYLE_PLAIN, "Not fully recorded on %s: %s.",
                   section_ranks(out, spots->lossy), list->str);
}

static void write_text(page *out, const report *found, const void *result)
{
    const blind_spots *spots = result;
    if (*profile_notes(found->job) || spots->stripped || found->is_partial ||
        rankset_count(spots->snapshots) || rankset_count(spots->lossy))
        page_heading(out, "About the records");
    write_notes(out, found->job);
    if (found->is_partial)
        page_paragraph(
            out, 2, STYLE_PLAIN,
            "This is %zu record%s of %d; what became of the job may lie with the others.",
            profile_rank_count(found->job), words_plural(profile_rank_count(found->job)),
            profile_world_size(found->job));
    if (spots->stripped)
        page_paragraph(out, 2, STYLE_PLAIN,
                       "%s is stripped, so its frames show as offsets; build it with -g, or "
                       "install its debug symbols.",
                       spots->stripped);
    if (rankset_count(spots->snapshots))
        page_paragraph(
            out, 2, STYLE_PLAIN, "Snapshots of %s, %s old: what came later is not here.",
            section_ranks(out, spots->snapshots),
            section_range(out, RECORD_UNIT_DURATION, spots->least_age_ns, spots->most_age_ns));
    if (rankset_count(spots->lossy))
        write_losses(out, spots);
}

static json_t *snapshots_json(const blind_spots *spots)
{
    if (rankset_count(spots->snapshots) == 0)
        return NULL;
    return json_pack("{so sI sI}", "ranks", render_json_ranks(spots->snapshots), "least_age_ns",
                     (json_int_t)spots->least_age_ns, "most_age_ns",
                     (json_int_t)spots->most_age_ns);
}

static json_t *lost_json(const blind_spots *spots)
{
    if (rankset_count(spots->lossy) == 0)
        return NULL;
    return json_pack("{so sI sI sI sI}", "ranks", render_json_ranks(spots->lossy), "calls",
                     (json_int_t)spots->lost_calls, "requests", (json_int_t)spots->lost_requests,
                     "communicators", (json_int_t)spots->lost_communicators, "messages",
                     (json_int_t)spots->lost_messages);
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    render_json_put(whole, "missing_ranks",
                    render_json_any_ranks(profile_missing_ranks(found->job)));
    render_json_put(whole, "damaged_ranks",
                    render_json_any_ranks(profile_damaged_ranks(found->job)));
    render_json_put(whole, "snapshots", snapshots_json(result));
    render_json_put(whole, "lost", lost_json(result));
}

static void *compute(const report *found)
{
    return blind_spots_new(found->job, found->now_unix_ns);
}

const struct analysis records_analysis = {
    .compute = compute,
    .free = (GDestroyNotify)blind_spots_free,
    .text = write_text,
    .json = add_json,
};
