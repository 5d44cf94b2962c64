/* Finds the code that asked for a heap block, past the functions that only pass the request on. */
#ifndef ODDRANK_ANALYSIS_WRAPPERS_H
#define ODDRANK_ANALYSIS_WRAPPERS_H

#include "graphs/model/profile.h"

/* It has a value on every path that allocates. */
#define ALLOCATION_SITES_METRIC "allocation_sites"

typedef struct wrappers wrappers;

wrappers *wrappers_new(const profile *job);
void wrappers_free(wrappers *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wrappers, wrappers_free)

struct allocation {
    profile_path_id place;
    profile_path_id wrapper; /* the program's own that `place` called; PROFILE_ROOT if none */
};

/* For a path that ends in a call of the allocator. */
struct allocation wrappers_pass(const wrappers *known, profile_path_id path);

/* "setup (grid.c:12)" or "setup (grid.c:12) through xmalloc (util.c:4)". The caller frees it. */
char *allocation_describe(const profile *job, struct allocation allocation);

#endif
