/* Classes of ranks that took the same call paths. Polls are left out, as timing decides them. */
#ifndef ODDRANK_CLASSES_CLASSES_H
#define ODDRANK_CLASSES_CLASSES_H

#include "graphs/analysis/analysis.h"

struct path_difference {
    size_t count;
    profile_path_id example;
};

struct rank_class {
    rankset *ranks;  /* the shown ones, which may be none */
    GArray *members; /* of size_t, for profile_rank_at(): all of them */
    size_t path_count;
    struct path_difference extra; /* beside the largest class */
    struct path_difference lacking;
};

/* A GPtrArray of struct rank_class, the largest first; NULL unless the job finished. */
void *classes_find(const report *found);

/* Its result is from classes_find(). */
extern const struct analysis classes_analysis;

#endif
