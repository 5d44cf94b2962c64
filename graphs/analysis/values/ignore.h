/* What --ignore matches, and what to give it. */
#ifndef ODDRANK_VALUES_IGNORE_H
#define ODDRANK_VALUES_IGNORE_H

#include "graphs/model/profile.h"

/* For each path, whether it is in or below a frame that matches. `patterns` ends in NULL, and may
 * be NULL. The caller frees the result. */
bool *ignore_find_paths(const profile *job, char *const *patterns);

typedef struct ignore_advice ignore_advice;

ignore_advice *ignore_advice_new(const profile *job);
void ignore_advice_free(ignore_advice *advice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ignore_advice, ignore_advice_free)

/* "--ignore NAME", quoted for a shell, that takes in `path` and as little other data as it can.
 * NULL if every name would hide much more. The caller frees it. */
char *ignore_advice_option(const ignore_advice *advice, profile_path_id path);

#endif
