#include "graphs/analysis/values/trace.h"

#include <string.h>

#include "graphs/analysis/values/fingerprints.h"
#include "graphs/analysis/values/passing.h"
#include "graphs/analysis/values/wildcards.h"
#include "graphs/render/words.h"
#include "plugin/record/format_misuses.h"

enum { HOPS_UNKNOWN = -1, HOPS_FROM_PARTING = -2, HOPS_UNSET = -3 };

enum rank_result { RANK_SAME, RANK_DIFFERS, RANK_PARTED };

struct rank_trace {
    const struct pairs *pairs;
    enum rank_result kind;
    struct difference first;
};

struct tracing {
    value_trace *trace;
    struct job_pairs all;
    struct rank_trace *ranks; /* as in `all` */
    uint32_t *passing_sites;  /* by path: an index in the trace's `passing` plus 1, or 0 */
};

static struct rank_trace *find_rank(const struct tracing *tracing, int32_t rank)
{
    const struct pairs *pairs = job_pairs_find(&tracing->all, rank);
    return pairs ? &tracing->ranks[pairs - tracing->all.ranks] : NULL;
}

/* ---- Each rank's first difference ---- */

static enum cause cause_of_same_inputs(const struct tracing *tracing, const struct source *inputs,
                                       const struct record_fingerprint *received)
{
    /* Another order would have changed the result for all. */
    const char *call = words_callee(tracing->trace->jobs[BAD], received->path);
    bool is_alone = inputs->has_same_result && strstr(call, "llreduce");
    return received->flags & RECORD_OF_REDUCTION && received->number_count && !is_alone
               ? CAUSE_REDUCTION
               : CAUSE_TRANSIT;
}

/* Sets the cause of a receive that differs. What its senders are excused for, it is too; and its
 * `own` excuse holds unless they have none. */
static enum likeness explain(const struct tracing *tracing, struct difference *found,
                             enum likeness own)
{
    const struct record_fingerprint *received = found->prints[BAD];
    struct source inputs = source_find(&tracing->all, found->rank, received);
    bool may_have_grown = inputs.likeness == LIKE_ROUNDING && received->flags & RECORD_OF_REDUCTION;
    found->from = inputs.rank;
    if (own != LIKE_DIFFERENT && inputs.likeness != LIKE_DIFFERENT)
        return own;
    if (inputs.likeness == LIKE_SAME || may_have_grown) {
        found->cause = cause_of_same_inputs(tracing, &inputs, received);
        found->doubts = may_have_grown ? DOUBT_ROUNDING : 0;
    } else if (inputs.likeness < LIKE_UNKNOWN) {
        return inputs.likeness;
    } else {
        found->cause = inputs.likeness == LIKE_UNKNOWN ? CAUSE_UNKNOWN : CAUSE_SPREAD;
    }
    return LIKE_DIFFERENT;
}

static void list_passing(const struct tracing *tracing, const struct difference *found)
{
    GArray *list = tracing->trace->passing;
    uint32_t *place = &tracing->passing_sites[found->prints[BAD]->path];
    if (!*place) {
        g_array_append_vals(list, &(struct passing_site){*found, rankset_new(), 0}, 1);
        *place = list->len;
    }
    struct passing_site *site = &g_array_index(list, struct passing_site, *place - 1);
    if (fingerprint_compare_age(found->prints[BAD], site->first.prints[BAD]) < 0)
        site->first = *found;
    rankset_add(site->ranks, found->rank);
    site->count++;
}

static void pass_over(const struct tracing *tracing, enum likeness likeness,
                      struct difference *found)
{
    value_trace *trace = tracing->trace;
    static const unsigned doubts[] = {
        [LIKE_ROUNDING] = DOUBT_ROUNDING, [LIKE_CLOCK] = DOUBT_EXCUSED,
        [LIKE_IGNORED] = DOUBT_EXCUSED,   [LIKE_VARYING] = DOUBT_EXCUSED,
        [LIKE_PASSING] = DOUBT_EXCUSED,   [LIKE_UNKNOWN] = DOUBT_UNSEEN};
    const struct record_fingerprint *print = found->prints[BAD];
    if (fingerprint_is_received(print))
        found->doubts |= doubts[likeness];
    if (likeness != LIKE_UNKNOWN)
        trace->passed_over[likeness]++;
    trace->passed_by_sums += likeness == LIKE_ROUNDING && print->number_count > RECORD_KEPT_NUMBERS;
    if (likeness == LIKE_CLOCK && !fingerprint_is_received(print) &&
        !trace->first_reading.prints[BAD])
        trace->first_reading = *found;
    if (likeness == LIKE_PASSING && !fingerprint_is_received(print))
        list_passing(tracing, found);
}

static enum rank_result find_first(const struct tracing *tracing, const struct pairs *pairs,
                                   struct difference *found)
{
    *found = (struct difference){
        .rank = pairs->ranks[BAD]->header.rank,
        .doubts = pairs->ranks[BAD]->common->fingerprints.state.unfollowed ? DOUBT_UNSEEN : 0,
        .records = {pairs->ranks[GOOD], pairs->ranks[BAD]},
        .hops = HOPS_UNSET};
    uint32_t last_received = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        enum likeness likeness = pairs->likeness[i];
        found->prints[GOOD] = pairs_good(pairs, i);
        found->prints[BAD] = pairs_bad(pairs, i);
        found->cause = likeness == LIKE_OTHER_MATCH ? CAUSE_WILDCARD : CAUSE_COMPUTED;
        if ((likeness == LIKE_DIFFERENT || likeness == LIKE_VARYING) &&
            fingerprint_is_received(found->prints[BAD]))
            likeness = explain(tracing, found, likeness);
        if (likeness == LIKE_OTHER_CALL ||
            (likeness == LIKE_DIFFERENT && pairs->partners[i] > pairs->first_lacked))
            return RANK_PARTED;
        if (likeness > LIKE_OTHER_CALL)
            return RANK_DIFFERS;
        pass_over(tracing, likeness, found);
        if (fingerprint_is_received(found->prints[BAD]) && pairs->partners[i]) {
            found->doubts |= pairs->partners[i] < last_received ? DOUBT_REORDERED : 0;
            last_received = pairs->partners[i];
        }
    }
    return RANK_SAME;
}

/* ---- From rank to rank ---- */

static bool may_have_changed(const struct profile_rank *record,
                             const struct record_fingerprint *sent)
{
    struct profile_entries all = profile_rank_entries(record, RECORD_MISUSES);
    for (size_t i = 0; i < all.count; i++) {
        const struct record_misuse *misuse = (const struct record_misuse *)all.start + i;
        uint64_t first = (uint64_t)misuse->values[0];
        if (misuse->kind == RECORD_MISUSE_BUFFER_CHANGED && misuse->path == sent->path &&
            (misuse->count > 1 || sent->call == first))
            return true;
    }
    return false;
}

/* A message that changed on the way began to differ at its sender, if that wrote to its buffer. */
static void blame_overwriter(const struct tracing *tracing, struct difference *arrival)
{
    const struct record_fingerprint *received = arrival->prints[BAD];
    struct rank_trace *sender = find_rank(tracing, arrival->from);
    if (arrival->cause != CAUSE_TRANSIT || fingerprint_is_collective(received) || !sender)
        return;
    const struct record_fingerprint *sent =
        source_find(&tracing->all, arrival->rank, received).given;
    if (!sent || !may_have_changed(sender->pairs->ranks[BAD], sent))
        return;
    arrival->cause = CAUSE_SPREAD;
    if (sender->kind == RANK_DIFFERS && sender->first.prints[BAD] <= sent)
        return;
    sender->kind = RANK_DIFFERS;
    sender->first.cause = CAUSE_OVERWRITTEN;
    sender->first.from = arrival->rank;
    sender->first.prints[GOOD] =
        pairs_good(sender->pairs, (size_t)(sent - pairs_bad(sender->pairs, 0)));
    sender->first.prints[BAD] = sent;
}

/* Follows the senders to an origin, and numbers the way back. */
static void count_hops(const struct tracing *tracing, struct rank_trace *rank)
{
    g_autoptr(GPtrArray) way = g_ptr_array_new();
    while (rank && rank->kind == RANK_DIFFERS && rank->first.hops == HOPS_UNSET &&
           rank->first.cause == CAUSE_SPREAD) {
        rank->first.hops = HOPS_UNKNOWN;
        g_ptr_array_add(way, rank);
        rank = find_rank(tracing, rank->first.from);
    }
    int32_t hops = HOPS_UNKNOWN;
    if (rank && rank->kind == RANK_PARTED)
        hops = HOPS_FROM_PARTING;
    else if (rank && rank->kind == RANK_DIFFERS)
        hops = rank->first.hops = rank->first.cause == CAUSE_SPREAD ? rank->first.hops : 0;
    for (guint i = way->len; i-- > 0;) {
        hops += hops >= 0;
        ((struct rank_trace *)way->pdata[i])->first.hops = hops;
    }
}

bool differences_are_alike(const struct difference *a, const struct difference *b)
{
    return a->cause == b->cause && a->hops == b->hops &&
           a->prints[BAD]->path == b->prints[BAD]->path &&
           a->prints[BAD]->position == b->prints[BAD]->position &&
           a->prints[BAD]->role == b->prints[BAD]->role;
}

static bool is_flipped(const struct difference *found)
{
    return found->cause == CAUSE_COMPUTED &&
           fingerprint_is_flipped(found->prints[BAD], found->prints[GOOD]);
}

/* Independent origins are ordered by the collectives on MPI_COMM_WORLD before them. A flipped bit
 * comes first, as it is the least likely to be unset data. */
static int by_nearness(const void *first, const void *second)
{
    const struct difference *a = first, *b = second;
    int order = (int)MAX(a->cause, CAUSE_REDUCTION) - (int)MAX(b->cause, CAUSE_REDUCTION);
    if (!order && a->hops != b->hops)
        order = (uint32_t)a->hops < (uint32_t)b->hops ? -1 : 1;
    order = order ? order : is_flipped(b) - is_flipped(a);
    order = order ? order : fingerprint_compare_age(a->prints[BAD], b->prints[BAD]);
    return order ? order : a->rank - b->rank;
}

/* Ids and clocks tend to differ on all ranks, and in many bits. */
static bool is_lone_flip(const struct passing_site *site)
{
    return site->count == 1 && is_flipped(&site->first);
}

static int by_first_place(const void *first, const void *second)
{
    const struct passing_site *a = first, *b = second;
    int order = is_lone_flip(b) - is_lone_flip(a);
    order = order ? order : fingerprint_compare_age(a->first.prints[BAD], b->first.prints[BAD]);
    return order ? order : a->first.rank - b->first.rank;
}

static bool has_passed_over(const value_trace *trace)
{
    for (int likeness = LIKE_ROUNDING; likeness < LIKE_UNKNOWN; likeness++)
        if (trace->passed_over[likeness])
            return true;
    return false;
}

/* A rank whose checkpoints differ before its log does has no known first difference. */
static void consult_stretches(struct tracing *tracing, const GPtrArray *variations)
{
    value_trace *trace = tracing->trace;
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct call_range));
    uint32_t capacity = UINT32_MAX;
    for (size_t i = 0; i < tracing->all.count; i++) {
        struct rank_trace *rank = &tracing->ranks[i];
        const struct record_fingerprinting *state =
            &rank->pairs->ranks[BAD]->common->fingerprints.state;
        struct call_range range =
            checkpoints_compare(rank->pairs, variations, has_passed_over(trace));
        bool is_explained = rank->kind == RANK_DIFFERS && rank->first.cause != CAUSE_UNKNOWN;
        if (!range.first || (is_explained && range.first >= state->first_call))
            continue;
        capacity = MIN(capacity, state->capacity);
        g_array_append_val(ranges, range);
        rankset_add(trace->unlogged, rank->first.rank);
        rank->kind = RANK_SAME;
    }
    if (ranges->len)
        trace->range = checkpoints_choose(ranges, capacity);
}

static void sort_ranks(struct tracing *tracing)
{
    value_trace *trace = tracing->trace;
    for (size_t i = 0; i < tracing->all.count; i++) {
        struct rank_trace *rank = &tracing->ranks[i];
        count_hops(tracing, rank);
        if (rank->kind == RANK_PARTED || rank->first.hops == HOPS_FROM_PARTING)
            rankset_add(trace->parted, rank->first.rank);
        else if (rank->kind == RANK_DIFFERS)
            g_array_append_val(rank->first.cause == CAUSE_SPREAD ? trace->spread : trace->origins,
                               rank->first);
        else if (!rankset_contains(trace->unlogged, rank->first.rank))
            rankset_add(trace->same, rank->first.rank);
    }
    g_array_sort(trace->origins, by_nearness);
    g_array_sort(trace->spread, by_nearness);
    g_array_sort(trace->passing, by_first_place);
}

/* Checkpoints also change with all that the logs show to be harmless. Further good runs take out
 * what always differs, but not what only sometimes does. */
static bool range_is_telling(const value_trace *trace)
{
    bool has_noise = trace->passed_over[LIKE_PASSING] || trace->range.is_amid_noise ||
                     (trace->good_runs == 1 && trace->passed_over[LIKE_CLOCK]);
    return !trace->passed_over[LIKE_ROUNDING] && (!has_noise || trace->range.lasts);
}

/* Another order of messages is a finding only if other data came of it. */
static bool has_finding(const struct tracing *tracing)
{
    const value_trace *trace = tracing->trace;
    if (trace->spread->len || (trace->range.first && range_is_telling(trace)))
        return true;
    for (guint i = 0; i < trace->origins->len; i++) {
        const struct difference *origin = difference_at(trace->origins, i);
        const struct pairs *pairs = find_rank(tracing, origin->rank)->pairs;
        if (origin->cause != CAUSE_WILDCARD)
            return true;
        for (size_t j = 0; j < pairs->count; j++)
            if (pairs_gives_other(pairs, j))
                return true;
    }
    return false;
}

static const char *find_obstacle(const profile *good, const profile *bad)
{
    if (!fingerprints_exist(good) || !fingerprints_exist(bad))
        return "that needs --values in both runs";
    if (profile_world_size(good) != profile_world_size(bad))
        return "that needs the same number of ranks";
    for (size_t i = 0; i < profile_rank_count(bad); i++) {
        const struct profile_rank *rank = profile_rank_at(bad, i);
        const struct profile_rank *other = profile_find_rank(good, rank->header.rank);
        if (other && rank->common->fingerprints.state.capacity &&
            other->common->fingerprints.state.capacity &&
            rank->common->fingerprints.state.first_call !=
                other->common->fingerprints.state.first_call)
            return "that needs the same --values-range in both runs";
    }
    return NULL;
}

static void follow(struct tracing *tracing, const GPtrArray *variations)
{
    value_trace *trace = tracing->trace;
    struct rank_trace *ranks = tracing->ranks;
    for (size_t i = 0; i < tracing->all.count; i++) {
        ranks[i].pairs = &tracing->all.ranks[i];
        ranks[i].kind = find_first(tracing, ranks[i].pairs, &ranks[i].first);
        trace->compared += ranks[i].pairs->paired_count;
    }
    for (size_t i = 0; i < tracing->all.count; i++)
        if (ranks[i].kind == RANK_DIFFERS)
            blame_overwriter(tracing, &ranks[i].first);
    consult_stretches(tracing, variations);
    sort_ranks(tracing);
    if (trace->origins->len && difference_at(trace->origins, 0)->cause != CAUSE_UNKNOWN)
        trace->range.first = 0;
    trace->differs = has_finding(tracing);
}

static void clear_passing_site(void *site)
{
    rankset_free(((struct passing_site *)site)->ranks);
}

value_trace *value_trace_new(const struct paired_sites *sites, const struct value_options *options,
                             const GPtrArray *controls, bool expects_rounding)
{
    value_trace *trace = g_new(value_trace, 1);
    *trace = (value_trace){.jobs = {sites->jobs[GOOD], sites->jobs[BAD]},
                           .obstacle = find_obstacle(sites->jobs[GOOD], sites->jobs[BAD]),
                           .tolerance = options->tolerance,
                           .origins = g_array_new(FALSE, FALSE, sizeof(struct difference)),
                           .spread = g_array_new(FALSE, FALSE, sizeof(struct difference)),
                           .passing = g_array_new(FALSE, FALSE, sizeof(struct passing_site)),
                           .same = rankset_new(),
                           .parted = rankset_new(),
                           .unlogged = rankset_new()};
    g_array_set_clear_func(trace->passing, clear_passing_site);
    if (trace->obstacle)
        return trace;
    g_autoptr(GPtrArray) variations = g_ptr_array_new();
    for (guint i = 0; controls && i < controls->len; i++) {
        const value_trace *control = controls->pdata[i];
        trace->unusable_runs += control->obstacle != NULL;
        if (control->obstacle)
            continue;
        g_ptr_array_add(variations, control->variation);
        if (!trace->unrepeatable && control->differs)
            trace->unrepeatable = control;
    }
    trace->good_runs = 1 + variations->len;

    g_autofree struct rank_trace *ranks =
        g_new0(struct rank_trace, profile_rank_count(sites->jobs[BAD]));
    g_autofree uint32_t *passing_sites = g_new0(uint32_t, profile_path_count(sites->jobs[BAD]));
    struct tracing tracing = {.trace = trace, .ranks = ranks, .passing_sites = passing_sites};
    job_pairs_init(&tracing.all, sites, options);
    trace->variation = variation_new(&tracing.all);
    variations_excuse(variations, &tracing.all, expects_rounding);
    passing_excuse(&tracing.all, options);
    for (size_t i = 0; i < tracing.all.count; i++)
        wildcards_judge(&tracing.all.ranks[i]);
    sources_update(&tracing.all);
    follow(&tracing, variations);
    trace->variation->lasts = trace->differs || rankset_count(trace->parted);
    job_pairs_clear(&tracing.all);
    return trace;
}

void value_trace_free(value_trace *trace)
{
    if (!trace)
        return;
    g_array_unref(trace->origins);
    g_array_unref(trace->spread);
    g_array_unref(trace->passing);
    variation_free(trace->variation);
    rankset_free(trace->same);
    rankset_free(trace->parted);
    rankset_free(trace->unlogged);
    g_free(trace);
}

const struct difference *trace_first(const value_trace *trace)
{
    const GArray *known = trace->origins->len ? trace->origins : trace->spread;
    return known->len && !trace->range.first ? difference_at(known, 0) : NULL;
}

bool trace_is_common(const value_trace *trace)
{
    size_t count = 0;
    for (guint i = 0; i < trace->origins->len; i++)
        count += differences_are_alike(difference_at(trace->origins, 0),
                                       difference_at(trace->origins, i));
    return count > 1 && count == profile_rank_count(trace->jobs[BAD]);
}

GPtrArray *trace_passing(const value_trace *trace, const rankset *shown)
{
    GPtrArray *sites = g_ptr_array_new();
    for (guint i = 0; i < trace->passing->len; i++) {
        struct passing_site *site = &g_array_index(trace->passing, struct passing_site, i);
        g_autoptr(rankset) both = rankset_intersection(site->ranks, shown);
        if (rankset_count(both))
            g_ptr_array_add(sites, site);
    }
    return sites;
}
