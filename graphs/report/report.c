#include "graphs/report/report.h"

#include "graphs/base/error.h"

enum { RANGES_SHOWN = 8, MOST_FOCUSED_RANKS = 8 };

report *report_new(const profile *job, const struct verdict *verdict, uint64_t now_unix_ns,
                   const rankset *only, GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    g_autoptr(rankset) shown = rankset_new();
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *record = profile_rank_at(job, i);
        if (!only || rankset_contains(only, record->header.rank)) {
            rankset_add(shown, record->header.rank);
            g_ptr_array_add(records, (void *)record);
        }
    }
    if (records->len == 0) {
        g_autofree char *named = rankset_describe(only, RANGES_SHOWN);
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: no readable record of %s; the job's last rank is %d", profile_folder(job),
                    named, profile_world_size(job) - 1);
        return NULL;
    }
    size_t known = profile_rank_count(job) + rankset_count(profile_missing_ranks(job)) +
                   rankset_count(profile_damaged_ranks(job));
    bool is_partial = known < (size_t)profile_world_size(job);
    report *found = g_new(report, 1);
    *found = (report){
        .job = job,
        .verdict = verdict,
        .now_unix_ns = now_unix_ns,
        .shown = g_steal_pointer(&shown),
        .records = g_ptr_array_ref(records),
        .is_focused = (is_partial || only) && records->len <= MOST_FOCUSED_RANKS,
        .is_partial = is_partial,
        .is_finished = verdict->outcome == OUTCOME_FINISHED,
        .has_failed = verdict->outcome != OUTCOME_FINISHED && verdict->outcome != OUTCOME_RUNNING,
        .sites = report_sites_find(job),
        .results = results_new(),
    };
    return found;
}

void report_free(report *found)
{
    if (!found)
        return;
    results_free(found->results);
    rankset_free(found->shown);
    g_ptr_array_unref(found->records);
    g_array_unref(found->sites);
    g_free(found);
}
