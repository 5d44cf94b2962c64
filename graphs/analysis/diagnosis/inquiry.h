/* The working state of one diagnosis, which the files of this folder share. */
#ifndef ODDRANK_DIAGNOSIS_INQUIRY_H
#define ODDRANK_DIAGNOSIS_INQUIRY_H

#include "graphs/analysis/diagnosis/members.h"
#include "graphs/analysis/diagnosis/standing.h"
#include "graphs/analysis/diagnosis/verdict.h"

/* More than a reader would follow up. */
enum { SUSPECT_LIMIT = 16 };

struct inquiry {
    const profile *job;
    size_t count;
    struct standing *standings; /* for each profile_rank_at() */
    GHashTable *communicators;  /* see members.h */
    struct verdict *verdict;
};

/* NULL for a rank that has no record. */
struct standing *inquiry_find(const struct inquiry *inquiry, int32_t rank);

/* Adds a suspect after those so far, unless it is among them. The first reason is the summary,
 * if there is none yet. */
void inquiry_accuse(struct inquiry *inquiry, int32_t rank, profile_path_id path, const char *format,
                    ...) G_GNUC_PRINTF(4, 5);

/* Sets the summary, unless there is one. */
void inquiry_conclude(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);

void inquiry_note(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
