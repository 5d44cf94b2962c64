/* The function in which some ranks and spans spend more time than others. */
#ifndef ODDRANK_DIAGNOSIS_EXCESS_H
#define ODDRANK_DIAGNOSIS_EXCESS_H

#include "graphs/model/timeline.h"

/* One rank's paths in a span, which count for the slow side or for the usual one. */
struct excess_source {
    size_t rank;
    struct span span;
    bool is_slow;
    double weight;
};

struct excess {
    profile_path_id
        place; /* ends in the innermost function that holds much of it; may be the root */
    profile_path_id path;  /* the one through it with the most */
    double usual, slow;    /* weighted nanoseconds in that function, with its callees */
    double vanished_share; /* of the usual time, in functions that the slow side does not run */
};

/* `sources` holds struct excess_source. */
struct excess excess_find(const timeline *course, const GArray *sources, enum timeline_list list);

/* ", in rebuild_table (mesh.c:88)", or nothing. For g_free(). */
char *excess_tell_place(const profile *job, const struct excess *excess);

#endif
