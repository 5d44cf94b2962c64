/* The course of a run, as a report shows it. */
#ifndef ODDRANK_TIMELINE_COURSE_H
#define ODDRANK_TIMELINE_COURSE_H

#include "graphs/analysis/analysis.h"
#include "graphs/model/steps.h"

struct course {
    timeline *axis;
    struct steps steps;
    size_t rank_count; /* at least 1 */
    size_t *ranks;     /* the profile_rank_at() indices of the shown ranks that have windows */
    rankset *blamed;   /* the first few suspects, of the verdict and of findings with an onset */
};

/* NULL if no shown rank has a window. */
struct course *course_new(const report *found);
void course_free(struct course *course);

static inline int32_t course_rank(const struct course *course, size_t index)
{
    return profile_rank_at(course->axis->job, index)->header.rank;
}

enum measure {
    /* In thousandths of the time that the rank's windows cover. */
    MEASURE_MPI,
    MEASURE_COMPUTING,
    MEASURE_BLOCKED,
    MEASURE_NO_CORE,
    MEASURE_NO_CORE_IN_MPI,
    /* Sums. */
    MEASURE_CALLS,
    MEASURE_COLLECTIVES,
    MEASURE_READ,
    MEASURE_WRITTEN,
    /* At the end of the span. */
    MEASURE_RESIDENT,
    MEASURES,
};

#define PERMILLE 1000.0

/* "mpi_permille", "calls" and so on. */
const char *measure_key(enum measure measure);

struct measures {
    bool is_known; /* the rank lived in the span */
    double of[MEASURES];
};

struct measures course_measure(const struct course *course, size_t rank, struct span span);

/* Of those ranks that lived in a span. */
struct summary {
    size_t ranks;
    struct measures mean, most;
};

/* Of `count` ranks, for each of the spans. For g_free(). */
struct summary *course_summarize(const struct course *course, const size_t *ranks, size_t count,
                                 const struct span *spans, size_t span_count);

/* A series is a text with an item for each window, and spaces between them. A line for each number
 * would make the JSON of a large job several times as long. */
void series_add(GString *series, bool is_known, double value);

/* Frees the series. */
json_t *series_finish(GString *series);

#endif
