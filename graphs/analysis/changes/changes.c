#include "graphs/analysis/changes/changes.h"

#include <math.h>
#include <string.h>

#include "graphs/analysis/changes/chance.h"
#include "graphs/analysis/changes/expectation.h"
#include "graphs/analysis/changes/patterns.h"

enum {
    MOST_VARIANTS = 8, /* of one change at one site that are told apart */
    LEAST_LOOP = 4,    /* calls that make a site part of a loop */
    /* A path's time is shown if it changed by this factor, and by this much for the mean rank. */
    TIME_FACTOR = 2,
    LEAST_TIME_NS = 500000000,
};

/* In a run of another length, sizes outside the loops may change on all ranks by this much, or with
 * the length. A call that fell out of step with another in its function is still a finding. */
static const double LENGTH_TOLERANCE = 0.1;

struct search {
    const comparison *compared;
    struct changes *found;
    const rankset *told; /* the ranks whose changes are kept; NULL for all */
    bool is_steered;     /* by timing, in the good run */
    bool is_whole;       /* both runs finished */
    enum chance *chances;
    GArray *places[SIDES]; /* of guint: the profile_rank_at() of each entry in a column */
    GHashTable *steady;    /* the counts of the loops that did not change, as lockstep_key() */
    bool *sent_otherwise;  /* for each rank: the sum of its bytes near polls is odd */
    bool all_sent_otherwise;
    int64_t *raw;

    /* The site at hand. */
    const struct paired_site *site;
    enum chance chance;
    struct column calls[SIDES];
    struct column amounts[SIDES];
    double *expected;
    bool *is_odd; /* in its calls */
};

static int32_t rank_at(const struct search *search, size_t index)
{
    guint place = g_array_index(search->places[BAD], guint, index);
    return profile_rank_at(search->compared->sites->jobs[BAD], place)->header.rank;
}

static void read_column(struct search *search, enum side side, const char *metric,
                        struct column into)
{
    site_read(search->compared->sites, search->site, side, metric, search->raw);
    for (size_t i = 0; i < into.count; i++)
        into.values[i] = (double)search->raw[g_array_index(search->places[side], guint, i)];
}

/* False for a site whose calls say nothing. */
static bool turn_to(struct search *search, guint index)
{
    search->site = paired_sites_at(search->compared->sites, index);
    search->chance = search->chances[index];
    for (int side = GOOD; side < SIDES; side++)
        read_column(search, side, "calls", search->calls[side]);
    return !site_count_is_chance(search->site);
}

static void read_amounts(struct search *search, const char *metric)
{
    for (int side = GOOD; side < SIDES; side++)
        read_column(search, side, metric, search->amounts[side]);
}

static double sum_of(struct column column)
{
    double sum = 0;
    for (size_t i = 0; i < column.count; i++)
        sum += column.values[i];
    return sum;
}

static bool are_equal(const struct column pair[SIDES])
{
    return pair[GOOD].count == pair[BAD].count &&
           memcmp(pair[GOOD].values, pair[BAD].values, pair[BAD].count * sizeof(double)) == 0;
}

/* ---- Keeping changes ---- */

static void change_free(void *data)
{
    rankset_free(((struct change *)data)->ranks);
    g_free(data);
}

/* Joins an equal change among those from index `since`, or any of its kind if they are many. */
static void add_change(struct search *search, guint since, struct change change, int32_t rank)
{
    GPtrArray *changes = search->found->all;
    if (search->told && !rankset_contains(search->told, rank))
        return;
    for (guint i = changes->len; i-- > since;) {
        struct change *known = changes->pdata[i];
        bool is_equal = known->good == change.good && known->bad == change.bad;
        bool is_full = change.scope != SCOPE_ODD || changes->len - since >= MOST_VARIANTS;
        if (known->kind == change.kind && (is_equal || is_full)) {
            known->alike &= is_equal;
            rankset_add(known->ranks, rank);
            return;
        }
    }
    const struct paired_sites *paired = search->compared->sites;
    change.site = search->site;
    change.alike = true;
    change.ranks = rankset_new();
    change.first_seen = site_first_seen(paired, change.site, change.site->shown_side,
                                        change.kind == CHANGE_NEW ? rank : RECORD_ANY);
    rankset_add(change.ranks, rank);
    g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
}

static enum change_kind kind_of_count(double before, double now)
{
    return before == 0 ? CHANGE_NEW : now == 0 ? CHANGE_GONE : CHANGE_CALLS;
}

/* In a run that was cut short, fewer calls only show how far it came. */
static bool is_cut_off(const struct search *search, double before, double now)
{
    return !search->compared->is_finished[now < before ? BAD : GOOD];
}

static void add_odd_ranks(struct search *search, const struct column pair[SIDES], bool is_size)
{
    guint since = search->found->all->len;
    for (size_t i = 0; i < pair[BAD].count; i++) {
        double now = pair[BAD].values[i], expected = search->expected[i];
        double before = search->compared->by_role ? -1 : pair[GOOD].values[i];
        if (now == expected || (is_size ? search->is_odd[i] : is_cut_off(search, expected, now)))
            continue;
        if (search->chance == CHANCE_POLLING && !search->sent_otherwise[i])
            continue;
        search->is_odd[i] = true;
        enum change_kind kind = is_size ? CHANGE_SIZE : kind_of_count(expected, now);
        struct change change = {.kind = kind, .good = before, .bad = now, .expected = expected};
        add_change(search, since, change, rank_at(search, i));
    }
}

/* For the ranks that changed and are not odd. */
static void add_shared(struct search *search, const struct column pair[SIDES], bool is_size,
                       enum change_scope scope)
{
    guint since = search->found->all->len;
    if (search->chance == CHANCE_POLLING && !search->all_sent_otherwise)
        return;
    for (size_t i = 0; i < pair[BAD].count; i++) {
        double before = pair[GOOD].values[i], now = pair[BAD].values[i];
        if (before == now || search->is_odd[i] || (!is_size && is_cut_off(search, before, now)))
            continue;
        enum change_kind kind = is_size ? CHANGE_SIZE : kind_of_count(before, now);
        kind = scope == SCOPE_MOVED && !is_size ? CHANGE_CALLS : kind;
        add_change(search, since,
                   (struct change){.kind = kind, .scope = scope, .good = before, .bad = now},
                   rank_at(search, i));
    }
}

/* ---- The length of the run ---- */

static bool moved_together(const struct search *search, struct shift shift)
{
    return shift.changed == shift.active && 2 * shift.active > search->calls[BAD].count;
}

/* Calls in one function that were made equally often are taken to be in one loop. */
static char *lockstep_key(const struct search *search)
{
    return g_strdup_printf("%u %.0f", site_function(search->compared->sites, search->site),
                           sum_of(search->calls[GOOD]));
}

/* The ratio of the site that was busiest in the good run, if at least half of that run's calls in
 * loops changed on all ranks. */
static void measure_length(struct search *search)
{
    double changed = 0, unchanged = 0, busiest = 0, length = 1;
    for (guint i = 0; i < search->compared->sites->all->len; i++) {
        if (!turn_to(search, i))
            continue;
        double before = expectation_median(search->calls[GOOD]);
        double now = expectation_median(search->calls[BAD]);
        bool is_collective = site_class(search->site) == RECORD_CALL_COLLECTIVE;
        if (now == 0 || before == 0 || MAX(before, now) < LEAST_LOOP ||
            ((search->chance || search->compared->by_role) && !is_collective))
            continue;
        double weight = sum_of(search->calls[GOOD]), ratio = now / before;
        if (!search->compared->by_role) {
            struct shift shift = expectation_shift(search->calls[GOOD], search->calls[BAD]);
            /* A site of just some ranks neither proves another length nor speaks against it. */
            if (shift.changed == shift.active && !moved_together(search, shift))
                continue;
            ratio = shift.changed == shift.active ? shift.ratio : 1;
            if (shift.changed == 0)
                g_hash_table_add(search->steady, lockstep_key(search));
        }
        *(ratio == 1 ? &unchanged : &changed) += weight;
        if (ratio != 1 && weight > busiest) {
            busiest = weight;
            length = ratio;
        }
    }
    search->found->length = changed > unchanged && search->is_whole ? length : 1;
}

/* Whether a count went the way of the whole run, give or take a turn of its loop. */
static bool follows_length(const struct search *search, double ratio, double before)
{
    double length = search->found->length;
    return length != 1 && ratio > 0 && (ratio > 1) == (length > 1) && ratio != 1 &&
           fabs(ratio - length) <= LENGTH_TOLERANCE * length + MAX(length, 1) / before;
}

/* ---- Calls ---- */

/* Work that is handed out on demand keeps its sum, and roles that are drawn keep their values. */
static bool has_only_moved(const struct search *search)
{
    const struct column *calls = search->calls;
    if (sum_of(calls[GOOD]) != sum_of(calls[BAD]))
        return false;
    double usual = expectation_median(calls[GOOD]);
    bool was_uneven = false;
    for (size_t i = 0; i < calls[GOOD].count; i++)
        was_uneven |= calls[GOOD].values[i] > 0 && calls[GOOD].values[i] != usual;
    return search->is_steered || was_uneven;
}

static enum change_scope scope_of_common_count(const struct search *search, struct shift shift)
{
    g_autofree char *key = lockstep_key(search);
    bool is_loop = shift.ratio > 0 && !g_hash_table_contains(search->steady, key);
    bool may_vary = search->found->length != 1 || search->is_steered;
    return shift.ratio > 0 && (!search->is_whole || (is_loop && may_vary)) ? SCOPE_LENGTH
                                                                           : SCOPE_COMMON;
}

/* Returns whether sizes can still be compared. */
static bool compare_calls(struct search *search)
{
    const struct column *calls = search->calls;
    if (are_equal(calls))
        return true;
    if (search->is_whole && has_only_moved(search)) {
        add_shared(search, calls, false, SCOPE_MOVED);
        return false;
    }
    struct shift shift = expectation_shift(calls[GOOD], calls[BAD]);
    double length = search->found->length;
    bool is_in_step = follows_length(search, shift.ratio, expectation_median(calls[GOOD]));
    bool is_shared = is_in_step || moved_together(search, shift);
    if (is_shared && search->is_whole)
        expectation_from_peers(calls[GOOD], calls[BAD],
                               is_in_step && shift.active <= 2 ? length : shift.ratio,
                               search->expected);
    else
        memcpy(search->expected, calls[is_shared ? BAD : GOOD].values,
               calls[BAD].count * sizeof(double));
    add_odd_ranks(search, calls, false);
    if (is_shared)
        add_shared(search, calls, false, scope_of_common_count(search, shift));
    return true;
}

/* ---- Sizes ---- */

static void read_sizes(struct search *search)
{
    read_amounts(search, "bytes");
    for (int side = GOOD; side < SIDES; side++) {
        for (size_t i = 0; i < search->calls[side].count; i++) {
            double calls = search->calls[side].values[i];
            search->amounts[side].values[i] =
                calls > 0 ? search->amounts[side].values[i] / calls : 0;
        }
    }
}

static void compare_sizes(struct search *search)
{
    struct column *sizes = search->amounts;
    read_sizes(search);
    bool same_calls = true;
    for (size_t i = 0; i < sizes[BAD].count; i++) {
        double before = search->calls[GOOD].values[i], now = search->calls[BAD].values[i];
        if (before == 0 || now == 0 || search->is_odd[i])
            sizes[GOOD].values[i] = sizes[BAD].values[i] = 0;
        else
            same_calls &= before == now;
    }
    if (are_equal(sizes))
        return;
    if (search->is_steered && expectation_is_shuffled(sizes[GOOD], sizes[BAD])) {
        add_shared(search, sizes, true, SCOPE_MOVED);
        return;
    }
    struct shift shift = expectation_shift(sizes[GOOD], sizes[BAD]);
    /* The mean of another number of calls is the same only if the size never varies. */
    bool may_drift = !same_calls && (2 * shift.changed > shift.active || shift.active == 1);
    bool is_shared = may_drift || moved_together(search, shift);
    if (is_shared)
        expectation_from_peers(sizes[GOOD], sizes[BAD], shift.ratio, search->expected);
    else
        memcpy(search->expected, sizes[GOOD].values, sizes[BAD].count * sizeof(double));
    add_odd_ranks(search, sizes, true);
    bool is_far =
        fabs(shift.ratio - 1) >= 0.5 && expectation_median(search->calls[GOOD]) >= LEAST_LOOP;
    /* The input that asks for another length is itself a little longer, and results grow. */
    bool is_of_length = same_calls && search->found->length != 1 &&
                        (fabs(shift.ratio - 1) <= LENGTH_TOLERANCE ||
                         follows_length(search, shift.ratio, INFINITY));
    if (is_shared && (same_calls || (is_far && search->is_whole && !search->is_steered)))
        add_shared(search, sizes, true, is_of_length ? SCOPE_LENGTH : SCOPE_COMMON);
}

/* ---- Other rank counts ---- */

static void compare_roles(struct search *search)
{
    const struct column *calls = search->calls;
    size_t takers = 0;
    for (size_t i = 0; i < calls[BAD].count; i++)
        takers += calls[BAD].values[i] > 0;
    /* More ranks may need more of a program's code, but hardly for just one of them. */
    bool is_new = search->site->paths[GOOD]->len == 0;
    if (is_new && takers == 1 && calls[BAD].count > 2 && calls[GOOD].count > 2)
        memset(search->expected, 0, calls[BAD].count * sizeof(double));
    else if (is_new || takers == 0 || !search->is_whole)
        return;
    else
        expectation_from_roles(calls[GOOD], calls[BAD], false, search->expected);
    add_odd_ranks(search, calls, false);
    read_sizes(search);
    expectation_from_roles(search->amounts[GOOD], search->amounts[BAD], true, search->expected);
    add_odd_ranks(search, search->amounts, true);
}

/* ---- Near polls ---- */

/* Timing decides how data is cut into messages and where they are sent from, not how much. */
static void weigh_polled_sends(struct search *search)
{
    struct column sums[SIDES];
    for (int side = GOOD; side < SIDES; side++)
        sums[side] =
            (struct column){search->calls[side].count, g_new0(double, search->calls[side].count)};
    for (guint site = 0; site < search->compared->sites->all->len; site++) {
        if (search->chances[site] != CHANCE_POLLING || !turn_to(search, site) ||
            site_is_passive(search->site))
            continue;
        read_amounts(search, "bytes");
        for (int side = GOOD; side < SIDES; side++)
            for (size_t i = 0; i < sums[side].count; i++)
                sums[side].values[i] += search->amounts[side].values[i];
    }
    if (search->compared->by_role) {
        expectation_from_roles(sums[GOOD], sums[BAD], false, search->expected);
    } else {
        struct shift shift = expectation_shift(sums[GOOD], sums[BAD]);
        search->all_sent_otherwise =
            moved_together(search, shift) && sum_of(sums[GOOD]) != sum_of(sums[BAD]);
        memcpy(search->expected, sums[GOOD].values, sums[BAD].count * sizeof(double));
        if (search->all_sent_otherwise && search->is_whole)
            expectation_from_peers(sums[GOOD], sums[BAD], shift.ratio, search->expected);
    }
    for (size_t i = 0; i < sums[BAD].count; i++)
        search->sent_otherwise[i] = sums[BAD].values[i] != search->expected[i] &&
                                    !is_cut_off(search, search->expected[i], sums[BAD].values[i]);
    g_free(sums[GOOD].values);
    g_free(sums[BAD].values);
}

/* ---- Time ---- */

static bool times_differ(double a, double b)
{
    return fabs(a - b) >= LEAST_TIME_NS && MAX(a, b) >= TIME_FACTOR * MIN(a, b);
}

/* A longer run may or may not make this call more often. */
static void compare_time(struct search *search)
{
    read_amounts(search, "time");
    double before = sum_of(search->amounts[GOOD]) / (double)search->amounts[GOOD].count;
    double now = sum_of(search->amounts[BAD]) / (double)search->amounts[BAD].count;
    if (before == 0 || now == 0 || !times_differ(now, before) ||
        !times_differ(now, before * search->found->length))
        return;
    guint since = search->found->all->len;
    struct change change = {.kind = CHANGE_TIME, .scope = SCOPE_TIMING, .good = before, .bad = now};
    for (size_t i = 0; i < search->amounts[BAD].count; i++)
        if (search->amounts[BAD].values[i] > 0)
            add_change(search, since, change, rank_at(search, i));
}

/* ---- All sites ---- */

static void compare_site(struct search *search, guint index)
{
    bool counts_matter = turn_to(search, index);
    guint known = search->found->all->len;
    memset(search->is_odd, 0, search->calls[BAD].count * sizeof(bool));
    bool is_fixed = counts_matter && search->chance != CHANCE_ROLES &&
                    !(search->chance && site_is_passive(search->site));
    if (is_fixed && search->compared->by_role)
        compare_roles(search);
    else if (is_fixed && compare_calls(search))
        compare_sizes(search);
    if (search->chance && search->found->all->len == known)
        search->found->chance_sites += !are_equal(search->calls);
    if (search->is_whole && site_class(search->site) != RECORD_CALL_INIT)
        compare_time(search);
}

static void compare_sites(struct search *search)
{
    g_ptr_array_set_size(search->found->all, 0);
    search->found->chance_sites = 0;
    for (guint i = 0; i < search->compared->sites->all->len; i++)
        compare_site(search, i);
}

static void compare_told_ranks(struct search *search)
{
    const comparison *compared = search->compared;
    compare_sites(search);
    g_autoptr(GHashTable) scopes = patterns_find(compared->sites, search->found->all,
                                                 search->calls[BAD].count, search->is_steered);
    if (rankset_count(compared->ranks) < search->calls[BAD].count) {
        search->told = compared->ranks;
        compare_sites(search);
    }
    for (guint i = 0; i < search->found->all->len; i++) {
        struct change *change = search->found->all->pdata[i];
        if (change->scope == SCOPE_ODD && g_hash_table_contains(scopes, change->site)) {
            change->scope = GPOINTER_TO_INT(g_hash_table_lookup(scopes, change->site));
            change->good = change->good < 0 ? change->expected : change->good;
        }
    }
}

static void prepare_side(struct search *search, enum side side)
{
    const profile *const *jobs = search->compared->sites->jobs;
    GArray *places = search->places[side] = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < profile_rank_count(jobs[side]); i++)
        if (search->compared->by_role ||
            profile_find_rank(jobs[!side], profile_rank_at(jobs[side], i)->header.rank))
            g_array_append_val(places, i);
    search->calls[side] = (struct column){places->len, g_new(double, places->len)};
    search->amounts[side] = (struct column){places->len, g_new(double, places->len)};
}

void changes_find(struct changes *found, const comparison *compared)
{
    const profile *const *jobs = compared->sites->jobs;
    size_t most = MAX(profile_rank_count(jobs[GOOD]), profile_rank_count(jobs[BAD]));
    g_autofree enum chance *chances = chance_of_sites(compared->sites);
    g_autoptr(GHashTable) steady = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *sent_otherwise = g_new(bool, most);
    g_autofree bool *is_odd = g_new(bool, most);
    g_autofree int64_t *raw = g_new(int64_t, most);
    g_autofree double *expected = g_new(double, most);
    struct search search = {.compared = compared,
                            .found = found,
                            .is_steered = chance_steers(jobs[GOOD]),
                            .is_whole = compared->is_finished[GOOD] && compared->is_finished[BAD],
                            .chances = chances,
                            .steady = steady,
                            .sent_otherwise = sent_otherwise,
                            .raw = raw,
                            .expected = expected,
                            .is_odd = is_odd};
    for (int side = GOOD; side < SIDES; side++)
        prepare_side(&search, side);

    found->all = g_ptr_array_new_with_free_func(change_free);
    measure_length(&search);
    weigh_polled_sends(&search);
    compare_told_ranks(&search);

    for (int side = GOOD; side < SIDES; side++) {
        g_array_unref(search.places[side]);
        g_free(search.calls[side].values);
        g_free(search.amounts[side].values);
    }
}
