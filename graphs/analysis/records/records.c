/* What the records that were read do not hold. */
#include <string.h>

#include "graphs/analysis/analysis.h"
#include "graphs/model/sites.h"
#include "graphs/render/sections.h"

#define LEAST_UNNAMED_SHARE 0.2

enum { NOTES_SHOWN = 8, FEWEST_NOTES = 3 };

typedef struct blind_spots {
    rankset *snapshots; /* whose record is a copy from before their end */
    int64_t least_age_ns;
    int64_t most_age_ns;
    rankset *lossy; /* whose record was full */
    int64_t lost_calls;
    int64_t lost_requests;
    int64_t lost_communicators;
    int64_t lost_messages;
    const char *stripped; /* a binary that makes many calls from code with no names, or NULL */
} blind_spots;

/* A binary that is missing or was rebuilt has a note, which knows the cause better. */
static bool is_noted(const profile *job, const char *module)
{
    g_autofree char *mention = g_strconcat("/", module, ": ", NULL);
    for (const char *const *note = profile_notes(job); *note; note++)
        if (strstr(*note, mention))
            return true;
    return false;
}

/* A stripped main around a library with symbols is not worth a word. */
static const char *find_stripped(const profile *job)
{
    const char *module = NULL;
    size_t calls = 0, unnamed = 0;
    for (profile_path_id id = PROFILE_ROOT + 1; id < profile_path_count(job); id++) {
        const struct profile_path *path = profile_path_at(job, id);
        const struct profile_frame *caller = site_caller(job, id);
        if (path->frame->kind != PROFILE_FRAME_CALL || !caller)
            continue;
        calls++;
        if (caller->kind == PROFILE_FRAME_UNNAMED && caller->module) {
            module = caller->module;
            unnamed++;
        }
    }
    bool matters = module && (double)unnamed >= LEAST_UNNAMED_SHARE * (double)calls;
    return matters && !is_noted(job, module) ? module : NULL;
}

static void *find_blind_spots(const report *found)
{
    const profile *job = found->job;
    uint64_t now_unix_ns = found->now_unix_ns;
    blind_spots *spots = g_new(blind_spots, 1);
    *spots = (blind_spots){.snapshots = rankset_new(),
                           .least_age_ns = INT64_MAX,
                           .lossy = rankset_new(),
                           .stripped = find_stripped(job)};
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_header *header = &profile_rank_at(job, i)->header;
        if (header->flags & RECORD_SNAPSHOT && header->ending.kind == RECORD_ENDING_NONE) {
            int64_t age_ns = (int64_t)(now_unix_ns - MIN(header->heartbeat_unix_ns, now_unix_ns));
            rankset_add(spots->snapshots, header->rank);
            spots->least_age_ns = MIN(spots->least_age_ns, age_ns);
            spots->most_age_ns = MAX(spots->most_age_ns, age_ns);
        }
        const struct record_losses *lost = &header->lost;
        if (lost->calls || lost->requests || lost->communicators || lost->messages)
            rankset_add(spots->lossy, header->rank);
        values_add(&spots->lost_calls, value_bounded(lost->calls));
        values_add(&spots->lost_requests, value_bounded(lost->requests));
        values_add(&spots->lost_communicators, value_bounded(lost->communicators));
        values_add(&spots->lost_messages, value_bounded(lost->messages));
    }
    return spots;
}

static void free_blind_spots(void *result)
{
    blind_spots *spots = result;
    rankset_free(spots->snapshots);
    rankset_free(spots->lossy);
    g_free(spots);
}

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
        g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                               section_count(out, count, what));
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

static char *describe_part(const profile *job)
{
    return g_strdup_printf(
        "This is %zu record%s of %d; what became of the job may lie with the others.",
        profile_rank_count(job), words_plural(profile_rank_count(job)), profile_world_size(job));
}

static char *describe_stripped(const char *module)
{
    return g_strdup_printf("%s is stripped, so its frames show as offsets; build it with -g, or "
                           "install its debug symbols.",
                           module);
}

static void write_text(page *out, const report *found, const void *result)
{
    const blind_spots *spots = result;
    if (*profile_notes(found->job) || spots->stripped || found->is_partial ||
        rankset_count(spots->snapshots) || rankset_count(spots->lossy))
        page_heading(out, "About the records");
    write_notes(out, found->job);
    if (found->is_partial)
        page_paragraph(out, 2, STYLE_PLAIN, "%s", page_keep(out, describe_part(found->job)));
    if (spots->stripped)
        page_paragraph(out, 2, STYLE_PLAIN, "%s",
                       page_keep(out, describe_stripped(spots->stripped)));
    if (rankset_count(spots->snapshots))
        page_paragraph(
            out, 2, STYLE_PLAIN, "Snapshots of %s, %s old: what came later is not here.",
            section_ranks(out, spots->snapshots),
            section_range(out, RECORD_UNIT_DURATION, spots->least_age_ns, spots->most_age_ns));
    if (rankset_count(spots->lossy))
        write_losses(out, spots);
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    const blind_spots *spots = result;
    render_json_put(whole, "missing_ranks",
                    render_json_any_ranks(profile_missing_ranks(found->job)));
    render_json_put(whole, "damaged_ranks",
                    render_json_any_ranks(profile_damaged_ranks(found->job)));
    if (rankset_count(spots->snapshots))
        render_json_put(whole, "snapshots",
                        json_pack("{so sI sI}", "ranks", render_json_ranks(spots->snapshots),
                                  "least_age_ns", (json_int_t)spots->least_age_ns, "most_age_ns",
                                  (json_int_t)spots->most_age_ns));
    if (rankset_count(spots->lossy))
        render_json_put(whole, "lost",
                        json_pack("{so sI sI sI sI}", "ranks", render_json_ranks(spots->lossy),
                                  "calls", (json_int_t)spots->lost_calls, "requests",
                                  (json_int_t)spots->lost_requests, "communicators",
                                  (json_int_t)spots->lost_communicators, "messages",
                                  (json_int_t)spots->lost_messages));
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    const blind_spots *spots = result;
    g_autofree char *part = found->is_partial ? describe_part(found->job) : NULL;
    g_autofree char *stripped = spots->stripped ? describe_stripped(spots->stripped) : NULL;
    add_json(data->report, found, result);
    render_json_put(data->report, "part", part ? render_json_text(part) : NULL);
    render_json_put(data->report, "stripped", stripped ? render_json_text(stripped) : NULL);
}

const struct analysis records_analysis = {
    .compute = find_blind_spots,
    .free = free_blind_spots,
    .text = write_text,
    .json = add_json,
    .page_data = add_page_data,
};
