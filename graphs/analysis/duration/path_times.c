/* The kernel's account says how long each part took. Samples, the calls' times and the windows only
 * divide a part among the paths. */
#include "graphs/analysis/duration/path_times.h"

#include "graphs/analysis/samples/samples.h"
#include "graphs/model/timeline.h"

/* With less of its threads' mean computing, the main thread only waits for them. */
#define LEAST_SHARE_OF_MAIN 0.25

enum { MOST_TIMELINES_READ = 64 };

struct reading {
    const profile *job;
    const rankset *ranks;
    struct account main, others;
    struct path_times times;
};

static double *mean_by_path(const struct reading *reading, const char *name, double unit)
{
    const struct profile_metric *metric = profile_find_metric(reading->job, name);
    double *values = g_new0(double, profile_path_count(reading->job));
    for (size_t i = 0; metric && i < profile_series_count(metric); i++) {
        const struct profile_series *series = profile_series_at(metric, i);
        if (series->path != PROFILE_ROOT)
            values[series->path] += MAX(0, unit * (double)series_sum(series, reading->ranks)) /
                                    (double)rankset_count(reading->ranks);
    }
    return values;
}

/* Moves a part to the paths, in proportion to their weights. Returns what a weight of 1 got. */
static double divide(struct reading *reading, enum account_part part, const double *weights)
{
    size_t count = profile_path_count(reading->job);
    double sum = 0;
    for (size_t path = 0; path < count; path++)
        sum += weights[path];
    if (sum <= 0)
        return 0;
    double factor = reading->times.wall > 0 ? reading->times.pathless[part] / sum : 1;
    for (size_t path = 0; path < count; path++)
        reading->times.own[path] += weights[path] * factor;
    reading->times.pathless[part] = 0;
    return factor;
}

static void move_part(struct reading *reading, enum account_part from, double most)
{
    double moved = MIN(most, reading->times.pathless[from]);
    reading->times.pathless[from] -= moved;
    reading->times.pathless[ACCOUNT_COMPUTING] += moved;
}

/* Returns the time that each path's samples stand for, without those in MPI. */
static double *divide_computing(struct reading *reading)
{
    const profile *job = reading->job;
    struct sample_scale scale = sample_scale_of(job);
    double period = scale.unit == RECORD_UNIT_DURATION ? scale.period : 0, spinning = 0;
    double *samples = mean_by_path(reading, "samples", period);
    bool only_waits =
        reading->main.parts[ACCOUNT_COMPUTING] * reading->others.threads <
        LEAST_SHARE_OF_MAIN * reading->others.parts[ACCOUNT_COMPUTING] * reading->main.threads;
    bool has_helpers = reading->others.threads > 0 && !only_waits;
    g_autofree bool *is_helpers = g_new0(bool, profile_path_count(job));
    for (profile_path_id id = 1; id < profile_path_count(job); id++) {
        const struct profile_path *path = profile_path_at(job, id);
        /* The C library starts every thread but the first. */
        is_helpers[id] = path->parent ? is_helpers[path->parent]
                                      : has_helpers && path->frame->traits & FRAME_MAY_START;
        if (is_helpers[id] || path->frame->kind == PROFILE_FRAME_CALL)
            samples[id] = 0;
        spinning += path->frame->traits & FRAME_OPENMP ? samples[id] : 0;
    }
    move_part(reading, ACCOUNT_OPENMP, spinning);
    if (only_waits && period > 0)
        move_part(reading, ACCOUNT_BLOCKED,
                  reading->others.parts[ACCOUNT_COMPUTING] / reading->others.threads);
    reading->times.sample_ns = period * scale.weight * divide(reading, ACCOUNT_COMPUTING, samples) /
                               (double)rankset_count(reading->ranks);
    return samples;
}

static void add_share(void *weights, struct timeline_share share)
{
    ((double *)weights)[share.path] += share.amount;
}

/* A window's paths hold running and blocked time alike, and samples only the first. */
static void divide_blocked(struct reading *reading, const double *running)
{
    g_autoptr(timeline) course = timeline_new(reading->job);
    if (!course || reading->times.wall <= 0)
        return;
    size_t count = profile_path_count(reading->job), seen = 0, read = 0;
    size_t stride = 1 + rankset_count(reading->ranks) / MOST_TIMELINES_READ;
    g_autofree double *weights = g_new0(double, count);
    for (size_t i = 0; i < profile_rank_count(reading->job); i++) {
        if (!rankset_contains(reading->ranks, profile_rank_at(reading->job, i)->header.rank) ||
            seen++ % stride)
            continue;
        timeline_visit(course, i, course->run, TIMELINE_SAMPLED, add_share, weights);
        read++;
    }
    double sum = weights[PROFILE_ROOT] = 0;
    for (size_t path = 1; path < count; path++)
        sum += weights[path] = MAX(0, weights[path] / (double)read - running[path]);
    /* What the windows did not see is not laid at the door of what they saw. */
    double unseen = MAX(0, reading->times.pathless[ACCOUNT_BLOCKED] - 1.5 * sum);
    reading->times.pathless[ACCOUNT_BLOCKED] -= unseen;
    divide(reading, ACCOUNT_BLOCKED, weights);
    reading->times.pathless[ACCOUNT_BLOCKED] += unseen;
}

static struct reading read_accounts(const profile *job, const rankset *ranks)
{
    struct reading reading = {.job = job, .ranks = ranks};
    for (size_t i = 0; i < profile_rank_count(job); i++)
        if (rankset_contains(ranks, profile_rank_at(job, i)->header.rank))
            account_add_rank(profile_rank_at(job, i), &reading.main, &reading.others);
    return reading;
}

double path_times_core_wait(const profile *job, const rankset *ranks)
{
    struct account main = read_accounts(job, ranks).main;
    double with_core = main.wall - main.parts[ACCOUNT_NO_CORE] - main.parts[ACCOUNT_BLOCKED];
    return with_core > 0 ? main.parts[ACCOUNT_NO_CORE] / with_core : 0;
}

struct path_times path_times_of(const profile *job, const rankset *ranks, double core_wait)
{
    struct reading reading = read_accounts(job, ranks);
    reading.times.own = g_new0(double, profile_path_count(job));
    reading.times.wall = reading.main.wall / (double)rankset_count(ranks);
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++) {
        double ns = reading.main.parts[part] / (double)rankset_count(ranks);
        double waited = part == ACCOUNT_BLOCKED || part == ACCOUNT_NO_CORE ? 0 : ns * core_wait;
        reading.times.pathless[part] += ns + waited;
        reading.times.pathless[ACCOUNT_NO_CORE] -= waited;
    }

    g_autofree double *in_mpi = mean_by_path(&reading, "time", 1);
    divide(&reading, ACCOUNT_MPI, in_mpi);
    g_autofree double *running = divide_computing(&reading);
    divide_blocked(&reading, running);
    return reading.times;
}
