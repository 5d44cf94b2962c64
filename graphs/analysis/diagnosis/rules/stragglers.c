/* In most windows one rank or a few keep the rest waiting, and they change. The job's pace may be
 * even, and over the whole run the ranks may look alike. */
#include "graphs/analysis/diagnosis/rules.h"

#include <math.h>

#include "graphs/analysis/diagnosis/excess.h"
#include "graphs/analysis/diagnosis/onsets.h"
#include "graphs/base/statistics.h"

/* A straggler hardly waits, and is busy this much longer than the usual rank. */
#define LEAST_BUSY_SHARE 0.4
#define LEAST_RATIO 1.8

/* Shares of the laps. A lap in which the turn passes on has no straggler. */
#define STRAGGLING_SHARE 0.6
#define MOST_SHARE_OF_ONE 0.65

enum { LEAST_LAPS = 8, LEAST_CHANGES = 3, MOST_RANKS_COMPARED = 63 };

struct turn {
    size_t straggler, usual_rank;
    double busy_ns, usual_ns;
};

static double busy_in(const timeline *course, size_t rank, struct span span)
{
    struct timeline_sums sums = timeline_sum(course, rank, span);
    return sums.computing_ns + sums.blocked_ns;
}

/* The busiest rank of each lap. A rank's windows are unpacked once for all laps. */
static struct turn *find_busiest(const struct facts *facts, const GArray *laps)
{
    struct turn *turns = g_new0(struct turn, laps->len);
    for (size_t rank = 0; rank < facts->count; rank++)
        for (guint i = 0; i < laps->len; i++) {
            double busy = busy_in(facts->course, rank, g_array_index(laps, struct lap, i).span);
            if (busy > turns[i].busy_ns)
                turns[i] = (struct turn){rank, .busy_ns = busy};
        }
    return turns;
}

/* Ranks that work by turns on purpose, as in a pipeline, do not all take steps meanwhile. */
static bool is_turn(struct turn *turn, const struct facts *facts, struct steps steps,
                    const struct lap *lap)
{
    g_auto(distribution) all = {0};
    size_t count = MIN(facts->count, MOST_RANKS_COMPARED);
    double busy[MOST_RANKS_COMPARED];
    for (size_t i = 0; i < count; i++)
        distribution_add(&all,
                         busy[i] = busy_in(facts->course, i * facts->count / count, lap->span), 1);
    turn->usual_ns = (double)distribution_median(&all, MIDDLE_LOWER);
    for (size_t i = 0; i < count; i++)
        turn->usual_rank = busy[i] == turn->usual_ns ? i * facts->count / count : turn->usual_rank;
    struct steps own = steps;
    own.rank = turn->straggler;
    steps.rank = turn->usual_rank;
    double done = steps_in(facts->course, own, lap->span);
    return turn->usual_ns > 0 && turn->busy_ns >= LEAST_RATIO * turn->usual_ns &&
           turn->busy_ns >= LEAST_BUSY_SHARE * span_length(lap->span) && done >= 2 &&
           done < LEAST_RATIO * steps_in(facts->course, steps, lap->span) &&
           LEAST_RATIO * done > steps_in(facts->course, steps, lap->span);
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    if (!facts->course || facts->count < 2)
        return;
    struct steps steps = steps_find(facts->course);
    g_autoptr(GArray) laps = laps_find(facts->course, steps);
    if (laps->len < LEAST_LAPS)
        return;
    g_autofree struct turn *busiest = find_busiest(facts, laps);
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct excess_source));
    g_autofree size_t *turns_of = g_new0(size_t, facts->count);
    size_t turns = 0, changes = 0, most = 0, last = 0;
    double busy_ns = 0, usual_ns = 0;
    for (guint i = 0; i < laps->len && (double)(i - turns) <= (1 - STRAGGLING_SHARE) * laps->len;
         i++) {
        const struct lap *lap = &g_array_index(laps, struct lap, i);
        struct turn turn = busiest[i];
        if (!is_turn(&turn, facts, steps, lap))
            continue;
        changes += turns++ && turn.straggler != last;
        last = turn.straggler;
        turns_of[last]++;
        most = MAX(most, turns_of[last]);
        busy_ns += turn.busy_ns;
        usual_ns += turn.usual_ns;
        struct excess_source sides[] = {{last, lap->span, true, 1},
                                        {turn.usual_rank, lap->span, false, 1}};
        g_array_append_vals(sources, sides, G_N_ELEMENTS(sides));
    }
    if (turns < LEAST_LAPS || (double)turns < STRAGGLING_SHARE * laps->len ||
        changes < LEAST_CHANGES || (double)most > MOST_SHARE_OF_ONE * (double)turns)
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    struct excess excess = excess_find(facts->course, sources, TIMELINE_SAMPLED);
    found->details = g_memdup2(&excess, sizeof excess);
    found->path = excess.path;
    found->since_ns = g_array_index(sources, struct excess_source, 0).span.from;
    found->role = rule_role_of_speed(facts);
    for (size_t i = 0; i < facts->count; i++)
        if (turns_of[i])
            rankset_add(found->ranks, facts->states[i].rank);
    json_object_set_new(found->values, "ratio", json_real(round(100 * busy_ns / usual_ns) / 100));
}

static void describe(const struct facts *facts, struct finding *found)
{
    g_autofree char *since = words_duration((uint64_t)found->since_ns);
    g_autofree char *ranks = words_ranks(found->ranks);
    g_autofree char *place = excess_tell_place(facts->job, found->details);
    found->summary = g_strdup_printf(
        "From %s %s took turns to hold up the rest: the slowest needed %.1f times as long for its "
        "part of a step%s.",
        since, ranks, json_real_value(json_object_get(found->values, "ratio")), place);
}

const struct rule stragglers_rule = {find, describe};
