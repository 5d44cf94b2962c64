/* Walks the tree from the outside in. A loop that took more turns gets the time that those
 * foretell, and its callees are then held to that. A function gets what changed in it and in those
 * of its callees that are no cause themselves. */
#include "graphs/analysis/duration/causes.h"

#include <math.h>
#include <string.h>

#define LEAST_SHARE_OF_GAP 0.08
#define LEAST_SHARE_OF_OWN 0.05 /* of the function's own time */
#define DEVIATIONS 3.0          /* of the sampling */

#define LEAST_TURNS 1.1
#define TURN_SLACK 1.3 /* the further turns may each be this much slower */

/* A function is as good as new if it took three times as long, and was a small part of the run. */
#define NEW_FACTOR 3.0
#define NEW_SHARE_OF_RUN 0.25

#define MOSTLY 0.5 /* of a cause */

/* How many times the shorter run's time and calls the loops around a function foretell. */
struct scale {
    double time, calls;
};

/* Some time of one function, without its callees. */
struct piece {
    const struct time_node *node;
    double shorter, longer;
};

struct claim {
    struct cause cause;
    GArray *pieces;
};

struct search {
    const time_tree *tree;
    enum side longer, shorter;
    double least;    /* for a cause */
    GArray *pending; /* of struct piece, which have no cause yet */
    GArray *claims;
};

static double ns_of(const struct time_node *node, enum side side)
{
    return node->times.ns[side];
}

static double own_ns(const struct time_node *node, enum side side)
{
    double ns = ns_of(node, side);
    for (guint i = 0; i < node->children->len; i++)
        ns -= ns_of(node->children->pdata[i], side);
    return MAX(0, ns);
}

static bool stands_out(const struct search *search, struct piece sum, double scale, double spread)
{
    const double *sample_ns = search->tree->sample_ns;
    double gap = fabs(sum.longer - sum.shorter);
    double variance =
        sum.longer * sample_ns[search->longer] + sum.shorter * scale * sample_ns[search->shorter];
    return gap >= search->least && gap >= LEAST_SHARE_OF_OWN * MAX(sum.longer, sum.shorter) &&
           gap * gap >= DEVIATIONS * DEVIATIONS * variance && gap > spread;
}

/* ---- Loops ---- */

/* How many times as often as foretold the longer run entered a function; 0 if it makes no calls.
 * Nearly all of its calls must have kept up: else a loop within it grew, and its set-up did not. */
static double entries_of(const struct search *search, struct time_node *node, struct scale scale)
{
    int64_t sites = node->call_ratios.ranks;
    if (!sites)
        return 0;
    return (double)(search->longer == BAD
                        ? distribution_at(&node->call_ratios, (sites - 1) / 4)
                        : 1 / distribution_at(&node->call_ratios, sites - 1 - (sites - 1) / 4)) /
           scale.calls;
}

/* How many times as many turns a loop in this function took; 0 if none did. */
static double find_turns(const struct search *search, const struct time_node *node,
                         struct scale scale)
{
    g_auto(distribution) ratios = {0};
    const struct time_node *last = NULL;
    double calls = 0;
    for (guint i = 0; i < node->children->len; i++) {
        double entries = entries_of(search, node->children->pdata[i], scale);
        if (entries < LEAST_TURNS)
            continue;
        last = node->children->pdata[i];
        calls += last->calls[search->shorter];
        distribution_add(&ratios, entries, 1);
    }
    /* A branch that is taken more often is not the loop around it. */
    if (!last || !node->parent || 2 * calls < node->calls[search->shorter])
        return 0;
    double turns = (double)distribution_median(&ratios, MIDDLE_LOWER);
    if (ratios.ranks > 1 || site_keeps_caller(last->frame))
        return turns;
    /* The loop lies within a lone callee, unless the work beside that grew in step, or manifold and
     * by more. */
    struct piece beside = {
        .shorter = (ns_of(node, search->shorter) - ns_of(last, search->shorter)) * scale.time,
        .longer = ns_of(node, search->longer) - ns_of(last, search->longer)};
    double gap = beside.longer - beside.shorter;
    bool is_in_step = gap >= (turns - 1) * beside.shorter / 2;
    bool is_more = beside.longer >= NEW_FACTOR * beside.shorter &&
                   gap > ns_of(last, search->longer) - ns_of(last, search->shorter) * scale.time;
    return stands_out(search, beside, scale.time, 0) && (is_in_step || is_more) ? turns : 0;
}

/* How many times `shorter` so many more turns account for. They multiply its error too. */
static double growth_by_turns(const struct search *search, double turns, double shorter,
                              double longer)
{
    if (turns <= 1 || shorter <= 0 || longer <= shorter)
        return 1;
    double error = turns * sqrt(shorter * search->tree->sample_ns[search->shorter]);
    double slack = MAX(shorter * (turns - 1) * (TURN_SLACK - 1), DEVIATIONS * error);
    return longer <= shorter * turns + slack ? longer / shorter : turns;
}

/* ---- Claims ---- */

static struct piece sum_from(const GArray *pieces, guint first)
{
    struct piece sum = {0};
    for (guint i = first; i < pieces->len; i++) {
        sum.shorter += g_array_index(pieces, struct piece, i).shorter;
        sum.longer += g_array_index(pieces, struct piece, i).longer;
    }
    return sum;
}

static struct claim *claim_at(const struct search *search, guint index)
{
    return &g_array_index(search->claims, struct claim, index);
}

static void clear_claim(void *claim)
{
    g_array_unref(((struct claim *)claim)->pieces);
}

/* Takes the pending pieces from `first` on. */
static void claim(struct search *search, const struct time_node *node, double turns, guint first)
{
    GArray *pending = search->pending;
    struct claim own = {{.node = node}, g_array_new(false, false, sizeof(struct piece))};
    struct piece sum = sum_from(pending, first);
    own.cause.ns[search->shorter] = sum.shorter;
    own.cause.ns[search->longer] = sum.longer;
    own.cause.turns = turns > 0 && search->longer == GOOD ? 1 / turns : turns;
    g_array_append_vals(own.pieces, &g_array_index(pending, struct piece, first),
                        pending->len - first);
    g_array_set_size(pending, first);
    g_array_append_val(search->claims, own);
}

static void release_claims(struct search *search, guint first)
{
    for (guint i = first; i < search->claims->len; i++)
        g_array_append_vals(search->pending, claim_at(search, i)->pieces->data,
                            claim_at(search, i)->pieces->len);
    g_array_set_size(search->claims, first);
}

/* Without source lines, the way into new work says more than its innermost function does: writing
 * the fields, rather than deflate. A loop within it says more still. */
static bool speaks_for_callees(const struct search *search, const struct time_node *node,
                               struct scale scale, bool has_more_entries, double in_own_loop,
                               guint first_claim)
{
    double shorter = ns_of(node, search->shorter) * scale.time;
    double longer = ns_of(node, search->longer), in_loops = in_own_loop;
    enum side less = shorter < longer ? search->shorter : search->longer;
    for (guint i = first_claim; i < search->claims->len; i++)
        in_loops +=
            claim_at(search, i)->cause.turns ? fabs(cause_gap(&claim_at(search, i)->cause)) : 0;
    return !node->frame->line && MAX(shorter, longer) >= NEW_FACTOR * MIN(shorter, longer) &&
           ns_of(node, less) < NEW_SHARE_OF_RUN * ns_of(search->tree->nodes->pdata[0], less) &&
           (has_more_entries || 2 * in_loops < fabs(longer - shorter));
}

static bool may_be_cause(const struct time_node *node)
{
    return node->parent && !(node->is_library && node->is_named);
}

static void add_piece(struct search *search, struct piece piece)
{
    g_array_append_val(search->pending, piece);
}

static void explain(struct search *search, struct time_node *node, struct scale scale)
{
    guint first_piece = search->pending->len, first_claim = search->claims->len;
    double turns = find_turns(search, node, scale);
    struct piece loop = {.node = node};
    for (guint i = 0; i < node->children->len; i++) {
        struct time_node *child = node->children->pdata[i];
        double entries = entries_of(search, child, scale);
        double child_turns = !turns ? 1 : !entries ? turns : entries >= LEAST_TURNS ? entries : 1;
        double shorter = ns_of(child, search->shorter) * scale.time;
        double growth = growth_by_turns(search, child_turns, shorter, ns_of(child, search->longer));
        loop.shorter += child_turns > 1 ? shorter : 0;
        loop.longer += child_turns > 1 ? shorter * growth : 0;
        explain(search, child, (struct scale){scale.time * growth, scale.calls * child_turns});
    }
    struct piece own = {node, own_ns(node, search->shorter) * scale.time,
                        own_ns(node, search->longer)};
    loop.shorter += turns ? own.shorter : 0;
    own.shorter *= growth_by_turns(search, turns, own.shorter, own.longer);
    loop.longer += turns ? own.shorter : 0;
    add_piece(search, own);

    double spread = node->times.most_good - node->times.least_good;
    double entries = entries_of(search, node, scale);
    struct piece whole = {node, ns_of(node, search->shorter) * scale.time,
                          ns_of(node, search->longer)};
    /* What the turns added is a piece too, so that all pieces add up to the gap. */
    struct piece added = {node, 0, loop.longer - loop.shorter};
    if (may_be_cause(node) && stands_out(search, whole, scale.time, spread) &&
        speaks_for_callees(search, node, scale, entries >= LEAST_TURNS, added.longer,
                           first_claim)) {
        bool is_by_entries = 2 * (entries - 1) * whole.shorter >= whole.longer - whole.shorter &&
                             whole.longer > whole.shorter;
        release_claims(search, first_claim);
        add_piece(search, added);
        claim(search, node, is_by_entries ? entries : 0, first_piece);
        struct cause *cause = &claim_at(search, first_claim)->cause;
        cause->ns[search->shorter] = whole.shorter;
        cause->ns[search->longer] = whole.longer;
        return;
    }
    struct piece rest = sum_from(search->pending, first_piece);
    if (may_be_cause(node) && stands_out(search, rest, scale.time, spread))
        claim(search, node, 0, first_piece);
    add_piece(search, added);
    if (turns && added.longer >= search->least && added.longer > spread) {
        claim(search, node, turns, search->pending->len - 1);
        struct cause *cause = &claim_at(search, search->claims->len - 1)->cause;
        cause->ns[search->shorter] = loop.shorter;
        cause->ns[search->longer] = loop.longer;
    }
}

/* ---- From claims to causes ---- */

/* A callee's part of a claim, on whichever paths. */
struct callee {
    const struct time_node *node;
    double gap;
    const struct piece *counted; /* the last one, since a function may recur */
};

/* The program's own functions say more than a library, and the innermost says most. */
static bool says_more(const struct time_node *node, const struct time_node *other)
{
    if (node->is_library != other->is_library)
        return other->is_library;
    return node->depth != other->depth ? node->depth > other->depth
                                       : strcmp(node->name, other->name) < 0;
}

static const struct time_node *find_mostly_in(const struct claim *own)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    double sum = 0;
    for (guint i = 0; i < own->pieces->len; i++) {
        const struct piece *piece = &g_array_index(own->pieces, struct piece, i);
        sum += piece->longer - piece->shorter;
        for (const struct time_node *node = piece->node; node->name != own->cause.node->name;
             node = node->parent) {
            struct callee *callee = g_hash_table_lookup(by_name, node->name);
            if (!callee)
                g_hash_table_insert(by_name, (char *)node->name,
                                    callee =
                                        g_memdup2(&(struct callee){.node = node}, sizeof *callee));
            callee->gap += callee->counted == piece ? 0 : piece->longer - piece->shorter;
            callee->counted = piece;
        }
    }
    const struct time_node *best = NULL;
    g_autoptr(GList) callees = g_hash_table_get_values(by_name);
    for (const GList *each = callees; each && sum != 0; each = each->next) {
        const struct callee *callee = each->data;
        const struct time_node *node = callee->node;
        if (callee->gap / sum > MOSTLY &&
            (node->is_library || node->is_named || site_keeps_caller(node->frame)) &&
            (!best || says_more(node, best)))
            best = node;
    }
    return best;
}

/* An MPI call is told with its caller, so only its own callers' claims are alike. */
static bool are_alike(const struct cause *a, const struct cause *b)
{
    return a->node->name == b->node->name && !a->turns == !b->turns &&
           (!site_keeps_caller(a->node->frame) || a->node->parent->name == b->node->parent->name);
}

static int by_falling_size(const void *first, const void *second)
{
    double a = fabs(cause_gap(first)), b = fabs(cause_gap(second));
    return (a < b) - (a > b);
}

/* The largest claim of a function gives the path. */
static void join_claims(struct search *search)
{
    g_array_sort(search->claims, by_falling_size);
    for (guint i = 0; i < search->claims->len; i++) {
        for (guint j = search->claims->len - 1; j > i; j--) {
            struct claim *kept = claim_at(search, i), *other = claim_at(search, j);
            if (!are_alike(&kept->cause, &other->cause))
                continue;
            for (enum side side = GOOD; side < SIDES; side++)
                kept->cause.ns[side] += other->cause.ns[side];
            g_array_append_vals(kept->pieces, other->pieces->data, other->pieces->len);
            g_array_remove_index(search->claims, j);
        }
    }
}

static int by_direction_and_size(const void *first, const void *second, void *gap)
{
    bool a = cause_gap(first) * *(double *)gap > 0, b = cause_gap(second) * *(double *)gap > 0;
    return a != b ? b - a : by_falling_size(first, second);
}

GArray *causes_find(const time_tree *tree, double gap)
{
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct piece));
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(struct claim));
    g_array_set_clear_func(claims, clear_claim);
    /* On a busy machine, the run with more work may be the shorter one. */
    struct time_node *root = tree->nodes->pdata[0];
    enum side longer = ns_of(root, BAD) > ns_of(root, GOOD) ? BAD : GOOD;
    struct search search = {tree, longer, !longer, LEAST_SHARE_OF_GAP * fabs(gap), pending, claims};
    explain(&search, root, (struct scale){1, 1});
    join_claims(&search);

    GArray *causes = g_array_new(false, false, sizeof(struct cause));
    for (guint i = 0; i < claims->len; i++) {
        struct claim *own = claim_at(&search, i);
        own->cause.mostly_in = find_mostly_in(own);
        if (fabs(cause_gap(&own->cause)) >= search.least)
            g_array_append_val(causes, own->cause);
    }
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++) {
        const struct run_times *times = &tree->pathless[part];
        struct cause cause = {.part = part, .ns = {times->ns[GOOD], times->ns[BAD]}};
        if (fabs(cause_gap(&cause)) >= MAX(search.least, times->most_good - times->least_good))
            g_array_append_val(causes, cause);
    }
    g_array_sort_with_data(causes, by_direction_and_size, &gap);
    return causes;
}
