#include "graphs/model/contents.h"

#include <stdlib.h>

#include "graphs/base/error.h"
#include "graphs/model/metrics.h"
#include "graphs/symbols/binaries.h"

profile *profile_new(void)
{
    profile *job = g_new(profile, 1);
    *job = (profile){.notes = g_ptr_array_new_with_free_func(g_free),
                     .ranks = g_array_new(FALSE, FALSE, sizeof(struct profile_rank)),
                     .keeper = rank_keeper_new(),
                     .damaged = rankset_new(),
                     .metrics = g_ptr_array_new_with_free_func((GDestroyNotify)metric_free),
                     .metrics_by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return job;
}

struct profile_metric *profile_declare_metric(profile *job, struct profile_metric declaration)
{
    struct profile_metric *metric = g_hash_table_lookup(job->metrics_by_name, declaration.name);
    if (!metric) {
        metric = metric_new(declaration);
        g_ptr_array_add(job->metrics, metric);
        g_hash_table_insert(job->metrics_by_name, (char *)metric->name, metric);
    }
    bool agrees = metric->unit == declaration.unit &&
                  metric->across_paths == declaration.across_paths &&
                  metric->across_ranks == declaration.across_ranks;
    return agrees ? metric : NULL;
}

void profile_finish(profile *job)
{
    for (guint i = 0; i < job->metrics->len; i++)
        metric_finish(job->metrics->pdata[i]);
    g_ptr_array_add(job->notes, NULL);
}

void profile_free(profile *job)
{
    if (!job)
        return;
    g_free(job->folder);
    g_ptr_array_unref(job->notes);
    g_array_unref(job->ranks);
    rank_keeper_free(job->keeper);
    rankset_free(job->missing);
    rankset_free(job->damaged);
    path_tree_free(job->tree);
    g_ptr_array_unref(job->metrics);
    g_hash_table_unref(job->metrics_by_name);
    name_table_free(job->names);
    binaries_free(job->binaries);
    g_free(job);
}

gboolean profile_save_names(const profile *job, GError **error)
{
    return !job->names || name_table_save(job->names, job->folder, error);
}

const char *profile_folder(const profile *job)
{
    return job->folder;
}

char *profile_binary_folder(const profile *job)
{
    return job->is_merged ? g_path_get_dirname(job->folder) : g_strdup(job->folder);
}

const struct binaries *profile_binaries(const profile *job)
{
    return job->binaries;
}

bool profile_timed_out(const profile *job)
{
    return job->timed_out;
}

bool profile_was_stopped(const profile *job)
{
    return job->was_stopped;
}

const char *const *profile_notes(const profile *job)
{
    return (const char *const *)job->notes->pdata;
}

int32_t profile_world_size(const profile *job)
{
    return job->world_size;
}

size_t profile_rank_count(const profile *job)
{
    return job->ranks->len;
}

const struct profile_rank *profile_rank_at(const profile *job, size_t index)
{
    return &g_array_index(job->ranks, struct profile_rank, index);
}

static int place_rank(const void *key, const void *element)
{
    int32_t wanted = *(const int32_t *)key;
    int32_t rank = ((const struct profile_rank *)element)->header.rank;
    return (wanted > rank) - (wanted < rank);
}

const struct profile_rank *profile_find_rank(const profile *job, int32_t rank)
{
    if (rank >= 0 && (guint)rank < job->ranks->len &&
        profile_rank_at(job, (size_t)rank)->header.rank == rank)
        return profile_rank_at(job, (size_t)rank);
    return bsearch(&rank, job->ranks->data, job->ranks->len, sizeof(struct profile_rank),
                   place_rank);
}

const rankset *profile_missing_ranks(const profile *job)
{
    return job->missing;
}

const rankset *profile_damaged_ranks(const profile *job)
{
    return job->damaged;
}

size_t profile_frame_count(const profile *job)
{
    return path_tree_frame_count(job->tree);
}

size_t profile_path_count(const profile *job)
{
    return path_tree_path_count(job->tree);
}

const struct profile_path *profile_path_at(const profile *job, profile_path_id path)
{
    return path_tree_at(job->tree, path);
}

bool profile_path_polls(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    return frame && frame->call_class & RECORD_CALL_POLLS;
}

size_t profile_metric_count(const profile *job)
{
    return job->metrics->len;
}

const struct profile_metric *profile_metric_at(const profile *job, size_t index)
{
    return job->metrics->pdata[index];
}

const struct profile_metric *profile_find_metric(const profile *job, const char *name)
{
    return g_hash_table_lookup(job->metrics_by_name, name);
}

const char *profile_usual_metric(const profile *job)
{
    static const char *const names[] = {"calls",         "instructions", "dead_stores",
                                        "silent_stores", "silent_loads", "samples"};
    const char *declared = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct profile_metric *metric = profile_find_metric(job, names[i]);
        if (metric && profile_series_count(metric))
            return names[i];
        if (metric && !declared)
            declared = names[i];
    }
    return declared ? declared : names[0];
}

const struct profile_metric *profile_choose_metric(const profile *job, const char *name,
                                                   GError **error)
{
    g_autofree char *respelt = g_strdelimit(g_strdup(name), "-", '_');
    const struct profile_metric *metric = profile_find_metric(job, name);
    if (metric || (metric = profile_find_metric(job, respelt)))
        return metric;
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < profile_metric_count(job); i++)
        g_string_append_printf(known, "%s%s", i ? ", " : "", profile_metric_at(job, i)->name);
    g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE, "%s: has no metric \"%.80s\"; it has %s",
                profile_folder(job), name, known->len ? known->str : "none");
    return NULL;
}
