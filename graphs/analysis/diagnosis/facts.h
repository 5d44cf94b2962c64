/* The working state of one diagnosis, which the files of this folder share. */
#ifndef ODDRANK_DIAGNOSIS_FACTS_H
#define ODDRANK_DIAGNOSIS_FACTS_H

#include "graphs/analysis/diagnosis/members.h"
#include "graphs/analysis/diagnosis/rank_state.h"
#include "graphs/analysis/diagnosis/verdict.h"

/* More than a reader would follow up. */
enum { SUSPECT_LIMIT = 16 };

struct facts {
    const profile *job;
    size_t count;
    struct rank_state *states; /* for each profile_rank_at() */
    GHashTable *communicators; /* see members.h */
    struct verdict *verdict;
};

/* NULL for a rank that has no record. */
struct rank_state *facts_find(const struct facts *facts, int32_t rank);

/* Adds a suspect after those so far, unless it is among them. The first reason is the summary,
 * if there is none yet. */
void facts_accuse(struct facts *facts, int32_t rank, profile_path_id path, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Sets the summary, unless there is one. */
void facts_conclude(struct facts *facts, const char *format, ...) G_GNUC_PRINTF(2, 3);

void facts_note(struct facts *facts, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
