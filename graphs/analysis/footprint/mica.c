#include <inttypes.h>

#include "graphs/analysis/footprint/footprint.h"
#include "graphs/base/error.h"
#include "graphs/base/outputs.h"

static gboolean write_spans(outputs *files, const char *folder, const char *name,
                            const struct profile_rank *rank, enum record_span span, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    FILE *stream = NULL;
    for (size_t i = 0; i < rank->common->footprint_count; i++) {
        if (rank->common->footprints[i].span != span)
            continue;
        if (!stream && !(stream = outputs_open(files, path, error)))
            return FALSE;
        for (size_t count = 0; count < FOOTPRINT_COUNTS; count++)
            fprintf(stream, "%" PRId64 "%c", footprint_value(&rank->common->footprints[i], count),
                    count + 1 < FOOTPRINT_COUNTS ? ' ' : '\n');
    }
    return TRUE;
}

static gboolean write_rank(outputs *files, const char *folder, const struct profile_rank *rank,
                           GError **error)
{
    return outputs_make_folder(files, folder, error) &&
           write_spans(files, folder, "memfootprint_full_int_pin.out", rank, RECORD_SPAN_RUN,
                       error) &&
           write_spans(files, folder, "memfootprint_phases_int_pin.out", rank, RECORD_SPAN_INTERVAL,
                       error);
}

gboolean mica_write(const profile *job, const char *function G_GNUC_UNUSED, const char *folder,
                    GError **error)
{
    size_t ranks = profile_rank_count(job);
    for (size_t i = 0; i < ranks; i++)
        if (!footprint_of(profile_rank_at(job, i)))
            return graphs_fail(error, GRAPHS_ERROR_USAGE,
                               "%s: holds no footprint, which `oddrank exact -a footprint` adds "
                               "when the program ends",
                               profile_rank_at(job, i)->file);
    g_autoptr(outputs) files = outputs_new();
    if (!outputs_make_folder(files, folder, error))
        return FALSE;
    for (size_t i = 0; i < ranks; i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        g_autofree char *own = g_strdup_printf("%s/rank-%d", folder, rank->header.rank);
        if (!write_rank(files, ranks == 1 ? folder : own, rank, error))
            return FALSE;
    }
    return outputs_commit(files, error);
}
