#include "graphs/analysis/changes/weights.h"

#include <math.h>

#include "graphs/analysis/duration/duration.h"

#define HEAVY 0.05
#define SLIGHT 0.001

/* A site belongs to the start-up if it comes before the busiest one, and has this few calls. */
#define START_UP_SHARE 0.01
enum { START_UP_CALLS = 3, FEW_BYTES = 4096 };

/* Of the mean rank, in whichever run had more. */
struct traffic {
    double calls, bytes;
    double busiest;
    const struct paired_site *busiest_site; /* NULL if none has calls that count */
};

static double larger_mean(const struct paired_sites *paired, const struct paired_site *site,
                          const char *metric)
{
    return MAX(site_mean(paired, site, GOOD, metric, NULL),
               site_mean(paired, site, BAD, metric, NULL));
}

static struct traffic sum_traffic(const struct paired_sites *paired)
{
    struct traffic all = {0};
    for (guint i = 0; i < paired->all->len; i++) {
        const struct paired_site *site = paired_sites_at(paired, i);
        double calls = site_count_is_chance(site) ? 0 : larger_mean(paired, site, "calls");
        all.calls += calls;
        all.bytes += larger_mean(paired, site, "bytes");
        if (calls > all.busiest) {
            all.busiest = calls;
            all.busiest_site = site;
        }
    }
    return all;
}

static double weight_of(const struct change *change, const struct paired_sites *paired,
                        const struct traffic *all)
{
    double gap = fabs(change->bad - (change->scope == SCOPE_ODD ? change->expected : change->good));
    if (change->kind != CHANGE_SIZE)
        return change->kind == CHANGE_TIME ? 0 : fraction_of(gap, all->calls);
    return fraction_of(gap * site_mean(paired, change->site, BAD, "calls", change->ranks),
                       all->bytes);
}

/* By one rank's clock, since ranks start at different times. */
static bool comes_before(const struct paired_sites *paired, const struct change *change,
                         const struct paired_site *site)
{
    int32_t rank = rankset_first(change->ranks);
    return site && site_first_seen(paired, change->site, change->site->shown_side, rank) <
                       site_first_seen(paired, site, site->shown_side, rank);
}

/* The first rank reads the input and hands it out. */
static bool may_be_input(const struct change *change, const struct paired_sites *paired,
                         const struct traffic *all)
{
    double calls =
        site_mean(paired, change->site, change->site->shown_side, "calls", change->ranks);
    bool is_of_first = rankset_count(change->ranks) == 1 && rankset_first(change->ranks) == 0;
    return change->kind == CHANGE_SIZE && change->weight < SLIGHT &&
           fabs(change->bad - change->good) <= FEW_BYTES &&
           comes_before(paired, change, all->busiest_site) &&
           calls <= MAX(START_UP_CALLS, START_UP_SHARE * all->busiest) &&
           (is_of_first || change->scope == SCOPE_COMMON || site_is_passive(change->site));
}

void weights_assign(GPtrArray *changes, const comparison *compared)
{
    struct traffic all = sum_traffic(compared->sites);
    double changed = 0;
    for (guint i = 0; i < changes->len; i++) {
        struct change *change = changes->pdata[i];
        change->weight = weight_of(change, compared->sites, &all);
        changed += change->scope <= SCOPE_LENGTH ? change->weight : 0;
    }
    bool is_outweighed = changed >= HEAVY || compared->has_failed || duration_is_notable(compared);
    bool has_finding = false, has_odd_rank = false;
    for (guint i = 0; i < changes->len; i++) {
        struct change *change = changes->pdata[i];
        if (change_is_finding(change)) {
            change->is_slight = is_outweighed && may_be_input(change, compared->sites, &all);
            has_finding = true;
            has_odd_rank |= change->scope == SCOPE_ODD && !change->is_slight;
        }
    }
    if (!has_finding || has_odd_rank || !paired_sites_have_same_steps(compared->sites))
        return;
    for (guint i = 0; i < changes->len; i++) {
        struct change *change = changes->pdata[i];
        if (change->scope == SCOPE_LENGTH && change->weight >= HEAVY)
            change->scope = SCOPE_COMMON;
    }
}
