#include "graphs/model/steps.h"

#include <math.h>

/* A master or an idle rank may have no loop of its own. */
enum { RANKS_TRIED = 4, LEAST_STEPS = 4 };

/* A sound record has fewer. */
enum { MOST_WINDOWS = 256 };

/* Programs write their output on every 5th, 10th or 20th step, and a solver's turns vary. */
enum { ROUND_INTERVAL = 5, LONG_INTERVAL = 50, MOST_INTERVAL = 1000 };

/* Some long interval fits any solver that is steady, but its calls lie this much further in. */
enum { SOLVER_DEPTH = 2 };

/* A loop over neighbours makes its calls in a burst, so a heartbeat mostly finds a multiple of
 * their number. That must be less likely than this by chance. A float's last digit is exact up to
 * 2^24. */
enum { LONGEST_BURST = 26, EXACT_COUNTS = 1 << 24 };
#define BURST_CHANCE 0.001

/* A message that is sent only when the data call for it comes by chance, and so unevenly. */
#define ERRATIC_JITTER 0.15

struct candidate {
    profile_path_id path;
    bool is_message; /* neither a collective nor a mark */
    uint32_t burst;
    uint32_t tried, multiples[LONGEST_BURST + 1]; /* of its counts */
    size_t windows;                               /* of which it is a pacer */
    double first_count, count, gain;
    double jitter; /* the sum of the changes in its gain, beyond what rounding explains */
    size_t first_window, last_window;
};

static void note_count(GArray *candidates, struct record_share pacer, size_t window)
{
    guint i = 0;
    while (i < candidates->len && g_array_index(candidates, struct candidate, i).path != pacer.path)
        i++;
    if (i == candidates->len)
        g_array_append_vals(
            candidates,
            &(struct candidate){pacer.path, .first_count = pacer.amount, .first_window = window},
            1);
    struct candidate *known = &g_array_index(candidates, struct candidate, i);
    if (pacer.amount <= known->count)
        return;
    /* A loop that a timer drives may well make the same number of calls in each window. */
    bool is_trial = pacer.amount < EXACT_COUNTS && pacer.amount - known->count != known->gain;
    if (known->windows > 2 && window > known->last_window) {
        double windows = (double)(window - known->last_window);
        known->jitter +=
            MAX(0, fabs(pacer.amount - known->count - windows * known->gain) - windows);
    }
    known->gain = (pacer.amount - known->count) / (double)MAX(1, window - known->last_window);
    known->windows++;
    known->count = pacer.amount;
    known->last_window = window;
    known->tried += is_trial;
    for (uint32_t size = 2; size <= LONGEST_BURST && is_trial; size++)
        known->multiples[size] += (uint32_t)pacer.amount % size == 0;
}

/* lgamma() writes to a global. */
static double log_factorial(double count)
{
    return lgamma_r(count + 1, &(int){0});
}

static uint32_t find_burst(const struct candidate *candidate)
{
    double tried = candidate->tried;
    for (uint32_t size = LONGEST_BURST; size > 1; size--) {
        double hits = candidate->multiples[size];
        double log_chance = log_factorial(tried) - log_factorial(hits) -
                            log_factorial(tried - hits) - hits * log(size);
        if (3 * hits >= 2 * tried && log_chance < log(BURST_CHANCE))
            return size;
    }
    return 1;
}

static GArray *list_candidates(const profile *job, size_t rank)
{
    PROFILE_SKIM(profile_rank_at(job, rank));
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    size_t count;
    const struct record_window *windows = timeline_windows(job, rank, &count);
    for (size_t w = 0; w < MIN(count, MOST_WINDOWS); w++)
        for (size_t p = 0; p < RECORD_PACERS; p++)
            if (windows[w].pacers[p].path)
                note_count(candidates, windows[w].pacers[p], w);
    for (guint i = 0; i < candidates->len; i++) {
        struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        uint32_t call_class =
            profile_path_at(job, candidate->path)->frame->call_class & RECORD_CALL_CLASS_MASK;
        candidate->is_message =
            call_class != RECORD_CALL_OTHER && call_class != RECORD_CALL_COLLECTIVE;
        candidate->burst = candidate->is_message ? find_burst(candidate) : 1;
        candidate->jitter /= MAX(1, candidate->count - candidate->first_count);
        candidate->count /= candidate->burst;
        candidate->first_count /= candidate->burst;
    }
    return candidates;
}

static const struct profile_frame *frame_of(const profile *job, const struct candidate *candidate)
{
    return profile_path_at(job, candidate->path)->frame;
}

/* Marks, and then the rarest. */
static int by_likelihood(const void *first, const void *second, void *job)
{
    const struct candidate *a = first, *b = second;
    int order = (frame_of(job, b)->kind == PROFILE_FRAME_MARK) -
                (frame_of(job, a)->kind == PROFILE_FRAME_MARK);
    return order ? order : (a->count > b->count) - (a->count < b->count);
}

/* Whether `rare` comes on every Nth turn of `often`, with a round N, in all windows. */
static bool is_every_nth(const timeline *course, size_t rank, const struct candidate *rare,
                         const struct candidate *often)
{
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    size_t count;
    const struct record_window *windows = timeline_windows(course->job, rank, &count);
    size_t first = MAX(rare->first_window, often->first_window);
    size_t last = MIN(rare->last_window, often->last_window);
    double rares[3], oftens[3];
    for (size_t i = 0; i < 3; i++) {
        int64_t when =
            course->starts[rank] + (int64_t)windows[(first * (2 - i) + last * i) / 2].end;
        rares[i] = timeline_taken(course, rank, rare->path, when) / rare->burst;
        oftens[i] = timeline_taken(course, rank, often->path, when) / often->burst;
    }
    if (rares[2] <= rares[0])
        return false;
    double ratio = (oftens[2] - oftens[0]) / (rares[2] - rares[0]);
    double unit = ratio > LONG_INTERVAL ? LONG_INTERVAL : ROUND_INTERVAL;
    double interval = unit * round(ratio / unit);
    bool is_far_inside = profile_path_at(course->job, often->path)->depth >
                         profile_path_at(course->job, rare->path)->depth + SOLVER_DEPTH;
    bool holds =
        interval >= ROUND_INTERVAL && interval <= (is_far_inside ? LONG_INTERVAL : MOST_INTERVAL);
    for (size_t i = 1; i < 3 && holds; i++)
        holds = fabs((oftens[i] - oftens[0]) / interval - (rares[i] - rares[0])) <= 1.5;
    return holds;
}

/* Particles move to other ranks now and then, while halos go on each step. A solver's loop would
 * need a collective to end. */
static bool is_chore_beside(const profile *job, const struct candidate *rare,
                            const struct candidate *often)
{
    return rare->is_message && often->is_message && 2 * rare->count < often->count &&
           profile_path_at(job, often->path)->depth <= profile_path_at(job, rare->path)->depth;
}

static struct steps find_in_rank(const timeline *course, size_t rank, size_t *lasts)
{
    g_autoptr(GArray) candidates = list_candidates(course->job, rank);
    g_array_sort_with_data(candidates, by_likelihood, (void *)course->job);
    const struct candidate *all = (const void *)candidates->data;
    size_t most_windows = 0, longest = 0;
    for (guint i = 0; i < candidates->len; i++)
        most_windows = MAX(most_windows, all[i].windows);
    double least_jitter = INFINITY;
    for (guint i = 0; i < candidates->len; i++) {
        if (2 * all[i].windows >= most_windows) {
            longest = MAX(longest, all[i].last_window - all[i].first_window);
            least_jitter = MIN(least_jitter, all[i].jitter);
        }
    }
    const struct candidate *step = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &all[i];
        bool is_mark = frame_of(course->job, candidate)->kind == PROFILE_FRAME_MARK;
        /* It goes on for most of the time that anything does, and is seen to move in between. */
        if (candidate->count - candidate->first_count < LEAST_STEPS ||
            4 * (candidate->last_window - candidate->first_window) < 3 * longest ||
            (!is_mark && 2 * candidate->windows < most_windows) ||
            (candidate->is_message && candidate->jitter > least_jitter + ERRATIC_JITTER))
            continue;
        if (!step || (is_mark == (frame_of(course->job, step)->kind == PROFILE_FRAME_MARK) &&
                      (is_every_nth(course, rank, step, candidate) ||
                       is_chore_beside(course->job, step, candidate))))
            step = candidate;
    }
    *lasts = step ? step->last_window - step->first_window : 0;
    return step ? (struct steps){step->path, rank, step->burst}
                : (struct steps){PROFILE_ROOT, rank, 1};
}

struct steps steps_of_rank(const timeline *course, size_t rank)
{
    size_t lasts;
    return find_in_rank(course, rank, &lasts);
}

struct steps steps_find(const timeline *course)
{
    size_t count = profile_rank_count(course->job), longest = 0, lasts;
    struct steps best = {PROFILE_ROOT, 0, 1};
    for (size_t i = 0; i < MIN(count, RANKS_TRIED); i++) {
        struct steps found = find_in_rank(course, i * count / MIN(count, RANKS_TRIED), &lasts);
        if (lasts > 2 * longest) {
            best = found;
            longest = lasts;
        }
    }
    return best;
}
