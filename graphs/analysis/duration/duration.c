#include "graphs/analysis/duration/duration.h"

#include <math.h>

/* A gap must clear both parts of a bar. Starting MPI alone varies by some tenths of a second, so
 * for short runs it is left out. */
struct bar {
    double ratio, ns;
};
static const struct bar worth_an_account = {1.05, 2e8};
static const struct bar notable = {1.2, 5e8}, notable_if_short = {2, 2e8};

/* As shares of the gap: ranks whose work is this near to the most set the pace together, and the
 * others wait for them if they fell this much further behind. */
#define NEAR_SHARE 0.25
#define WAITING_SHARE 0.5

#define WORK_SHARE 0.25

/* Of the rank that lived longest, since the clocks of hosts may differ. */
static double wall_time(const profile *job)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_header *header = &profile_rank_at(job, i)->header;
        longest = MAX(longest, header->ending.when ? header->ending.when : header->heartbeat);
    }
    return (double)value_bounded(longest);
}

static struct run_times wall_times(const comparison *compared)
{
    double good = wall_time(compared->sites->jobs[GOOD]);
    struct run_times wall = {{good, wall_time(compared->sites->jobs[BAD])}, good, good};
    g_autoptr(GPtrArray) peers = comparison_like_good_runs(compared);
    for (guint i = 0; i < peers->len; i++) {
        good = wall_time(peers->pdata[i]);
        wall.ns[GOOD] += good;
        wall.least_good = MIN(wall.least_good, good);
        wall.most_good = MAX(wall.most_good, good);
    }
    wall.ns[GOOD] /= 1 + peers->len;
    return wall;
}

/* The bad run must lie further from all good ones than those do from each other. */
static bool clears(const struct run_times *wall, struct bar bar)
{
    double bad = wall->ns[BAD], good = CLAMP(bad, wall->least_good, wall->most_good);
    return MAX(bad, good) >= bar.ratio * MIN(bad, good) &&
           fabs(bad - good) >= MAX(bar.ns, wall->most_good - wall->least_good);
}

static double launching_gap(const struct paired_sites *paired)
{
    double gap = 0;
    for (guint i = 0; i < paired->all->len; i++) {
        const struct paired_site *site = paired_sites_at(paired, i);
        if (site_starts_or_ends(&(struct report_site){.frame = site->call}))
            gap += site_mean(paired, site, BAD, "time", NULL) -
                   site_mean(paired, site, GOOD, "time", NULL);
    }
    return gap;
}

/* ---- Who sets the pace ---- */

static double work_in(struct account account)
{
    return account.wall - account.parts[ACCOUNT_MPI] - account.parts[ACCOUNT_NO_CORE];
}

static double mean_work(const profile *job, const rankset *ranks)
{
    double sum = 0;
    for (int rank = -1; (rank = rankset_next(ranks, rank)) >= 0;)
        sum += work_in(account_of_main_thread(profile_find_rank(job, rank)));
    return sum / (double)MAX(1, rankset_count(ranks));
}

static const struct paired_site *find_waiting_site(const comparison *compared, enum side longer,
                                                   const rankset *waiting)
{
    const struct paired_site *found = NULL;
    double most = 0;
    for (guint i = 0; i < compared->sites->all->len; i++) {
        const struct paired_site *site = paired_sites_at(compared->sites, i);
        double gap = site_mean(compared->sites, site, longer, "time", waiting) -
                     site_mean(compared->sites, site, !longer, "time", waiting);
        if (gap > most) {
            most = gap;
            found = site;
        }
    }
    return found;
}

static struct pace_setters find_setters(const comparison *compared, const struct duration *found)
{
    const profile *const *jobs = compared->sites->jobs;
    struct account busiest = {0};
    for (int rank = -1; (rank = rankset_next(compared->ranks, rank)) >= 0;) {
        struct account own = account_of_main_thread(profile_find_rank(jobs[found->longer], rank));
        busiest = work_in(own) > work_in(busiest) ? own : busiest;
    }
    double gap = fabs(duration_gap(found)) * (1 - account_share(&busiest, ACCOUNT_NO_CORE));
    struct pace_setters setters = {.ranks = rankset_new()};
    for (int rank = -1; (rank = rankset_next(compared->ranks, rank)) >= 0;)
        if (work_in(account_of_main_thread(profile_find_rank(jobs[found->longer], rank))) >=
            work_in(busiest) - NEAR_SHARE * gap)
            rankset_add(setters.ranks, rank);

    g_autoptr(rankset) others = rankset_difference(compared->ranks, setters.ranks);
    for (enum side side = GOOD; side < SIDES; side++) {
        setters.work[side] = mean_work(jobs[side], setters.ranks);
        setters.others_work[side] = mean_work(jobs[side], others);
    }
    double growth = setters.work[found->longer] - setters.work[!found->longer];
    double others_growth = setters.others_work[found->longer] - setters.others_work[!found->longer];
    setters.are_waited_for = rankset_count(others) && growth >= WAITING_SHARE * gap &&
                             growth - others_growth >= WAITING_SHARE * gap &&
                             others_growth < growth / 2;
    if (setters.are_waited_for)
        setters.waiting_site = find_waiting_site(compared, found->longer, others);
    return setters;
}

/* ---- The whole ---- */

static rankset *ranks_of(const profile *job)
{
    rankset *ranks = rankset_new();
    for (size_t i = 0; i < profile_rank_count(job); i++)
        rankset_add(ranks, profile_rank_at(job, i)->header.rank);
    return ranks;
}

/* Counts are exact, so a smaller gap is believed if they explain it. */
static bool is_of_turns(const struct duration *found)
{
    const struct cause *first =
        found->causes->len ? &g_array_index(found->causes, struct cause, 0) : NULL;
    return first && first->turns && MAX(first->turns, 1 / first->turns) >= notable.ratio &&
           cause_gap(first) / duration_gap(found) >= 0.5;
}

void *duration_compare(const comparison *compared)
{
    if (!compared->is_finished[GOOD] || !compared->is_finished[BAD] ||
        !comparison_has_calls(compared) || !rankset_count(compared->ranks))
        return NULL;
    struct duration *found = g_new(struct duration, 1);
    *found = (struct duration){.wall = wall_times(compared)};
    found->longer = duration_gap(found) > 0 ? BAD : GOOD;
    if (found->wall.least_good <= 0 || found->wall.ns[BAD] <= 0 ||
        !clears(&found->wall, worth_an_account))
        return found;
    struct run_times started = found->wall;
    started.ns[BAD] = MAX(0, started.ns[BAD] - launching_gap(compared->sites));
    found->is_notable = clears(&found->wall, notable) || (clears(&found->wall, notable_if_short) &&
                                                          clears(&started, notable_if_short));
    found->setters = compared->by_role
                         ? (struct pace_setters){.ranks = rankset_copy(compared->ranks)}
                         : find_setters(compared, found);
    g_autoptr(rankset) good_ranks = compared->by_role ? ranks_of(compared->sites->jobs[GOOD])
                                                      : rankset_copy(found->setters.ranks);
    found->tree = time_tree_new(compared, (const rankset *[]){good_ranks, found->setters.ranks});
    found->causes = causes_find(found->tree, duration_gap(found));
    found->is_notable |= is_of_turns(found);
    found->has_same_steps = paired_sites_have_same_steps(compared->sites);
    return found;
}

bool duration_is_of_more_work(const comparison *compared)
{
    const struct duration *found = comparison_result(compared, &duration_analysis);
    double work = 0;
    for (guint i = 0; duration_is_notable(compared) && i < found->causes->len; i++) {
        const struct cause *cause = &g_array_index(found->causes, struct cause, i);
        if (cause->node && cause->node->frame->kind != PROFILE_FRAME_CALL)
            work += MAX(0, cause_gap(cause));
    }
    return work > 0 && found->longer == BAD && work >= WORK_SHARE * duration_gap(found);
}

void duration_free(void *result)
{
    struct duration *found = result;
    rankset_free(found->setters.ranks);
    g_clear_pointer(&found->causes, g_array_unref);
    time_tree_free(found->tree);
    g_free(found);
}
