#include "graphs/analysis/diagnosis/slowdowns.h"

#include <math.h>
#include <string.h>

#include "graphs/base/spill.h"
#include "graphs/base/statistics.h"
#include "graphs/model/span_metrics.h"
#include "graphs/render/words.h"

/* A shared processor alone can make the same code take half as long again, so a small slowdown
 * counts only if the time goes to something new. */
#define LEAST_RATIO 1.25
#define LEAST_RATIO_TOGETHER 1.4
#define LEAST_RATIO_OF_SAME_WORK 1.8
#define NEW_WORK_RATIO 4

/* A function is new only if the samples before would not have missed it by chance. */
#define LEAST_MISSED_NS 60e6

/* Of the noise that a lowered sampling rate adds, by which a function must have grown. */
#define PLACED_DEVIATIONS 2

/* Shares of what a step has grown by. */
#define EXPLAINING_SHARE 0.4
#define SOLE_SHARE 0.75
#define PLACED_SHARE 0.3

/* Shares of a rank's time without a core. */
#define LOST_CORE_SHARE 0.25
#define CALM_SHARE 0.1
#define MOST_CORELESS_SHARE 0.9

/* Of the time, by which the culprits have become busier than the others. */
#define CLEAR_GAP_SHARE 0.2

/* Of the run. A slowdown that passes sooner is some chore of the program's. */
#define LEAST_PASSED_SHARE 0.2

/* Time that moves this many bytes in each nanosecond goes to moving them. */
#define IO_BYTES_PER_NS 0.02

enum { MOST_RANKS_COMPARED = 16 };

struct inquiry {
    const timeline *course;
    const GArray *laps;
    const struct onset *onset;
    double delay; /* of each step */
    GArray *changes;
    GPtrArray *culprits, *others; /* of struct change */
    struct slowdown *found;
};

static double work_of(const struct change *change)
{
    return change->work;
}

static double coreless_of(const struct change *change)
{
    return CHANGE_OF(change, coreless_share);
}

static double coreless_after(const struct change *change)
{
    return change->after.coreless_share;
}

static double waiting_of(const struct change *change)
{
    return CHANGE_OF(change, waiting);
}

typedef double measure(const struct change *change);

static int by_falling(const void *first, const void *second, void *how)
{
    measure *of = *(measure **)how;
    double a = of(*(const struct change *const *)first),
           b = of(*(const struct change *const *)second);
    return (a < b) - (a > b);
}

static double sum_of(const GPtrArray *changes, measure *of)
{
    double sum = 0;
    for (guint i = 0; i < changes->len; i++)
        sum += of(changes->pdata[i]);
    return sum;
}

static double most_of(const struct inquiry *inquiry, measure *of)
{
    double most = 0;
    for (guint i = 0; i < inquiry->changes->len; i++)
        most = MAX(most, of(&g_array_index(inquiry->changes, struct change, i)));
    return most;
}

static void divide(const struct inquiry *inquiry, measure *of, double least)
{
    g_ptr_array_set_size(inquiry->culprits, 0);
    g_ptr_array_set_size(inquiry->others, 0);
    for (guint i = 0; i < inquiry->changes->len; i++) {
        struct change *change = &g_array_index(inquiry->changes, struct change, i);
        g_ptr_array_add(of(change) >= least ? inquiry->culprits : inquiry->others, change);
    }
    g_ptr_array_sort_with_data(inquiry->culprits, by_falling, (void *)&of);
    g_ptr_array_sort_with_data(inquiry->others, by_falling, (void *)&of);
}

static const char *host_of(const struct inquiry *inquiry, const struct change *change)
{
    return profile_rank_at(inquiry->course->job, change->rank)->header.host;
}

static size_t count_on(const struct inquiry *inquiry, const GPtrArray *changes, const char *host)
{
    size_t count = 0;
    for (guint i = 0; i < changes->len; i++)
        count += g_str_equal(host_of(inquiry, changes->pdata[i]), host);
    return count;
}

/* The culprits are most ranks of one host, and the job has others. */
static bool is_of_host(const struct inquiry *inquiry)
{
    const char *host = host_of(inquiry, inquiry->culprits->pdata[0]);
    size_t culprits = inquiry->culprits->len, spared = count_on(inquiry, inquiry->others, host);
    return culprits > 1 && count_on(inquiry, inquiry->culprits, host) == culprits &&
           spared < inquiry->others->len && 3 * spared <= culprits;
}

/* ---- The three ways to be slow ---- */

static bool is_file_function(const struct profile_frame *frame)
{
    static const char *const words[] = {"fsync",  "fdatasync", "msync",    "sync_file", "write",
                                        "read64", "libc_read", "open64",   "libc_open", "close",
                                        "rename", "unlink",    "truncate", "stat64"};
    for (size_t i = 0; frame && frame->traits & FRAME_RUNTIME && i < G_N_ELEMENTS(words); i++)
        if (strstr(frame->function, words[i]))
            return true;
    return frame && g_str_equal(frame->function, "read");
}

/* Time in files and asleep is not found by samples. */
static double sample_weight_in(const struct inquiry *inquiry, const struct period *period)
{
    const struct change *worst = inquiry->culprits->pdata[0];
    if (2 * MAX(CHANGE_OF(worst, in_files), CHANGE_OF(worst, blocked)) > worst->work)
        return 1;
    return span_sample_weight(inquiry->course, period->spans[period->span_count - 1]);
}

static bool may_be_chance(const struct inquiry *inquiry)
{
    const struct excess *excess = &inquiry->found->excess;
    const struct period *before = &inquiry->onset->before, *after = &inquiry->onset->after;
    double variance = excess->usual * (sample_weight_in(inquiry, before) - 1) / before->steps +
                      excess->slow * (sample_weight_in(inquiry, after) - 1) / after->steps;
    return variance > 0 &&
           excess->slow - excess->usual <
               PLACED_DEVIATIONS * sqrt(variance * SPAN_SAMPLE_NS / inquiry->culprits->len);
}

static bool is_new_place(const struct inquiry *inquiry)
{
    const struct excess *excess = &inquiry->found->excess;
    return excess->slow > NEW_WORK_RATIO * excess->usual &&
           excess->slow * inquiry->onset->before.steps * inquiry->culprits->len >=
               LEAST_MISSED_NS * sample_weight_in(inquiry, &inquiry->onset->before);
}

static void find_cause(const struct inquiry *inquiry)
{
    struct slowdown *found = inquiry->found;
    const struct change *worst = inquiry->culprits->pdata[0];
    bool is_in_files = 2 * CHANGE_OF(worst, in_files) > worst->work;
    found->excess = change_place(inquiry->course, inquiry->culprits, inquiry->onset,
                                 is_in_files ? TIMELINE_WAITING : TIMELINE_SAMPLED);
    /* Time in the kernel is not sampled, and what else grew by chance must not stand for it. */
    double mean_work = sum_of(inquiry->culprits, work_of) / inquiry->culprits->len;
    if ((found->excess.slow - found->excess.usual < PLACED_SHARE * mean_work &&
         !is_new_place(inquiry)) ||
        may_be_chance(inquiry))
        found->excess.place = found->excess.path = PROFILE_ROOT;
    if (is_in_files || CHANGE_OF(worst, bytes) > IO_BYTES_PER_NS * worst->work ||
        is_file_function(profile_path_at(inquiry->course->job, found->excess.path)->frame))
        found->cause = SLOW_IO;
    else
        found->cause = 2 * CHANGE_OF(worst, blocked) > worst->work ? SLOW_BLOCKING : SLOW_COMPUTING;
}

/* Where cores are scarce, any work takes longer. */
static double delay_on_core(const struct inquiry *inquiry, const struct change *change)
{
    return inquiry->delay * (1 - MIN(change->after.coreless_share, MOST_CORELESS_SHARE));
}

/* Ranks that take turns each add a part of the delay, and wait for the rest. */
static bool works_more(const struct inquiry *inquiry)
{
    double most = most_of(inquiry, work_of);
    if (most <= 0)
        return false;
    divide(inquiry, work_of, most / 2);
    double work = sum_of(inquiry->culprits, work_of);
    const struct change *worst = inquiry->culprits->pdata[0];
    double delay = delay_on_core(inquiry, worst);
    if (work < EXPLAINING_SHARE * delay)
        return false;
    inquiry->found->calls_ratio =
        worst->before.calls > 0 ? worst->after.calls / worst->before.calls : 0;
    bool is_in_turn = inquiry->culprits->len > 1 &&
                      inquiry->found->calls_ratio < MORE_CALLS_RATIO && most < SOLE_SHARE * delay &&
                      2 * sum_of(inquiry->culprits, waiting_of) > work;
    if (is_in_turn)
        divide(inquiry, work_of, most / 4);
    bool are_most = inquiry->culprits->len > 3 * inquiry->others->len;
    inquiry->found->scope = is_in_turn            ? SLOW_IN_TURN
                            : is_of_host(inquiry) ? SLOW_HOST
                            : are_most            ? SLOW_TOGETHER
                                                  : SLOW_RANKS;
    find_cause(inquiry);
    return true;
}

static double coreless_share_in(const struct inquiry *inquiry, const struct change *change,
                                size_t lap)
{
    struct timeline_sums sums = timeline_sum(inquiry->course, change->rank,
                                             g_array_index(inquiry->laps, struct lap, lap).span);
    return fraction_of(sums.coreless_ns + sums.coreless_mpi_ns, sums.covered_ns);
}

/* On a machine that is just busy, all ranks go short, or now one and now another. */
static bool has_lost_core(const struct inquiry *inquiry)
{
    divide(inquiry, coreless_of, LOST_CORE_SHARE);
    if (!inquiry->culprits->len || inquiry->onset->has_passed)
        return false;
    bool is_host = is_of_host(inquiry);
    if (!is_host && inquiry->culprits->len > inquiry->others->len)
        return false;
    const struct change *worst = inquiry->culprits->pdata[0];
    const struct period *after = &inquiry->onset->after;
    size_t short_laps = 0;
    for (size_t lap = after->first; lap < after->end; lap++)
        short_laps += coreless_share_in(inquiry, worst, lap) >=
                      worst->before.coreless_share + LOST_CORE_SHARE / 2;
    inquiry->found->scope = is_host ? SLOW_HOST : SLOW_RANKS;
    inquiry->found->cause = SLOW_CORE;
    inquiry->found->coreless_share = worst->after.coreless_share;
    return 10 * short_laps >= 9 * (after->end - after->first) &&
           (is_host || coreless_of(inquiry->others->pdata[0]) < CALM_SHARE);
}

static bool waits_more(const struct inquiry *inquiry)
{
    if (!inquiry->changes->len)
        return false;
    const struct change *first = &g_array_index(inquiry->changes, struct change, 0);
    divide(inquiry, waiting_of, EXPLAINING_SHARE * delay_on_core(inquiry, first));
    if (inquiry->others->len)
        return false;
    struct slowdown *found = inquiry->found;
    found->excess =
        change_place(inquiry->course, inquiry->culprits, inquiry->onset, TIMELINE_WAITING);
    bool is_in_files =
        g_str_has_prefix(words_callee(inquiry->course->job, found->excess.path), "MPI_File_");
    found->scope = SLOW_TOGETHER;
    found->cause = is_in_files ? SLOW_IO : SLOW_MPI;
    /* A rank without a core keeps the others waiting for longer than it has none. */
    return most_of(inquiry, coreless_after) <= CALM_SHARE || (is_in_files && is_new_place(inquiry));
}

/* ---- What healthy jobs do too ---- */

static bool is_new_work(const struct inquiry *inquiry)
{
    const struct slowdown *found = inquiry->found;
    const struct change *worst = inquiry->culprits->pdata[0];
    if (found->cause == SLOW_CORE || found->cause == SLOW_MPI)
        return found->cause == SLOW_CORE;
    if (found->cause == SLOW_IO && worst->after.bytes > NEW_WORK_RATIO * worst->before.bytes)
        return true;
    double mean_work = sum_of(inquiry->culprits, work_of) / inquiry->culprits->len;
    /* Short sleeps are seen only now and then, so the totals must bear out that one is new. */
    if (found->cause == SLOW_BLOCKING && 2 * mean_work < found->excess.slow)
        return false;
    return is_new_place(inquiry) && found->excess.slow > EXPLAINING_SHARE * mean_work;
}

/* The program has moved on to other calls, or to other functions. */
static bool is_new_phase(const struct inquiry *inquiry)
{
    struct span around = {inquiry->found->since_ns, inquiry->found->since_ns};
    for (guint i = 1; i + 1 < inquiry->laps->len; i++) {
        const struct lap *lap = &g_array_index(inquiry->laps, struct lap, i);
        if (lap->span.from <= inquiry->found->since_ns)
            around = (struct span){lap[-1].span.from, lap[1].span.to};
    }
    size_t moved = 0;
    for (guint i = 0; i < inquiry->changes->len; i++)
        moved += timeline_sum(inquiry->course,
                              g_array_index(inquiry->changes, struct change, i).rank, around)
                     .fresh_paths >= 0.5;
    bool is_of_few = inquiry->found->scope <= SLOW_HOST;
    if (!is_of_few && inquiry->found->excess.vanished_share > 0.5)
        return true;
    /* New calls may also be the first output, by chance or as the cause. */
    if ((is_of_few || inquiry->found->cause == SLOW_IO) && is_new_work(inquiry) &&
        inquiry->found->cause != SLOW_CORE)
        return false;
    return 2 * moved > inquiry->changes->len;
}

static bool is_worth_telling(const struct inquiry *inquiry)
{
    const struct slowdown *found = inquiry->found;
    const struct onset *onset = inquiry->onset;
    bool is_of_all = found->scope == SLOW_TOGETHER, is_new = is_new_work(inquiry);
    double least = !is_new     ? LEAST_RATIO_OF_SAME_WORK
                   : is_of_all ? LEAST_RATIO_TOGETHER
                               : LEAST_RATIO;
    if (found->step_ns_after < least * found->step_ns_before || (!is_new && onset->has_precedent))
        return false;
    const struct change *worst = inquiry->culprits->pdata[0];

    /* Else the ratio may be owed to a lack of cores, and the growth to chance. */
    double usual = found->cause == SLOW_COMPUTING  ? worst->before.computing
                   : found->cause == SLOW_BLOCKING ? worst->before.blocked
                                                   : 0;
    if (!is_new && (worst->work < (least - 1) * usual ||
                    (worst->after.coreless_share > CALM_SHARE &&
                     worst->work < (least - 1) / 2 * spending_work(&worst->before))))
        return false;
    if (onset->has_passed &&
        (is_of_all || onset->after.ns < LEAST_PASSED_SHARE * span_length(inquiry->course->run)))
        return false;
    return !is_new_phase(inquiry);
}

/* ---- When ---- */

static double busy_share(const struct inquiry *inquiry, const GPtrArray *changes, struct span span)
{
    size_t count = MIN(changes->len, MOST_RANKS_COMPARED);
    double busy = 0;
    for (size_t i = 0; i < count; i++) {
        const struct change *change = changes->pdata[i * changes->len / count];
        struct timeline_sums sums = timeline_sum(inquiry->course, change->rank, span);
        busy += fraction_of(sums.computing_ns + sums.blocked_ns, sums.covered_ns);
    }
    return busy / (double)count;
}

static double gap_in(const struct inquiry *inquiry, const struct period *period)
{
    struct span span = {period->spans[0].from, period->spans[period->span_count - 1].to};
    return busy_share(inquiry, inquiry->culprits, span) -
           busy_share(inquiry, inquiry->others, span);
}

/* The gap between the culprits and the others does not drift with the machine's speed. */
static int64_t find_since(const struct inquiry *inquiry)
{
    bool has_gap =
        inquiry->found->scope <= SLOW_HOST &&
        gap_in(inquiry, &inquiry->onset->after) - gap_in(inquiry, &inquiry->onset->before) >
            CLEAR_GAP_SHARE;
    size_t first = inquiry->onset->before.first,
           end = MIN(inquiry->onset->after.end,
                     inquiry->onset->after.first + (inquiry->onset->after.first - first) + 4);
    g_autofree double *values = g_new0(double, end);
    for (size_t i = first; i < end; i++) {
        const struct lap *lap = &g_array_index(inquiry->laps, struct lap, i);
        values[i] = has_gap ? busy_share(inquiry, inquiry->culprits, lap->span) -
                                  busy_share(inquiry, inquiry->others, lap->span)
                            : -lap->steps / span_length(lap->span);
    }
    return onset_locate(inquiry->laps, first, end, values);
}

/* The changes at one onset, until its turn comes. */
struct trial {
    spill *store;
    GPtrArray *changes;
};

static void clear_trial(void *data)
{
    struct trial *trial = data;
    spill_free(trial->store);
    g_ptr_array_unref(trial->changes);
}

/* For all onsets at once, since unpacking a rank's windows costs more than reading them. */
static GArray *find_trials(const timeline *course, struct steps steps, const GArray *onsets)
{
    GArray *trials = g_array_new(false, false, sizeof(struct trial));
    g_array_set_clear_func(trials, clear_trial);
    for (guint i = 0; i < onsets->len; i++)
        g_array_append_vals(trials, &(struct trial){spill_new(), g_ptr_array_new()}, 1);
    for (size_t rank = 0; onsets->len && rank < profile_rank_count(course->job); rank++) {
        PROFILE_SKIM(profile_rank_at(course->job, rank));
        for (guint i = 0; i < onsets->len; i++) {
            const struct trial *trial = &g_array_index(trials, struct trial, i);
            struct change change;
            if (change_find(&change, course, steps, rank, &g_array_index(onsets, struct onset, i)))
                g_ptr_array_add(trial->changes, spill_add(trial->store, &change, sizeof change));
        }
    }
    return trials;
}

static GArray *explain(struct slowdown *found, const timeline *course, const GArray *laps,
                       const struct onset *onset, const struct trial *trial)
{
    *found = (struct slowdown){.steps = found->steps,
                               .step_ns_before = period_step_ns(&onset->before),
                               .step_ns_after = period_step_ns(&onset->after)};
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
    struct spill_reader reader = {0};
    spill_settle(trial->store);
    for (guint i = 0; i < trial->changes->len; i++) {
        if (!spill_use_again(&reader, trial->changes->pdata[i]))
            spill_use(&reader, trial->store, trial->changes->pdata[i]);
        g_array_append_vals(changes, trial->changes->pdata[i], 1);
    }
    g_autoptr(GPtrArray) culprits = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    struct inquiry inquiry = {
        course,  laps,     onset,  found->step_ns_after - found->step_ns_before,
        changes, culprits, others, found};
    if (!works_more(&inquiry) && !has_lost_core(&inquiry) && !waits_more(&inquiry))
        return NULL;
    found->since_ns = find_since(&inquiry);
    if (!is_worth_telling(&inquiry))
        return NULL;
    for (guint i = 0; i < others->len && !found->is_awaited; i++) {
        const struct change *other = others->pdata[i];
        found->is_awaited = other->steps_after == onset->after.steps;
    }
    found->until_ns =
        onset->has_passed ? g_array_index(laps, struct lap, onset->after.end - 1).span.to : 0;
    GArray *ranks = g_array_new(false, false, sizeof(struct change));
    for (guint i = 0; i < culprits->len; i++)
        g_array_append_vals(ranks, culprits->pdata[i], 1);
    return ranks;
}

static GArray *find_in_steps(struct slowdown *found, const timeline *course, struct steps steps)
{
    found->steps = steps;
    g_autoptr(GArray) laps = laps_find(course, found->steps);
    g_autoptr(GArray) onsets = onsets_find(laps, LEAST_RATIO);
    g_autoptr(GArray) trials = find_trials(course, steps, onsets);
    GArray *ranks = NULL;
    for (guint i = 0; i < onsets->len && !ranks; i++)
        ranks = explain(found, course, laps, &g_array_index(onsets, struct onset, i),
                        &g_array_index(trials, struct trial, i));
    return ranks;
}

/* The part of a rank's steps, or else of its calls, that falls in the span. */
static double share_in(const timeline *course, struct steps steps, struct span span)
{
    double all = steps_in(course, steps, course->run);
    return all > 0 ? steps_in(course, steps, span) / all
                   : fraction_of(timeline_sum(course, steps.rank, span).calls,
                                 timeline_sum(course, steps.rank, course->run).calls);
}

/* The rank that gets least far in the run's last quarter, if it stands out. */
static bool find_laggard(const timeline *course, struct steps steps, size_t *laggard)
{
    struct span late = {course->run.to / 4 * 3, course->run.to};
    double least = 1, usual = share_in(course, steps, late);
    for (steps.rank = 0; steps.rank < profile_rank_count(course->job); steps.rank++) {
        double share = share_in(course, steps, late);
        if (share > 0 && share < least) {
            least = share;
            *laggard = steps.rank;
        }
    }
    return LEAST_RATIO * least < usual;
}

/* Where ranks do not wait for each other in each step, the slow one's own steps must be counted. */
GArray *slowdown_find(struct slowdown *found, const timeline *course)
{
    struct steps steps = steps_find(course);
    GArray *ranks = find_in_steps(found, course, steps);
    size_t laggard = 0;
    if (!ranks && find_laggard(course, steps, &laggard))
        ranks = find_in_steps(found, course, steps_of_rank(course, laggard));
    return ranks;
}
