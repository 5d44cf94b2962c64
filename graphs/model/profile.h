/* A profile: the records of one job, named and merged into one tree of call paths.
 * graphs/io/load.h makes one. It does not change after that, and owns everything that its functions
 * return. */
#ifndef ODDRANK_MODEL_PROFILE_H
#define ODDRANK_MODEL_PROFILE_H

#include <glib.h>

#include "graphs/base/rankset.h"
#include "graphs/model/frame.h"
#include "graphs/model/rank.h"
#include "graphs/model/runs.h"

typedef struct profile profile;

void profile_free(profile *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile, profile_free)

/* Saves the names of the profile's frames beside its records, for when the binaries are gone or
 * rebuilt. Names that were saved before are kept. */
gboolean profile_save_names(const profile *job, GError **error);

/* The folder that holds the records, or the path of the merged profile. */
const char *profile_folder(const profile *job);

/* Where the user may put binaries: among the records, or beside the merged profile. For g_free().
 */
char *profile_binary_folder(const profile *job);

/* Those inside a merged profile; see graphs/symbols/binaries.h. */
const struct binaries *profile_binaries(const profile *job);

/* Whether a timeout ordered the job to end. Stopped ranks do not record that. */
bool profile_timed_out(const profile *job);

/* Whether that timeout found all ranks stopped. */
bool profile_was_stopped(const profile *job);

/* What the user should be told about the input: lines such as "FILE: cause; way out", then NULL. */
const char *const *profile_notes(const profile *job);

/* ---- Ranks ---- */

/* The size of the job, whichever records were read. */
int32_t profile_world_size(const profile *job);

/* The ranks that were read, in rising order of header.rank. There is at least one. */
size_t profile_rank_count(const profile *job);
const struct profile_rank *profile_rank_at(const profile *job, size_t index);

/* NULL if that rank was not read. */
const struct profile_rank *profile_find_rank(const profile *job, int32_t rank);

/* Ranks that were asked for and have no record, or one that cannot be read. */
const rankset *profile_missing_ranks(const profile *job);
const rankset *profile_damaged_ranks(const profile *job);

/* ---- Call paths ---- */

/* Paths are numbered from PROFILE_ROOT, the empty path, and a caller comes before its callees. */
typedef uint32_t profile_path_id;
#define PROFILE_ROOT 0U

struct profile_path {
    const struct profile_frame *frame; /* the innermost; NULL for the root */
    profile_path_id parent;
    profile_path_id first_child; /* PROFILE_ROOT ends the list */
    profile_path_id next_sibling;
    uint32_t depth; /* the number of frames */
};

size_t profile_frame_count(const profile *job);
size_t profile_path_count(const profile *job); /* with the root */
const struct profile_path *profile_path_at(const profile *job, profile_path_id path);

/* Whether the path ends in a test or a probe that returns at once. Its `calls` include the failed
 * polls, so all its values depend on timing. */
bool profile_path_polls(const profile *job, profile_path_id path);

/* ---- Metrics ---- */

/* A duration is in nanoseconds, and a moment in nanoseconds since its rank started. */
struct profile_metric {
    const char *name;
    enum record_unit unit;
    enum record_combine across_paths;
    enum record_combine across_ranks;
    bool depends_on_timing;
};

/* One metric on one path, without its callees, for each rank with its threads combined.
 * A rank that is in no run measured nothing there, or a sum of 0. */
struct profile_series {
    profile_path_id path;
    profile_path_id second_path; /* PROFILE_ROOT but for metrics on a pair of paths */
    size_t run_count;            /* at least 1 */
    size_t block_count;
    struct run_block **blocks;
    struct profile_run *last_runs; /* those after the blocks */
};

/* They are in rising order of rank. */
static inline struct profile_run profile_series_run(const struct profile_series *series,
                                                    size_t index)
{
    return index / RUN_BLOCK_LENGTH < series->block_count
               ? run_block_at(series->blocks[index / RUN_BLOCK_LENGTH], index % RUN_BLOCK_LENGTH)
               : series->last_runs[index - series->block_count * RUN_BLOCK_LENGTH];
}

size_t profile_metric_count(const profile *job);
const struct profile_metric *profile_metric_at(const profile *job, size_t index);

/* NULL if no record declares it. */
const struct profile_metric *profile_find_metric(const profile *job, const char *name);

/* The name of the first of calls, instructions, waste and samples that has values, if any. */
const char *profile_usual_metric(const profile *job);

/* Finds one by a user's spelling: dead_stores is dead-stores to --watch and in JSON. */
const struct profile_metric *profile_choose_metric(const profile *job, const char *name,
                                                   GError **error);

/* The paths on which a metric has values, in rising order of path and second path. */
size_t profile_series_count(const struct profile_metric *metric);
const struct profile_series *profile_series_at(const struct profile_metric *metric, size_t index);

/* NULL if no rank has a value there. */
const struct profile_series *profile_find_series(const struct profile_metric *metric,
                                                 profile_path_id path, profile_path_id second_path);

/* One rank's value; 0 if it has none, or if `series` is NULL. */
int64_t profile_series_value(const struct profile_series *series, int32_t rank);

/* All ranks' values, combined with profile_combine() as the metric's across_ranks says. */
int64_t profile_series_total(const struct profile_metric *metric,
                             const struct profile_series *series);

/* Sums stop at the limits of 64 bits. Values that never combine give the larger one. */
int64_t profile_combine(enum record_combine how, int64_t a, int64_t b);

#endif
