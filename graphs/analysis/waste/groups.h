/* Sums waste by where its first access is: the line, the loop, the function and the array. */
#ifndef ODDRANK_WASTE_GROUPS_H
#define ODDRANK_WASTE_GROUPS_H

#include "graphs/analysis/waste/waste.h"
#include "graphs/analysis/waste/weighting.h"

enum waste_grouping {
    WASTE_BY_LINE,
    WASTE_BY_LOOP,
    WASTE_BY_FUNCTION,
    WASTE_BY_ARRAY,
    WASTE_GROUPINGS
};

/* All pairs of accesses at the same two lines. Weights are shares of all the waste, exact and
 * approximate. */
struct line_pair {
    profile_path_id first, second; /* of the heaviest of them */
    double weight, heaviest;
    bool is_one_line;
    bool is_one_place;
    bool has_other_firsts, has_other_seconds; /* that differ in their callers */
};

struct waste_group {
    const char *label;     /* "clear (grid.c:9)", or "`grid`" for a global */
    profile_path_id place; /* ends in the line, the branch, the global or the allocation, if any */
    enum record_memory memory; /* of an array */
    double weight;
    struct waste_estimate site; /* of all accesses of a line or a function */
    GArray *pairs;              /* of struct line_pair, by falling weight */
    GHashTable *pair_places;    /* private */
};

typedef struct waste_groups waste_groups;

/* `pairs` are a waste's. Without any, there are no groups. */
waste_groups *waste_groups_new(const profile *job, enum record_waste_kind kind,
                               const rankset *shown, const GArray *pairs, const weighting *weights);
void waste_groups_free(waste_groups *groups);

/* Of struct waste_group, by falling weight. Empty if the records do not tell loops or arrays. */
const GPtrArray *waste_groups_by(const waste_groups *groups, enum waste_grouping by);

/* The line or the function of an access; NULL if that wastes nothing. */
struct waste_group *waste_group_of(waste_groups *groups, enum waste_grouping by,
                                   profile_path_id access);

#endif
