/* The ranks are stuck in one call of h5py's, and have not made the same changes to the structure of
 * their file. pmpi/hdf5.h says how those are counted. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/scripts.h"
#include "graphs/base/statistics.h"
#include "graphs/model/sites.h"

static bool is_in_hdf5(const profile *job, profile_path_id path)
{
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const char *module = profile_path_at(job, path)->frame->module;
        if (module && g_str_has_prefix(module, "libhdf5"))
            return true;
    }
    return false;
}

/* 0 if the rank is not in HDF5. */
static profile_path_id line_in_hdf5(const profile *job, const struct rank_state *state)
{
    profile_path_id path = rank_state_place(state).path;
    return is_in_hdf5(job, path) ? script_line(job, path) : PROFILE_ROOT;
}

static bool is_change(const profile *job, const struct profile_series *series)
{
    const struct profile_frame *frame = profile_path_at(job, series->path)->frame;
    return frame && frame->kind == PROFILE_FRAME_MARK && g_str_has_prefix(frame->function, "H5");
}

/* Of the changes that `more` made more often than `fewer`, the one that came last. An earlier one
 * has been survived, and so was rather to a file of the rank's own. */
static profile_path_id find_surplus(const profile *job, const struct profile_metric *calls,
                                    int32_t more, int32_t fewer)
{
    const struct profile_metric *first_seen = profile_find_metric(job, "first_seen");
    profile_path_id found = PROFILE_ROOT;
    int64_t latest = -1;
    for (size_t i = 0; first_seen && i < profile_series_count(calls); i++) {
        const struct profile_series *series = profile_series_at(calls, i);
        if (!is_change(job, series) ||
            profile_series_value(series, more) <= profile_series_value(series, fewer))
            continue;
        int64_t when =
            profile_series_value(profile_find_series(first_seen, series->path, PROFILE_ROOT), more);
        found = when > latest ? series->path : found;
        latest = MAX(latest, when);
    }
    return found;
}

/* Of two counts that are equally common, the smaller: mostly it is a change that was added. */
static int64_t find_usual(const int64_t *counts, size_t ranks)
{
    g_auto(distribution) negated = {0};
    for (size_t i = 0; i < ranks; i++)
        distribution_add(&negated, -counts[i], 1);
    return -(int64_t)distribution_mode(&negated).value;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    const profile *job = facts->job;
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    g_autofree int64_t *counts = g_new0(int64_t, facts->count);
    for (size_t i = 0; calls && i < profile_series_count(calls); i++) {
        const struct profile_series *series = profile_series_at(calls, i);
        for (size_t r = 0; is_change(job, series) && r < series->run_count; r++)
            run_add(job, profile_series_run(series, r), counts);
    }
    int64_t usual = find_usual(counts, facts->count);
    const struct rank_state *witness = NULL;
    for (size_t i = 0; i < facts->count && !witness; i++)
        if (counts[i] == usual && line_in_hdf5(job, &facts->states[i]))
            witness = &facts->states[i];
    struct finding *found = NULL;
    for (size_t i = 0; witness && i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        /* A rank on another line may be just ahead, or behind. */
        if (counts[i] == usual || line_in_hdf5(job, state) != line_in_hdf5(job, witness))
            continue;
        profile_path_id path = counts[i] > usual
                                   ? find_surplus(job, calls, state->rank, witness->rank)
                                   : find_surplus(job, calls, witness->rank, state->rank);
        if (!path)
            continue;
        found = found ? found : rule_found(findings, FINDING_INFERRED);
        found->subject = witness;
        found->acquits = true;
        rule_blame(found, state->rank, path);
    }
}

static char *name_times(const struct profile_series *series, int32_t rank)
{
    int64_t times = profile_series_value(series, rank);
    return times > 1 ? words_count(times, "time") : g_strdup(times ? "once" : "never");
}

static void describe(const struct facts *facts, struct finding *found)
{
    const profile *job = facts->job;
    const struct rank_state *witness = found->subject;
    g_autofree char *now = words_own_code(job, rank_state_place(witness).path);
    for (guint i = 0; i < found->suspects->len; i++) {
        const struct suspect *suspect = finding_suspect(found, i);
        const struct profile_series *series =
            profile_find_series(profile_find_metric(job, "calls"), suspect->path, PROFILE_ROOT);
        g_autofree char *call = words_call(job, suspect->path);
        g_autofree char *own = name_times(series, suspect->rank);
        g_autofree char *other = name_times(series, witness->rank);
        rule_reason(found, i,
                    "differs in how often it called %s: %s, and rank %d %s. All ranks must change "
                    "the structure of a "
                    "parallel HDF5 file alike, and they are now out of step in %s.",
                    call, own, witness->rank, other, now);
    }
}

const struct rule hdf5_change_rule = {find, describe};
