#include "plugin/record/joining.h"

#include <sys/resource.h>

#include "plugin/record/host.h"
#include "plugin/record/mapping.h"
#include "plugin/record/naming.h"
#include "plugin/record/output_folder.h"
#include "plugin/support/files.h"
#include "plugin/support/valgrind.h"

/* From this size on, a file for each rank weighs on a shared file system. */
enum { MANY_RANKS = 64 };

/* Writing for a host takes address space, which a rank may have used up just when it matters. */
static bool can_write_for_host(void)
{
    struct rlimit limit;
    return !is_under_valgrind() && getrlimit(RLIMIT_AS, &limit) == 0 &&
           limit.rlim_cur == RLIM_INFINITY;
}

bool joining_is_wanted(enum storage_mode mode, int job_size)
{
    bool is_by_size =
        mode == STORAGE_SNAPSHOTS || (mode == STORAGE_AUTOMATIC && !output_folder_is_local());
    return (is_by_size ? job_size >= MANY_RANKS : mode == STORAGE_HOST_SNAPSHOTS && job_size > 1) &&
           can_write_for_host();
}

/* Only now may it turn out to be on a local disk. */
static bool open_folder(const struct host_request *request)
{
    return (!output_folder_is_unopened() || output_folder_open(output_folder_path())) &&
           joining_is_wanted(request->mode, record_header->world_size);
}

bool joining_try(enum storage_mode mode, const char *job, struct job_place place,
                 uint64_t interval_ns, uint64_t settings)
{
    struct host_request request = {.job = job,
                                   .place = place,
                                   .mode = mode,
                                   .region_size = mapping_size_in_pages(),
                                   .interval_ms = (uint32_t)(interval_ns / NS_PER_MS),
                                   .settings = hash_add(settings, file_permissions()),
                                   .open_folder = open_folder};
    const struct job_folder *folder = host_join(&request);
    if (!folder)
        return false;
    mapping_advise();
    naming_adopt(folder, roster_own_seat == roster->seats);
    return true;
}
