#include "graphs/analysis/changes/chance.h"

static bool is_race(const struct profile_frame *frame)
{
    return frame->kind == PROFILE_FRAME_CALL &&
           ((frame->call_class & RECORD_CALL_POLLS) ||
            (frame->call_class & RECORD_CALL_CLASS_MASK) == RECORD_CALL_WAIT_ANY);
}

static bool received_from_any(const struct profile_rank *rank)
{
    for (size_t i = 0; i < rank->thread_count; i++)
        for (size_t j = 0; j < rank->threads[i].recent_count; j++)
            if (rank->threads[i].recent[j].arguments.source == RECORD_ANY)
                return true;
    return false;
}

bool chance_steers(const profile *job)
{
    for (profile_path_id path = 1; path < profile_path_count(job); path++)
        if (is_race(profile_path_at(job, path)->frame))
            return true;
    for (size_t i = 0; i < profile_rank_count(job); i++)
        if (received_from_any(profile_rank_at(job, i)))
            return true;
    return false;
}

/* The path under which lies all that a call's outcome is taken to steer: whatever its function
 * does, and that function's caller, since a poll is often wrapped. The caller is left out if it is
 * the outermost function, where that would be the whole program. */
static profile_path_id reach_of(const profile *job, profile_path_id call)
{
    profile_path_id function = profile_path_at(job, profile_path_at(job, call)->parent)->parent;
    if (function == PROFILE_ROOT)
        return function;
    profile_path_id caller = profile_path_at(job, function)->parent;
    bool is_outermost = caller == PROFILE_ROOT || profile_path_at(job, caller)->frame->startup;
    return is_outermost ? function : caller;
}

/* A digest of the places that all ranks had in the communicators made on each path. */
static uint64_t *digest_places(const profile *job, const profile *other)
{
    uint64_t *digests = g_new0(uint64_t, profile_path_count(job));
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        if (!profile_find_rank(other, rank->header.rank))
            continue;
        for (size_t j = 0; j < rank->communicator_count; j++) {
            const struct profile_communicator *view = &rank->communicators[j];
            uint64_t place = ((uint64_t)view->first_member << 32) + (uint64_t)view->rank + 1;
            digests[view->common->made_at] += place * place * (2 * (uint64_t)rank->header.rank + 1);
        }
    }
    return digests;
}

static uint64_t sum_over_paths(const GArray *paths, const uint64_t *by_path)
{
    uint64_t sum = 0;
    for (guint i = 0; i < paths->len; i++)
        sum += by_path[g_array_index(paths, profile_path_id, i)];
    return sum;
}

static void mark_reach(const struct paired_sites *paired, const struct paired_site *site,
                       enum chance chance, enum chance *by_path[SIDES])
{
    for (int side = GOOD; side < SIDES; side++) {
        for (guint i = 0; i < site->paths[side]->len; i++) {
            profile_path_id call = g_array_index(site->paths[side], profile_path_id, i);
            enum chance *mark = &by_path[side][reach_of(paired->jobs[side], call)];
            *mark = MAX(*mark, chance);
        }
    }
}

static void mark_sources(const struct paired_sites *paired, enum chance *by_path[SIDES])
{
    const profile *good = paired->jobs[GOOD], *bad = paired->jobs[BAD];
    bool may_deal = chance_steers(good) && profile_world_size(good) == profile_world_size(bad);
    g_autofree uint64_t *before = digest_places(good, bad);
    g_autofree uint64_t *after = digest_places(bad, good);
    for (guint i = 0; i < paired->all->len; i++) {
        const struct paired_site *site = paired_sites_at(paired, i);
        uint64_t old = sum_over_paths(site->paths[GOOD], before);
        uint64_t new = sum_over_paths(site->paths[BAD], after);
        if (is_race(site->call))
            mark_reach(paired, site, CHANCE_POLLING, by_path);
        else if (may_deal && old && new &&old != new)
            mark_reach(paired, site, CHANCE_ROLES, by_path);
    }
}

static bool is_point_to_point(const struct paired_site *site)
{
    return site_is_passive(site) || site_class(site) == RECORD_CALL_SEND ||
           site_class(site) == RECORD_CALL_SEND_RECEIVE || site_class(site) == RECORD_CALL_START ||
           g_str_equal(site->call->function, "MPI_Cancel") ||
           g_str_equal(site->call->function, "MPI_Request_free");
}

enum chance *chance_of_sites(const struct paired_sites *paired)
{
    enum chance *by_path[SIDES];
    for (int side = GOOD; side < SIDES; side++)
        by_path[side] = g_new0(enum chance, profile_path_count(paired->jobs[side]));
    mark_sources(paired, by_path);

    enum chance *by_site = g_new0(enum chance, paired->all->len + 1);
    for (int side = GOOD; side < SIDES; side++) {
        enum chance *marks = by_path[side];
        for (profile_path_id path = 1; path < profile_path_count(paired->jobs[side]); path++)
            marks[path] =
                MAX(marks[path], marks[profile_path_at(paired->jobs[side], path)->parent]);
        for (guint i = 0; i < paired->all->len; i++) {
            const struct paired_site *site = paired_sites_at(paired, i);
            for (guint j = 0; is_point_to_point(site) && j < site->paths[side]->len; j++)
                by_site[i] =
                    MAX(by_site[i], marks[g_array_index(site->paths[side], profile_path_id, j)]);
        }
        g_free(marks);
    }
    return by_site;
}
