/* Prints a source's waste by function, for tests and benchmarks.
 *
 *     show_waste METRIC SOURCE [lines]
 *
 *     weight time|bytes
 *     whole WASTED MARGIN                                 as in the report, if it has a figure
 *     site FUNCTION WASTED APPROXIMATE SAMPLES JUDGED     the fractions in percent; * for all
 *     pair FIRST SECOND SHARE                             the largest first
 *
 * A path's function is its innermost that is an MPI call, or in a C file of the program's.
 * With `lines`, the report's lines take the place of functions, and instead of the pairs comes
 *
 *     top SHARE LINE                                      as in the report, the largest first */
#include <stdio.h>
#include <string.h>

#include "graphs/analysis/waste/groups.h"
#include "graphs/io/load.h"
#include "graphs/model/profile.h"
#include "graphs/render/words.h"

enum { WASTED, APPROXIMATE, JUDGED, SHARES, SQUARES, METRICS };

struct row {
    char *name;
    double values[METRICS];
};

static bool takes_lines;

static const char *function_of(const profile *job, profile_path_id id)
{
    if (takes_lines && id != PROFILE_ROOT) {
        profile_path_id own = words_own_path(job, id);
        g_autofree char *line = words_code(job, own == PROFILE_ROOT ? id : own);
        return g_intern_string(line);
    }
    for (; id != PROFILE_ROOT; id = profile_path_at(job, id)->parent) {
        const struct profile_frame *frame = profile_path_at(job, id)->frame;
        if (frame->kind == PROFILE_FRAME_CALL ||
            (frame->file && g_str_has_suffix(frame->file, ".c") &&
             !g_str_has_prefix(frame->module, "lib")))
            return frame->routine;
    }
    return "?";
}

static double *values_of(GArray *rows, const char *name)
{
    guint i = 0;
    while (i < rows->len && strcmp(g_array_index(rows, struct row, i).name, name) != 0)
        i++;
    if (i == rows->len)
        g_array_append_vals(rows, &(struct row){.name = g_strdup(name)}, 1);
    return g_array_index(rows, struct row, i).values;
}

static int by_waste(const void *a, const void *b)
{
    double left = ((const struct row *)a)->values[WASTED];
    double right = ((const struct row *)b)->values[WASTED];
    return (left < right) - (left > right);
}

static void gather(const profile *job, const char *kind, GArray *sites, GArray *pairs)
{
    static const char *const suffixes[] = {"", "_approximate", "_judged", "_shares", "_squares"};
    for (size_t which = 0; which < METRICS; which++) {
        g_autofree char *name = g_strconcat(kind, suffixes[which], NULL);
        const struct profile_metric *metric = profile_find_metric(job, name);
        for (size_t i = 0; metric && i < profile_series_count(metric); i++) {
            const struct profile_series *series = profile_series_at(metric, i);
            const char *first = function_of(job, series->path);
            g_autofree char *pair =
                g_strjoin(" ", first, function_of(job, series->second_path), NULL);
            double value = (double)profile_series_total(metric, series);
            values_of(sites, "*")[which] += value;
            values_of(sites, first)[which] += value;
            if (which <= APPROXIMATE && !takes_lines)
                values_of(pairs, pair)[WASTED] += value;
        }
    }
}

static void show_whole(const profile *job, const char *name)
{
    static const char *const kinds[] = {"dead_stores", "silent_stores", "silent_loads"};
    for (enum waste_kind kind = 0; kind < WASTE_KINDS; kind++) {
        waste *found = strcmp(name, kinds[kind]) == 0 ? waste_new(job, kind, NULL) : NULL;
        if (found && found->whole.is_known)
            printf("whole %.1f %.1f\n", 100 * found->whole.fraction, 100 * found->whole.margin);
        const GPtrArray *lines = found ? waste_groups_by(found->groups, WASTE_BY_LINE) : NULL;
        for (guint i = 0; takes_lines && lines && i < lines->len; i++) {
            const struct waste_group *line = lines->pdata[i];
            printf("top %.1f %s\n", 100 * line->weight, line->label);
        }
        waste_free(found);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    takes_lines = argc == 4 && strcmp(argv[3], "lines") == 0;
    g_autoptr(profile) job = argc == 3 || takes_lines ? profile_load(argv[2], NULL, &error) : NULL;
    const struct profile_metric *metric = job ? profile_find_metric(job, argv[1]) : NULL;
    if (!metric) {
        fprintf(stderr, "%s\n", error ? error->message : "no such metric");
        return 2;
    }
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(struct row));
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct row));
    gather(job, argv[1], sites, pairs);
    g_array_sort(pairs, by_waste);
    printf("weight %s\n", metric->unit == RECORD_UNIT_BYTES ? "bytes" : "time");
    show_whole(job, argv[1]);
    for (guint i = 0; i < sites->len; i++) {
        const struct row *site = &g_array_index(sites, struct row, i);
        const double *sum = site->values;
        printf("site %s %.1f %.1f %.0f %.0f\n", site->name, 100 * sum[WASTED] / sum[JUDGED],
               100 * sum[APPROXIMATE] / sum[JUDGED],
               sum[SHARES] * sum[SHARES] / sum[SQUARES] / 1000, sum[JUDGED]);
    }
    const double *all = values_of(sites, "*");
    for (guint i = 0; i < pairs->len; i++) {
        const struct row *pair = &g_array_index(pairs, struct row, i);
        printf("pair %s %.1f\n", pair->name,
               100 * pair->values[WASTED] / (all[WASTED] + all[APPROXIMATE]));
    }
    return 0;
}
