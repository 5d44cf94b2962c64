#include "tools/exact/record.h"

#include <unistd.h>

#include "graphs/base/error.h"
#include "plugin/record/job_folder.h"
#include "plugin/support/files.h"
#include "tools/run/jobs.h"

static bool make_record(const struct job_folder *folder)
{
    int file = file_open(folder->record, O_WRONLY | O_CREAT | O_EXCL);
    return file >= 0 && file_close(file);
}

char *exact_record_claim(const char *folder, struct job_place place, GError **error)
{
    char job[32];
    job_name(job, sizeof job, place.size, (uint64_t)g_get_real_time() * 1000);
    g_autofree char *output = run_absolute_folder(folder);
    struct job_folder claimed;
    if (g_mkdir_with_parents(output, 0777) == 0 &&
        job_folder_claim(&claimed, output, job, place, make_record))
        return g_strdup(claimed.record);
    graphs_set_errno(error, folder, "write a record there");
    return NULL;
}
