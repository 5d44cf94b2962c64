#include "graphs/analysis/records/records.h"

#include <string.h>

#define LEAST_UNNAMED_SHARE 0.2

static void add(int64_t *sum, uint64_t more)
{
    *sum = profile_combine(RECORD_COMBINE_SUM, *sum, (int64_t)MIN(more, INT64_MAX));
}

static void add_snapshot(blind_spots *spots, const struct record_header *header,
                         uint64_t now_unix_ns)
{
    int64_t age_ns = (int64_t)(now_unix_ns - MIN(header->heartbeat_unix_ns, now_unix_ns));
    rankset_add(spots->snapshots, header->rank);
    spots->least_age_ns = MIN(spots->least_age_ns, age_ns);
    spots->most_age_ns = MAX(spots->most_age_ns, age_ns);
}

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
        const struct profile_frame *caller = profile_path_at(job, path->parent)->frame;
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

blind_spots *blind_spots_new(const profile *job, uint64_t now_unix_ns)
{
    blind_spots *spots = g_new(blind_spots, 1);
    *spots = (blind_spots){.snapshots = rankset_new(),
                           .least_age_ns = INT64_MAX,
                           .lossy = rankset_new(),
                           .stripped = find_stripped(job)};
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct record_header *header = &profile_rank_at(job, i)->header;
        if (header->flags & RECORD_SNAPSHOT && header->ending.kind == RECORD_ENDING_NONE)
            add_snapshot(spots, header, now_unix_ns);
        const struct record_losses *lost = &header->lost;
        if (lost->calls || lost->requests || lost->communicators || lost->messages)
            rankset_add(spots->lossy, header->rank);
        add(&spots->lost_calls, lost->calls);
        add(&spots->lost_requests, lost->requests);
        add(&spots->lost_communicators, lost->communicators);
        add(&spots->lost_messages, lost->messages);
    }
    return spots;
}

void blind_spots_free(blind_spots *spots)
{
    if (!spots)
        return;
    rankset_free(spots->snapshots);
    rankset_free(spots->lossy);
    g_free(spots);
}
