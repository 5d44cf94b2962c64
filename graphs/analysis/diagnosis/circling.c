#include "graphs/analysis/diagnosis/circling.h"

#include <math.h>

#include "plugin/record/format_timeline.h"

/* A path's `last` may be late by a heartbeat, and by more on a busy host. */
#define BEAT_NS ((int64_t)SECOND_NS / 4)
#define SLACK_NS (2 * BEAT_NS)

/* Launchers end the ranks of a job up to two seconds apart. */
#define ACTIVE_NS (10 * BEAT_NS)

enum {
    LEAST_HEARTBEATS = 4,
    LEAST_TURNS = 3,
    LEAST_SAME = 20,
    MOST_NEIGHBOURS = 6, /* a halo exchange may be a loop of so many rounds */
    /* A turn is overdue once it is so many times the usual one, and the longest. That leaves time
       to tell within ten. */
    TIMES_USUAL = 6,
    TIMES_USUAL_IF_MOVING = 8,
    TIMES_LONGEST = 4,
    TIMES_RARER = 4,
};

static int64_t pace_ns(uint32_t units)
{
    return (int64_t)(units * RECORD_PACE_UNIT_NS);
}

bool circling_is_active(const struct profile_rank *rank)
{
    PROFILE_SKIM(rank);
    struct profile_entries entries = profile_rank_entries(rank, RECORD_PACES);
    const struct record_pace *paces = entries.start;
    for (size_t i = 0; i < entries.count; i++)
        if (paces[i].heartbeats >= LEAST_HEARTBEATS &&
            rank->header.heartbeat <= (uint64_t)(pace_ns(paces[i].last) + ACTIVE_NS))
            return !(rank->header.flags & RECORD_FINALIZED);
    return false;
}

static const struct record_reduction *find_results(const struct profile_rank *rank,
                                                   profile_path_id path)
{
    struct profile_entries entries = profile_rank_entries(rank, RECORD_REDUCTIONS);
    const struct record_reduction *reductions = entries.start, *latest = NULL;
    for (size_t i = 0; i < entries.count; i++)
        if (reductions[i].path == path && reductions[i].flags & RECORD_REDUCTION_HAS_RESULTS &&
            (!latest || reductions[i].inputs_since > latest->inputs_since))
            latest = &reductions[i];
    return latest;
}

static int by_latest(const void *first, const void *second)
{
    const struct recurrence *a = first, *b = second;
    if (a->last_ns != b->last_ns)
        return a->last_ns > b->last_ns ? -1 : 1;
    return (a->first_ns > b->first_ns) - (a->first_ns < b->first_ns);
}

static int by_path(const void *first, const void *second)
{
    const struct recurrence *a = first, *b = second;
    return a->path != b->path ? (a->path < b->path ? -1 : 1) : by_latest(a, b);
}

/* A compiler may copy a call, and the copies of one line are one path. The latest stands for it. */
static GArray *drop_copies(GArray *paths)
{
    g_array_sort(paths, by_path);
    struct recurrence *all = (void *)paths->data;
    guint count = 0;
    for (guint i = 0; i < paths->len; i++)
        if (!count || all[i].path != all[count - 1].path)
            all[count++] = all[i];
    return g_array_set_size(paths, count);
}

/* Without their counts. `job` is NULL for a record without names. */
static GArray *list_paths(const profile *job, const struct profile_rank *rank)
{
    struct profile_entries entries = profile_rank_entries(rank, RECORD_PACES);
    const struct record_pace *paces = entries.start;
    GArray *paths = g_array_new(false, false, sizeof(struct recurrence));
    for (const struct record_pace *pace = paces; pace && pace < paces + entries.count; pace++)
        if (pace->path != PROFILE_ROOT && !(job && profile_path_polls(job, pace->path)))
            g_array_append_vals(
                paths,
                &(struct recurrence){.path = pace->path,
                                     .heartbeats = pace->heartbeats,
                                     .last_ns = pace_ns(pace->last),
                                     .longest_pause_ns = pace_ns(pace->longest_pause),
                                     .reduction = find_results(rank, pace->path)},
                1);
    return drop_copies(paths);
}

static bool has_ceased(const struct circling *circling, const struct recurrence *taken)
{
    return circling->now_ns - taken->last_ns > 2 * (SLACK_NS + taken->longest_pause_ns);
}

profile_path_id path_branch_from(const profile *job, profile_path_id path, profile_path_id other)
{
    while (profile_path_at(job, path)->depth > profile_path_at(job, other)->depth)
        path = profile_path_at(job, path)->parent;
    while (profile_path_at(job, other)->depth > profile_path_at(job, path)->depth)
        other = profile_path_at(job, other)->parent;
    while (profile_path_at(job, path)->parent != profile_path_at(job, other)->parent) {
        path = profile_path_at(job, path)->parent;
        other = profile_path_at(job, other)->parent;
    }
    return path;
}

/* With calls of the loop on lines before and after it, a path is only a branch within the loop. */
static bool lies_outside(const profile *job, const struct circling *circling, size_t inner,
                         profile_path_id path)
{
    bool has_before = false, has_after = false;
    for (size_t i = 0; i < inner; i++) {
        profile_path_id other = circling_at(circling, i)->path;
        const struct profile_frame *own =
            profile_path_at(job, path_branch_from(job, path, other))->frame;
        const struct profile_frame *its =
            profile_path_at(job, path_branch_from(job, other, path))->frame;
        if (other == path || own->routine != its->routine)
            continue;
        bool is_unknown = !own->line || !its->line;
        has_before |= its->line < own->line || (is_unknown && has_after);
        has_after |= its->line > own->line || is_unknown;
    }
    return !(has_before && has_after);
}

/* Whether the first `inner` paths ran in turn with `outer`, and have gone on without a break. Paths
 * that came only after it are a new phase, and a break is a pause of the job or of its recording.
 */
static bool has_alternated(const struct circling *circling, size_t inner,
                           const struct recurrence *outer)
{
    size_t old = 0;
    for (size_t i = 0; i < inner; i++) {
        const struct recurrence *taken = circling_at(circling, i);
        old += taken->first_ns < MAX(outer->first_ns, outer->last_ns - SLACK_NS) &&
               taken->calls >= outer->calls && !has_ceased(circling, taken) &&
               2 * taken->longest_pause_ns < circling->now_ns - outer->last_ns;
    }
    return 2 * old > inner;
}

static void find_loop(struct circling *circling, const profile *job)
{
    g_array_sort(circling->paths, by_latest);
    size_t count = circling->paths->len;
    circling->now_ns = count ? circling_at(circling, 0)->last_ns : 0;
    for (size_t i = 0, later = 0; i < count; i++) {
        const struct recurrence *taken = circling_at(circling, i);
        while (circling_at(circling, later)->last_ns > taken->last_ns + SLACK_NS)
            later++;
        if (!has_ceased(circling, taken)) {
            circling->inner = i + 1;
        } else if (taken->calls >= LEAST_TURNS && has_alternated(circling, later, taken) &&
                   (!job || lies_outside(job, circling, later, taken->path))) {
            circling->outer = taken;
            circling->inner = later;
            return;
        }
    }
}

void circling_read(struct circling *circling, const profile *job, const struct profile_rank *rank)
{
    *circling = (struct circling){.rank = rank, .paths = list_paths(job, rank)};
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    const struct profile_metric *first = profile_find_metric(job, "first_seen");
    if (!calls || !first || !circling_is_active(rank))
        return;
    for (guint i = 0; i < circling->paths->len; i++) {
        struct recurrence *taken = &g_array_index(circling->paths, struct recurrence, i);
        taken->calls =
            MAX(0, profile_series_value(profile_find_series(calls, taken->path, PROFILE_ROOT),
                                        rank->header.rank));
        int64_t first_ns = profile_series_value(
            profile_find_series(first, taken->path, PROFILE_ROOT), rank->header.rank);
        taken->first_ns = CLAMP(first_ns, 0, taken->last_ns);
    }
    find_loop(circling, job);
}

void circling_clear(struct circling *circling)
{
    g_clear_pointer(&circling->paths, g_array_unref);
}

int64_t circling_longest_turn_ns(const struct circling *circling)
{
    return MAX(circling->outer->longest_pause_ns, BEAT_NS);
}

static bool has_taken(const struct circling *circling, int times_usual)
{
    const struct recurrence *outer = circling->outer;
    int64_t turn_ns = outer ? circling_turn_ns(circling) : 0;
    return turn_ns >= CIRCLING_LEAST_NS &&
           turn_ns / times_usual >= (outer->last_ns - outer->first_ns) / (outer->calls - 1) &&
           turn_ns / TIMES_LONGEST >= circling_longest_turn_ns(circling);
}

bool circling_is_overdue(const struct circling *circling)
{
    return has_taken(circling, TIMES_USUAL);
}

bool circling_is_long_overdue(const struct circling *circling)
{
    return has_taken(circling, TIMES_USUAL_IF_MOVING);
}

/* By one call before the loop and one after it, of which the first has been made once more. */
static bool is_bracketed(const struct circling *circling)
{
    int64_t loop_first_ns = INT64_MAX;
    for (size_t i = 0; i < circling->inner; i++)
        loop_first_ns = MIN(loop_first_ns, circling_at(circling, i)->first_ns);
    size_t end = circling->inner;
    while (end < circling->paths->len &&
           circling_at(circling, end)->last_ns >=
               circling->outer->last_ns - circling->outer->longest_pause_ns - SLACK_NS)
        end++;
    for (size_t b = circling->inner; b < end; b++) {
        const struct recurrence *before = circling_at(circling, b);
        for (size_t a = circling->inner; before->first_ns < loop_first_ns && a < end; a++) {
            const struct recurrence *after = circling_at(circling, a);
            if (after->first_ns > loop_first_ns && after->calls >= LEAST_TURNS &&
                after->calls == before->calls - 1)
                return true;
        }
    }
    return false;
}

static bool reduces(const struct circling *circling)
{
    for (size_t i = 0; i < circling->inner; i++)
        if (circling_at(circling, i)->reduction)
            return true;
    return false;
}

/* How often the rarest call of the loop came in an earlier turn, at least. */
static double rounds_per_turn(const struct circling *circling)
{
    struct profile_entries entries = profile_rank_entries(circling->rank, RECORD_WINDOWS);
    const struct record_window *windows = entries.start;
    size_t count = 0;
    while (count < entries.count &&
           (int64_t)windows[count].end + BEAT_NS <= circling->outer->last_ns)
        count++;
    double earlier = 0, rarest = INFINITY; /* the part of its calls, and their number */
    for (size_t i = 0; count && i < circling->inner; i++) {
        const struct recurrence *taken = circling_at(circling, i);
        if (taken->first_ns > circling->outer->last_ns - BEAT_NS)
            return 0;
        rarest = MIN(rarest, (double)taken->calls);
        for (size_t p = 0; p < RECORD_PACERS; p++)
            if (windows[count - 1].pacers[p].path == taken->path && taken->calls)
                earlier = MAX(earlier, windows[count - 1].pacers[p].amount / (double)taken->calls);
    }
    return earlier > 0 ? earlier * rarest / (double)circling->outer->calls : 0;
}

/* A call that a time loop makes only in its first steps also ceases. But that one came in every
 * round, or the loop agrees on a time step, or it is a worker's result. */
bool circling_has_clear_turns(const struct circling *circling, const profile *job)
{
    const struct profile_frame *outer = profile_path_at(job, circling->outer->path)->frame;
    bool is_common = outer->kind == PROFILE_FRAME_MARK ||
                     (outer->call_class & RECORD_CALL_CLASS_MASK) == RECORD_CALL_COLLECTIVE;
    return is_bracketed(circling) ||
           (!reduces(circling) && is_common && rounds_per_turn(circling) > MOST_NEIGHBOURS);
}

/* A few windows count too few rounds. But the outer call spanned all its heartbeats except the
 * first and the last, however late they came. */
bool circling_had_rounds(const struct circling *circling, const struct recurrence *taken)
{
    const struct recurrence *outer = circling->outer;
    int64_t spanned_ns = ((int64_t)outer->heartbeats - 2) * BEAT_NS;
    double turn_ns = (double)spanned_ns / (double)outer->calls;
    double rounds =
        turn_ns * (double)taken->calls / (double)MAX(circling->now_ns - taken->first_ns, 1);
    return MAX(rounds, rounds_per_turn(circling)) > MOST_NEIGHBOURS || is_bracketed(circling);
}

bool circling_has_rarer_call(const struct circling *circling, const struct recurrence *than)
{
    for (size_t i = 0; i < circling->inner; i++) {
        const struct recurrence *taken = circling_at(circling, i);
        if (taken->calls > 1 && taken->calls < than->calls / TIMES_RARER &&
            taken->first_ns < than->first_ns + (circling->now_ns - than->first_ns) / 2)
            return true;
    }
    return false;
}

/* The counts of a live rank are not read at one instant, so they cannot tell it alone. */
bool recurrence_has_changed(const struct recurrence *taken)
{
    const struct record_reduction *reduction = taken->reduction;
    int64_t same = (int64_t)reduction->same_results + 2;
    return reduction->same_inputs > same ||
           (taken->calls > same && reduction_had_other_inputs(reduction, taken->first_ns));
}

bool recurrence_is_bad(const struct recurrence *taken)
{
    const struct record_reduction *reduction = taken->reduction;
    bool is_bad = false;
    for (size_t i = 0; i < MIN(reduction->count, RECORD_REDUCED_NUMBERS); i++)
        is_bad |= isnan(reduction->results[i]) ||
                  (isinf(reduction->results[i]) && !reduction_takes_least(reduction) &&
                   reduction->results[i] > 0 && recurrence_has_changed(taken));
    return is_bad && reduction->bad_position;
}

bool recurrence_is_still(const struct recurrence *taken)
{
    return taken->reduction->same_results >= LEAST_SAME;
}

bool circling_moves(const struct circling *circling)
{
    for (size_t i = 0; i < circling->inner; i++) {
        const struct recurrence *taken = circling_at(circling, i);
        if (taken->reduction && !recurrence_is_bad(taken) && !recurrence_is_still(taken))
            return true;
    }
    return false;
}

const struct recurrence *circling_residual(const struct circling *circling, double *number)
{
    const struct recurrence *least = NULL;
    *number = INFINITY;
    for (size_t i = 0; i < circling->inner; i++) {
        const struct recurrence *taken = circling_at(circling, i);
        const struct record_reduction *reduction = taken->reduction;
        if (!reduction || !(reduction->flags & RECORD_REDUCTION_IS_REAL) ||
            reduction_takes_least(reduction) || recurrence_is_still(taken))
            continue;
        for (size_t n = 0; n < MIN(reduction->count, RECORD_REDUCED_NUMBERS); n++) {
            if (reduction->results[n] > 0 && reduction->results[n] < *number) {
                *number = reduction->results[n];
                least = taken;
            }
        }
    }
    return least && !circling_has_rarer_call(circling, least) ? least : NULL;
}

static void count_without_names(GArray *paths, const record *stored)
{
    g_autofree struct recurrence **of_frames = g_new0(struct recurrence *, stored->frame_count + 1);
    for (guint i = 0; i < paths->len; i++) {
        struct recurrence *taken = &g_array_index(paths, struct recurrence, i);
        taken->first_ns = taken->last_ns;
        if (taken->path <= stored->frame_count)
            of_frames[taken->path] = taken;
    }
    for (size_t i = 0; i < stored->value_count; i++) {
        const struct record_value *value = &stored->values[i];
        struct recurrence *taken = of_frames[value->path];
        const char *name = taken && value->value > 0 ? stored->metrics[value->metric - 1].name : "";
        if (g_str_equal(name, "calls"))
            taken->calls = profile_combine(RECORD_COMBINE_SUM, taken->calls, value->value);
        else if (g_str_equal(name, "first_seen"))
            taken->first_ns = MIN(taken->first_ns, value->value);
    }
}

/* An error flag of 0 holds up no loop, and nor does an ordinary time step. */
static bool may_hold_loop(const struct recurrence *taken)
{
    const double vanishing = 1e-9;
    const struct record_reduction *reduction = taken->reduction;
    bool may_hold = false;
    for (size_t i = 0; i < MIN(reduction->count, RECORD_REDUCED_NUMBERS); i++) {
        double result = reduction->results[i];
        may_hold |= (result == floor(result) || recurrence_has_changed(taken)) &&
                    (reduction_takes_least(reduction) ? result < vanishing : result != 0);
    }
    return may_hold;
}

static bool has_long_been_amiss(const struct circling *circling, const struct recurrence *taken)
{
    if (recurrence_is_bad(taken))
        return taken->reduction->bad_when + CIRCLING_LEAST_NS <= (uint64_t)circling->now_ns;
    const struct record_reduction *reduction = taken->reduction;
    bool is_late_flag = !(reduction->flags & RECORD_REDUCTION_IS_REAL) &&
                        recurrence_has_changed(taken) &&
                        reduction->inputs_since <= (uint64_t)circling->now_ns - CIRCLING_LEAST_NS;
    return taken->first_ns + CIRCLING_LEAST_NS <= circling->now_ns &&
           (reduction->same_results > taken->calls / 2 || is_late_flag) && may_hold_loop(taken);
}

/* Whether the residual has reached no new low in the last quarter of the turn. */
static bool has_stopped_falling(const struct circling *circling, struct residual_low *low)
{
    double residual;
    if (!circling->outer || !circling_residual(circling, &residual))
        return false;
    if (low->turn_start_ns != circling->outer->last_ns || residual < low->residual)
        *low = (struct residual_low){circling->outer->last_ns, circling->now_ns, residual};
    return circling->now_ns - low->seen_ns >= circling_turn_ns(circling) / 4;
}

bool circling_is_suspect(record *stored, struct residual_low *low)
{
    const struct profile_rank *rank = evidence_as_rank(&stored->rank);
    g_auto(rank_circling) circling = {.rank = rank, .paths = list_paths(NULL, rank)};
    count_without_names(circling.paths, stored);
    find_loop(&circling, NULL);
    if (has_stopped_falling(&circling, low) && circling_is_long_overdue(&circling))
        return true;
    bool moves = circling_moves(&circling), is_overdue = circling_is_overdue(&circling);
    for (size_t i = 0; i < circling.inner; i++) {
        const struct recurrence *taken = circling_at(&circling, i);
        if (!taken->reduction)
            continue;
        if (is_overdue && (recurrence_is_bad(taken) || (!moves && recurrence_has_changed(taken))))
            return true;
        if (!moves && (is_overdue || !circling.outer) && has_long_been_amiss(&circling, taken))
            return true;
    }
    /* Copies of a call are not yet one path, so their counts may mislead. */
    return !moves && is_overdue && (!reduces(&circling) || is_bracketed(&circling));
}
