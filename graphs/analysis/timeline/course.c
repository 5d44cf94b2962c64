#include "graphs/analysis/timeline/course.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/base/statistics.h"

enum { MOST_BLAMED = 16 };

static void add_suspects(rankset *blamed, const GArray *suspects)
{
    for (guint i = 0; i < suspects->len && rankset_count(blamed) < MOST_BLAMED; i++)
        rankset_add(blamed, g_array_index(suspects, struct suspect, i).rank);
}

static rankset *find_blamed(const struct verdict *verdict)
{
    rankset *blamed = rankset_new();
    if (verdict->suspects->len)
        rankset_add(blamed, g_array_index(verdict->suspects, struct suspect, 0).rank);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        if (finding->since_ns)
            add_suspects(blamed, finding->suspects);
    }
    add_suspects(blamed, verdict->suspects);
    return blamed;
}

struct course *course_new(const report *found)
{
    g_autofree size_t *ranks = g_new(size_t, found->records->len);
    size_t count = 0;
    for (size_t i = 0; i < profile_rank_count(found->job); i++) {
        const struct profile_rank *rank = profile_rank_at(found->job, i);
        if (profile_rank_entry_count(rank, RECORD_WINDOWS) &&
            rankset_contains(found->shown, rank->header.rank))
            ranks[count++] = i;
    }
    timeline *axis = count ? timeline_new(found->job) : NULL;
    if (!axis)
        return NULL;
    struct course *course = g_new(struct course, 1);
    *course = (struct course){axis, steps_find(axis), count, g_steal_pointer(&ranks),
                              find_blamed(found->verdict)};
    return course;
}

void course_free(struct course *course)
{
    timeline_free(course->axis);
    g_free(course->ranks);
    rankset_free(course->blamed);
    g_free(course);
}

const char *measure_key(enum measure measure)
{
    static const char *const keys[MEASURES] = {
        [MEASURE_MPI] = "mpi_permille",
        [MEASURE_COMPUTING] = "computing_permille",
        [MEASURE_BLOCKED] = "blocked_permille",
        [MEASURE_NO_CORE] = "no_core_permille",
        [MEASURE_NO_CORE_IN_MPI] = "no_core_in_mpi_permille",
        [MEASURE_CALLS] = "calls",
        [MEASURE_COLLECTIVES] = "collectives",
        [MEASURE_READ] = "read_bytes",
        [MEASURE_WRITTEN] = "written_bytes",
        [MEASURE_RESIDENT] = "resident_bytes",
    };
    return keys[measure];
}

struct measures course_measure(const struct course *course, size_t rank, struct span span)
{
    struct timeline_sums sums = timeline_sum(course->axis, rank, span);
    double covered = sums.covered_ns;
    if (covered <= 0)
        return (struct measures){0};
    return (struct measures){
        .is_known = true,
        .of[MEASURE_MPI] = PERMILLE * fraction_of(sums.mpi_ns, covered),
        .of[MEASURE_COMPUTING] = PERMILLE * fraction_of(sums.computing_ns, covered),
        .of[MEASURE_BLOCKED] = PERMILLE * fraction_of(sums.blocked_ns, covered),
        .of[MEASURE_NO_CORE] = PERMILLE * fraction_of(sums.coreless_ns, covered),
        .of[MEASURE_NO_CORE_IN_MPI] = PERMILLE * fraction_of(sums.coreless_mpi_ns, covered),
        .of[MEASURE_CALLS] = sums.calls,
        .of[MEASURE_COLLECTIVES] = sums.collectives,
        .of[MEASURE_READ] = sums.read_bytes,
        .of[MEASURE_WRITTEN] = sums.written_bytes,
        .of[MEASURE_RESIDENT] = timeline_resident(course->axis, rank, span.to),
    };
}

static void summary_add(struct summary *sum, struct measures own)
{
    sum->ranks += own.is_known;
    for (size_t m = 0; m < MEASURES; m++) {
        sum->mean.of[m] += own.of[m];
        sum->most.of[m] = MAX(sum->most.of[m], own.of[m]);
    }
}

struct summary *course_summarize(const struct course *course, const size_t *ranks, size_t count,
                                 const struct span *spans, size_t span_count)
{
    struct summary *all = g_new0(struct summary, span_count);
    for (size_t i = 0; i < count; i++)
        for (size_t s = 0; s < span_count; s++)
            summary_add(&all[s], course_measure(course, ranks[i], spans[s]));
    for (size_t s = 0; s < span_count; s++) {
        all[s].mean.is_known = all[s].most.is_known = all[s].ranks > 0;
        for (size_t m = 0; all[s].ranks && m < MEASURES; m++)
            all[s].mean.of[m] /= (double)all[s].ranks;
    }
    return all;
}

void series_add(GString *series, bool is_known, double value)
{
    char item[24] = "null";
    if (is_known)
        g_snprintf(item, sizeof item, "%" PRId64, (int64_t)CLAMP(value + 0.5, 0, 0x1p62));
    if (series->len)
        g_string_append_c(series, ' ');
    g_string_append(series, item);
}

json_t *series_finish(GString *series)
{
    g_autofree char *text = g_string_free(series, false);
    return json_string_nocheck(text);
}
