#include "graphs/analysis/speed/speed.h"

#include "graphs/analysis/changes/changes.h"
#include "graphs/analysis/samples/samples.h"
#include "graphs/base/statistics.h"
#include "graphs/render/words.h"

#define LEAST_SHARE_OF_RANK 0.05 /* of its samples of work */
/* For a part of the main thread's time, which must also change by a factor of two. */
#define LEAST_SHARE_OF_WALL 0.1
#define LEAST_TIME_NS 5e8

struct run {
    const profile *job;
    struct sample_scale scale;
    GPtrArray *sites;
    GHashTable *by_name; /* a routine -> its site, as the program's own name may have changed */
};

static void free_site(void *site)
{
    g_array_unref(((struct report_site *)site)->paths);
    g_free(site);
}

static void run_init(struct run *run, const profile *job)
{
    *run = (struct run){job, sample_scale_of(job), g_ptr_array_new_with_free_func(free_site),
                        g_hash_table_new(g_str_hash, g_str_equal)};
    for (profile_path_id path = 1; path < profile_path_count(job); path++) {
        profile_path_id place = words_named_path(job, path);
        const struct profile_frame *frame = profile_path_at(job, place)->frame;
        struct report_site *site = g_hash_table_lookup(run->by_name, frame->routine);
        if (!site) {
            site = g_new(struct report_site, 1);
            *site = (struct report_site){place, frame, g_array_new(false, false, sizeof path)};
            g_hash_table_insert(run->by_name, (char *)frame->routine, site);
            g_ptr_array_add(run->sites, site);
        }
        g_array_append_val(site->paths, path);
    }
}

static void run_clear(struct run *run)
{
    g_hash_table_unref(run->by_name);
    g_ptr_array_unref(run->sites);
}

static void add_samples(const struct run *run, const struct report_site *site, int64_t *sums)
{
    g_autofree int64_t *values = site ? samples_of_work(run->job, site) : NULL;
    for (size_t i = 0; values && i < profile_rank_count(run->job); i++)
        values_add(&sums[i], values[i]);
}

static int64_t *read_function(const struct run *run, const char *routine)
{
    int64_t *sums = g_new0(int64_t, profile_rank_count(run->job));
    add_samples(run, g_hash_table_lookup(run->by_name, routine), sums);
    return sums;
}

/* How many times the other side's amount is to be expected of this side, at most. */
static double allowance(const comparison *compared, enum side side)
{
    const struct changes *calls = comparison_result(compared, &changes_analysis);
    return MAX(1, side == BAD ? calls->length : 1 / calls->length);
}

static int64_t gap_of(const struct speed_change *change)
{
    return change->values[change->side] - change->values[!change->side];
}

static void add_rank(struct speed_change *change, int32_t rank, int64_t more, int64_t less)
{
    if (!change->ranks)
        change->ranks = rankset_new();
    rankset_add(change->ranks, rank);
    if (more - less > gap_of(change)) {
        change->rank = rank;
        change->values[change->side] = more;
        change->values[!change->side] = less;
    }
}

static void compare_function(const comparison *compared, const struct run runs[SIDES],
                             enum side side, const struct report_site *site, const int64_t *work,
                             GArray *changes)
{
    const struct run *run = &runs[side], *other = &runs[!side];
    g_autofree int64_t *own = samples_of_work(run->job, site);
    if (!own)
        return;
    g_autofree int64_t *theirs = read_function(other, site->frame->routine);
    /* The coarser sampling sets the noise. */
    double period =
        MAX(run->scale.period * run->scale.weight, other->scale.period * other->scale.weight);
    struct speed_change change = {.part = ACCOUNT_COMPUTING, .side = side, .unit = run->scale.unit};
    for (size_t i = 0; i < profile_rank_count(run->job); i++) {
        int32_t rank = profile_rank_at(run->job, i)->header.rank;
        if (!rankset_contains(compared->ranks, rank))
            continue;
        size_t peer =
            (size_t)(profile_find_rank(other->job, rank) - profile_rank_at(other->job, 0));
        int64_t more = sample_scale_apply(run->scale, (double)own[i]);
        int64_t less = sample_scale_apply(other->scale, (double)theirs[peer]);
        double expected = (double)less * allowance(compared, side);
        if (samples_exceed((double)more / period, expected / period) &&
            (double)more - expected >= LEAST_SHARE_OF_RANK * (double)work[i] * run->scale.period)
            add_rank(&change, rank, more, less);
    }
    if (change.ranks) {
        change.path = words_named_path(run->job, samples_busiest_path(run->job, site, change.rank));
        change.routine = site->frame->routine;
        g_array_append_val(changes, change);
    }
}

static void compare_functions(const comparison *compared, const struct run runs[SIDES],
                              enum side side, GArray *changes)
{
    const GPtrArray *sites = runs[side].sites;
    g_autofree int64_t *work = g_new0(int64_t, profile_rank_count(runs[side].job));
    for (guint i = 0; i < sites->len; i++)
        add_samples(&runs[side], sites->pdata[i], work);
    for (guint i = 0; i < sites->len; i++) {
        const struct report_site *site = sites->pdata[i];
        /* Offsets mean nothing in another build. */
        if (site->frame->kind != PROFILE_FRAME_UNNAMED || !compared->sites->builds_differ)
            compare_function(compared, runs, side, site, work, changes);
    }
}

static void compare_part(const comparison *compared, enum side side, enum account_part part,
                         GArray *changes)
{
    const profile *job = compared->sites->jobs[side], *other = compared->sites->jobs[!side];
    struct speed_change change = {.part = part, .side = side, .unit = RECORD_UNIT_DURATION};
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        int32_t rank = profile_rank_at(job, i)->header.rank;
        if (!rankset_contains(compared->ranks, rank))
            continue;
        struct account own = account_of_main_thread(profile_rank_at(job, i)),
                       theirs = account_of_main_thread(profile_find_rank(other, rank));
        double expected = theirs.parts[part] * allowance(compared, side),
               gap = own.parts[part] - expected;
        if (theirs.wall > 0 && gap >= expected && gap >= LEAST_TIME_NS &&
            gap >= LEAST_SHARE_OF_WALL * own.wall)
            add_rank(&change, rank, (int64_t)MIN(own.parts[part], 0x1p62),
                     (int64_t)MIN(theirs.parts[part], 0x1p62));
    }
    if (change.ranks)
        g_array_append_val(changes, change);
}

static bool have_like_samples(const struct run runs[SIDES])
{
    return profile_find_metric(runs[GOOD].job, "samples") &&
           profile_find_metric(runs[BAD].job, "samples") &&
           runs[GOOD].scale.unit == runs[BAD].scale.unit &&
           g_strcmp0(runs[GOOD].scale.event, runs[BAD].scale.event) == 0;
}

static int compare_changes(const void *first, const void *second)
{
    const struct speed_change *a = first, *b = second;
    if (a->side != b->side)
        return a->side == BAD ? -1 : 1;
    return (gap_of(a) < gap_of(b)) - (gap_of(a) > gap_of(b));
}

static void clear_change(void *change)
{
    rankset_free(((struct speed_change *)change)->ranks);
}

static bool has_like_change(const GArray *changes, const struct speed_change *change)
{
    for (guint i = 0; i < changes->len; i++) {
        const struct speed_change *other = &g_array_index(changes, struct speed_change, i);
        if (other->part == change->part && other->side == change->side &&
            g_strcmp0(other->routine, change->routine) == 0)
            return true;
    }
    return false;
}

/* A change counts only if it holds against each good run. */
static void pass_over_variation(const comparison *compared, GArray *changes)
{
    for (guint run = 0; run < compared->alternatives->len; run++) {
        const comparison *alternative = compared->alternatives->pdata[run];
        for (guint i = changes->len; comparison_is_like_for_like(alternative) && i-- > 0;)
            if (!has_like_change(comparison_result(alternative, &speed_analysis),
                                 &g_array_index(changes, struct speed_change, i)))
                g_array_remove_index(changes, i);
    }
}

void *speed_compare(const comparison *compared)
{
    GArray *changes = g_array_new(false, false, sizeof(struct speed_change));
    g_array_set_clear_func(changes, clear_change);
    if (compared->by_role)
        return changes;
    struct run runs[SIDES];
    run_init(&runs[GOOD], compared->sites->jobs[GOOD]);
    run_init(&runs[BAD], compared->sites->jobs[BAD]);
    for (enum side side = GOOD; side < SIDES; side++) {
        /* Anything takes longer than in a run that was cut short. */
        if (!compared->is_finished[!side])
            continue;
        if (have_like_samples(runs))
            compare_functions(compared, runs, side, changes);
        for (enum account_part part = ACCOUNT_KERNEL; part < ACCOUNT_PARTS; part++)
            compare_part(compared, side, part, changes);
    }
    run_clear(&runs[GOOD]);
    run_clear(&runs[BAD]);
    pass_over_variation(compared, changes);
    g_array_sort(changes, compare_changes);
    return changes;
}
