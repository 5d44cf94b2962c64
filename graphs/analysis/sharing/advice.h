/* Shared data in words. The caller frees each text. */
#ifndef ODDRANK_SHARING_ADVICE_H
#define ODDRANK_SHARING_ADVICE_H

#include "graphs/analysis/sharing/sharing.h"

/* "`counts`", "a heap block allocated in setup (hist.c:12)" or "`hits` and `misses`". */
char *advice_name(const profile *job, const struct shared_object *object);

/* "Threads 0-3 write different elements of `counts` in one cache line at hist.c:31." */
char *advice_finding(const profile *job, const struct shared_object *object);

/* What would end it, in the terms of the program's language. */
char *advice_remedy(const profile *job, const struct shared_object *object);

#endif
