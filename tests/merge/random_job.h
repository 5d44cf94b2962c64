/* Jobs with a random helping of everything that a record can hold, and a way to merge them. */
#ifndef ODDRANK_TESTS_MERGE_RANDOM_JOB_H
#define ODDRANK_TESTS_MERGE_RANDOM_JOB_H

#include "tests/io/synthetic.h"

/* In a temporary folder, with its names saved. With `has_gaps`, some ranks but the first have no
 * record, or a damaged one. */
synthetic_job *random_job_new(GRand *random, int size, bool has_gaps);

/* Merges the sources, which end in NULL, into `path`, and returns its bytes. `only` may be NULL. */
GBytes *merge_sources(const char *path, const char *const *sources, const rankset *only);

#endif
