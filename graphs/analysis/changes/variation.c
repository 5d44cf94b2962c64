#include "graphs/analysis/changes/variation.h"

#include <math.h>

#include "graphs/render/words.h"

/* A count that varies on all ranks in proportion still shows a rank that falls out of step. */
enum variation { STEADY, VARIES_TOGETHER, VARIES_APART };

struct site_variation {
    enum variation calls, size;
};

static enum variation variation_of(const double *first, const double *second, size_t count)
{
    double ratio = 0;
    for (size_t i = 0; i < count; i++) {
        if (first[i] == 0 && second[i] == 0)
            continue;
        if (first[i] == 0 || second[i] == 0 ||
            (ratio != 0 && fabs(second[i] / first[i] - ratio) > 1e-12))
            return VARIES_APART;
        ratio = second[i] / first[i];
    }
    return ratio == 0 || ratio == 1 ? STEADY : VARIES_TOGETHER;
}

static struct site_variation compare_site(const comparison *control, const struct paired_site *site)
{
    const profile *const *jobs = control->sites->jobs;
    size_t count = rankset_count(control->ranks);
    g_autofree double *calls = g_new(double, SIDES *count);
    g_autofree double *sizes = g_new(double, SIDES *count);
    for (enum side side = GOOD; side < SIDES; side++) {
        g_autofree int64_t *made = g_new(int64_t, profile_rank_count(jobs[side]));
        g_autofree int64_t *bytes = g_new(int64_t, profile_rank_count(jobs[side]));
        site_read(control->sites, site, side, "calls", made);
        site_read(control->sites, site, side, "bytes", bytes);
        for (size_t i = 0, at = side * count; i < profile_rank_count(jobs[side]); i++) {
            if (!rankset_contains(control->ranks, profile_rank_at(jobs[side], i)->header.rank))
                continue;
            calls[at] = (double)made[i];
            sizes[at++] = made[i] ? (double)bytes[i] / (double)made[i] : 0;
        }
    }
    return (struct site_variation){variation_of(calls, calls + count, count),
                                   variation_of(sizes, sizes + count, count)};
}

static profile_path_id path_at(const struct paired_site *site, enum side side, guint index)
{
    return g_array_index(site->paths[side], profile_path_id, index);
}

/* ---- Variation that spreads ---- */

/* Where messages vary in this many functions, the program deals out its data anew in each run, as
 * load balancing does. Two good runs then agree at some sites only by chance. */
enum { MANY_FUNCTIONS = 3 };
enum { FEW_CALLS = 4 }; /* that all ranks make or leave out, when they decide to deal anew */
#define LIKE_SIZE_RATIO 2.0

struct spread {
    GHashTable *functions; /* the names of those that make calls which vary */
    GHashTable *reach;     /* and of their callers, since calls are often wrapped */
    bool has_counts;
};

static profile_path_id named_caller(const profile *job, profile_path_id path)
{
    return words_named_path(job, words_own_path(job, profile_path_at(job, path)->parent));
}

static char *name_at(const profile *job, profile_path_id path)
{
    return (char *)(path ? profile_path_at(job, path)->frame->routine : "");
}

static void note_spread(struct spread *spread, const comparison *control,
                        const struct paired_site *site, struct site_variation seen)
{
    if (MAX(seen.calls, seen.size) != VARIES_APART || site_count_is_chance(site))
        return;
    const profile *job = control->sites->jobs[site->shown_side];
    profile_path_id caller = named_caller(job, site->shown_path);
    g_hash_table_add(spread->functions, name_at(job, caller));
    g_hash_table_add(spread->reach, name_at(job, caller));
    if (caller)
        g_hash_table_add(spread->reach, name_at(job, named_caller(job, caller)));
    spread->has_counts |= seen.calls == VARIES_APART;
}

static bool is_within_spread(const struct spread *spread, const comparison *compared,
                             const struct change *change)
{
    const profile *job = compared->sites->jobs[change->site->shown_side];
    if (g_hash_table_size(spread->functions) < MANY_FUNCTIONS)
        return false;
    if (change->kind == CHANGE_SIZE)
        return MAX(change->good, change->bad) <= LIKE_SIZE_RATIO * MIN(change->good, change->bad);
    if (change->scope == SCOPE_COMMON && fabs(change->bad - change->good) <= FEW_CALLS)
        return true;
    profile_path_id caller = named_caller(job, change->site->shown_path);
    return spread->has_counts && caller && change->site->call->kind == PROFILE_FRAME_CALL &&
           (g_hash_table_contains(spread->reach, name_at(job, caller)) ||
            g_hash_table_contains(spread->functions, name_at(job, named_caller(job, caller))));
}

/* ---- All sites ---- */

static void learn(struct site_variation *by_good_path, struct spread *spread,
                  const comparison *control)
{
    for (guint i = 0; i < control->sites->all->len; i++) {
        const struct paired_site *site = paired_sites_at(control->sites, i);
        struct site_variation seen = compare_site(control, site);
        note_spread(spread, control, site, seen);
        for (guint p = 0; p < site->paths[GOOD]->len; p++) {
            struct site_variation *known = &by_good_path[path_at(site, GOOD, p)];
            known->calls = MAX(known->calls, seen.calls);
            known->size = MAX(known->size, seen.size);
        }
    }
}

static void learn_paths(bool *is_known, const comparison *alternative)
{
    for (guint i = 0; i < alternative->sites->all->len; i++) {
        const struct paired_site *site = paired_sites_at(alternative->sites, i);
        for (guint p = 0; site->paths[GOOD]->len && p < site->paths[BAD]->len; p++)
            is_known[path_at(site, BAD, p)] = true;
    }
}

void variation_pass_over(GPtrArray *changes, const comparison *compared)
{
    const profile *const *jobs = compared->sites->jobs;
    g_autofree struct site_variation *by_good_path =
        g_new0(struct site_variation, profile_path_count(jobs[GOOD]));
    g_autofree bool *is_known = g_new0(bool, profile_path_count(jobs[BAD]));
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) reach = g_hash_table_new(g_str_hash, g_str_equal);
    struct spread spread = {functions, reach, false};
    for (guint i = 0; i < compared->controls->len; i++) {
        if (comparison_is_like_for_like(compared->controls->pdata[i]))
            learn(by_good_path, &spread, compared->controls->pdata[i]);
        learn_paths(is_known, compared->alternatives->pdata[i]);
    }
    for (guint i = 0; i < changes->len; i++) {
        struct change *change = changes->pdata[i];
        const struct paired_site *site = change->site;
        enum variation variation;
        if (!site->paths[GOOD]->len) {
            variation = is_known[site->shown_path] ? VARIES_APART : STEADY;
        } else {
            const struct site_variation *known = &by_good_path[path_at(site, GOOD, 0)];
            variation = change->kind == CHANGE_SIZE ? known->size : known->calls;
        }
        if (change_is_finding(change) &&
            (variation >= (change->scope == SCOPE_ODD ? VARIES_APART : VARIES_TOGETHER) ||
             is_within_spread(&spread, compared, change))) {
            change->scope = SCOPE_VARIES;
            change->good = change->good < 0 ? change->expected : change->good;
        }
    }
}
