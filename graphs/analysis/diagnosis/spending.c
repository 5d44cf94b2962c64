#include "graphs/analysis/diagnosis/spending.h"

#include <math.h>

#include "graphs/base/statistics.h"

/* Between the polls of a loop that only waits, a rank computes or naps no longer than this. */
#define POLL_COMPUTING_NS 5e3
#define POLL_NAP_NS 20e6

/* A rank whose pace changed by this much more or less does not keep step with the others. */
#define OWN_PACE_RATIO 1.25

/* Other functions' time drifts too, so the one that matters may hold less than half of the growth.
 */
#define GROWTH_SHARE 0.4

/* Of its earlier time. */
#define VANISHED_SHARE 0.1

enum { MOST_RANKS_SEARCHED = 64 };

struct file_time {
    const profile *job;
    double ns;
};

static void add_file_time(void *context, struct timeline_share share)
{
    struct file_time *sum = context;
    const struct profile_frame *frame = profile_path_at(sum->job, share.path)->frame;
    if (frame && frame->kind == PROFILE_FRAME_CALL &&
        g_str_has_prefix(frame->function, "MPI_File_"))
        sum->ns +=
            (frame->call_class & RECORD_CALL_CLASS_MASK) == RECORD_CALL_FILE ? share.amount : 0;
}

/* In total. False if the rank's windows do not cover most of the period. */
static bool sum_up(struct spending *sum, double *calls, const timeline *course, size_t rank,
                   const struct period *period)
{
    double covered = 0;
    struct file_time files = {course->job, 0};
    for (size_t i = 0; i < period->span_count; i++) {
        struct timeline_sums part = timeline_sum(course, rank, period->spans[i]);
        timeline_visit(course, rank, period->spans[i], TIMELINE_WAITING, add_file_time, &files);
        covered += part.covered_ns;
        *calls += part.calls;
        sum->computing += part.computing_ns;
        sum->blocked += part.blocked_ns;
        sum->waiting += part.mpi_ns - part.coreless_mpi_ns;
        sum->coreless += part.coreless_ns;
        sum->coreless_share += (part.coreless_ns + part.coreless_mpi_ns) / period->ns;
        sum->bytes += part.read_bytes + part.written_bytes;
        sum->failed_polls += part.failed_polls;
    }
    sum->in_files = files.ns;
    sum->waiting = MAX(0, sum->waiting - files.ns);
    return 2 * covered > period->ns;
}

static struct spending per_step(struct spending sum, double steps)
{
    return (struct spending){sum.computing / steps, sum.blocked / steps,     sum.in_files / steps,
                             sum.waiting / steps,   sum.coreless / steps,    sum.coreless_share,
                             sum.bytes / steps,     sum.failed_polls / steps};
}

static double steps_of(const timeline *course, struct steps steps, const struct period *period)
{
    double count = 0;
    for (size_t i = 0; i < period->span_count; i++)
        count += steps_in(course, steps, period->spans[i]);
    return count;
}

bool change_find(struct change *change, const timeline *course, struct steps steps, size_t rank,
                 const struct onset *onset)
{
    *change = (struct change){rank, onset->before.steps, onset->after.steps, .work = 0};
    double calls_before = 0, calls_after = 0;
    if (!sum_up(&change->before, &calls_before, course, rank, &onset->before) ||
        !sum_up(&change->after, &calls_after, course, rank, &onset->after))
        return false;
    steps.rank = rank;
    double own_before = steps_of(course, steps, &onset->before);
    double own_steps =
        change->steps_before * (own_before > 0 ? steps_of(course, steps, &onset->after) / own_before
                                               : calls_after / calls_before);
    if (isnormal(own_steps) && fabs(log(own_steps / change->steps_after)) > log(OWN_PACE_RATIO))
        change->steps_after = own_steps;
    change->before = per_step(change->before, change->steps_before);
    change->after = per_step(change->after, change->steps_after);

    double polls = CHANGE_OF(change, failed_polls);
    double computing = CHANGE_OF(change, computing), blocked = CHANGE_OF(change, blocked);
    if (polls >= 0.5 && computing < polls * POLL_COMPUTING_NS + blocked / 4 &&
        blocked < polls * POLL_NAP_NS)
        change->after.waiting += computing + blocked;
    else
        change->work = computing + blocked;
    change->work += CHANGE_OF(change, in_files);
    return true;
}

/* ---- By function ---- */

struct amounts {
    double before, after;
    double claimed;          /* the growth of the paths on which it is the innermost that matters */
    profile_path_id counted; /* the last path that was added, since a function may recur */
    profile_path_id place, path;
    double path_growth;
};

static struct amounts *amounts_at(GHashTable *table, const void *key)
{
    struct amounts *amounts = g_hash_table_lookup(table, key);
    if (!amounts)
        g_hash_table_insert(table, (void *)key, amounts = g_new0(struct amounts, 1));
    return amounts;
}

struct gathering {
    GHashTable *by_path;
    bool is_after;
    double weight;
};

static void gather(void *context, struct timeline_share share)
{
    const struct gathering *gathering = context;
    struct amounts *amounts = amounts_at(gathering->by_path, GUINT_TO_POINTER(share.path));
    *(gathering->is_after ? &amounts->after : &amounts->before) += share.amount * gathering->weight;
}

static GHashTable *gather_paths(const timeline *course, const GPtrArray *changes,
                                const struct onset *onset, enum timeline_list list)
{
    GHashTable *by_path = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    size_t count = MIN(changes->len, MOST_RANKS_SEARCHED);
    for (size_t i = 0; i < 2 * count; i++) {
        const struct change *change = changes->pdata[i / 2 * changes->len / count];
        const struct period *period = i % 2 ? &onset->after : &onset->before;
        double steps = i % 2 ? change->steps_after : change->steps_before;
        struct gathering gathering = {by_path, i % 2, 1 / steps / (double)count};
        for (size_t s = 0; s < period->span_count; s++)
            timeline_visit(course, change->rank, period->spans[s], list, gather, &gathering);
    }
    return by_path;
}

#define FOR_EACH_PATH(job, by_path, path, amounts)                                                 \
    for (profile_path_id path = 1; (path) < profile_path_count(job); (path)++)                     \
        if (((amounts) = g_hash_table_lookup(by_path, GUINT_TO_POINTER(path))))

static struct amounts *function_at(GHashTable *by_function, const profile *job,
                                   profile_path_id path)
{
    return amounts_at(by_function, profile_path_at(job, path)->frame->routine);
}

/* Returns the most that any function grew. */
static double sum_functions(const profile *job, GHashTable *by_path, GHashTable *by_function)
{
    const struct amounts *own;
    FOR_EACH_PATH(job, by_path, path, own)
    {
        for (profile_path_id at = path; at; at = profile_path_at(job, at)->parent) {
            struct amounts *function = function_at(by_function, job, at);
            function->before += function->counted != path ? own->before : 0;
            function->after += function->counted != path ? own->after : 0;
            function->counted = path;
        }
    }
    double most = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_function);
    while (g_hash_table_iter_next(&each, NULL, (void **)&own))
        most = MAX(most, own->after - own->before);
    return most;
}

static void claim(const profile *job, GHashTable *by_function, profile_path_id path, double growth,
                  double least)
{
    for (profile_path_id at = path; at; at = profile_path_at(job, at)->parent) {
        struct amounts *function = function_at(by_function, job, at);
        if (function->after - function->before < least)
            continue;
        function->claimed += growth;
        if (growth > function->path_growth) {
            function->path_growth = growth;
            function->place = at;
            function->path = path;
        }
        return;
    }
}

struct growth growth_find(const timeline *course, const GPtrArray *changes,
                          const struct onset *onset, enum timeline_list list)
{
    const profile *job = course->job;
    g_autoptr(GHashTable) by_path = gather_paths(course, changes, onset, list);
    g_autoptr(GHashTable) by_function = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    double least = GROWTH_SHARE * sum_functions(job, by_path, by_function);
    const struct amounts *own, *best = NULL;
    double total = 0, vanished = 0;
    FOR_EACH_PATH(job, by_path, path, own)
    {
        claim(job, by_function, path, own->after - own->before, least);
        const struct amounts *function = function_at(by_function, job, path);
        total += own->before;
        vanished += function->after < VANISHED_SHARE * function->before ? own->before : 0;
    }
    FOR_EACH_PATH(job, by_path, path, own)
    for (profile_path_id at = path; at; at = profile_path_at(job, at)->parent) {
        const struct amounts *function = function_at(by_function, job, at);
        best = function->place && (!best || function->claimed > best->claimed) ? function : best;
    }
    if (!best)
        return (struct growth){0};
    return (struct growth){best->place, best->path, best->before, best->after,
                           fraction_of(vanished, total)};
}
