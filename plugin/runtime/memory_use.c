#include "plugin/runtime/memory_use.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/record/region.h"
#include "plugin/runtime/limits.h"
#include "plugin/support/files.h"
#include "plugin/support/kept_files.h"

enum { KB = 1024 };

/* The kernel takes long to sum up what all processes use. So that is read only once in so many
 * heartbeats, unless half of the limit is used or this process has moved by such a share of it. */
enum { BEATS_PER_SUM = 4, NOTABLE_SHARE = 256 };

static const struct hierarchy {
    const char *line; /* in /proc/self/cgroup */
    const char *root;
    const char *limit_file;
    const char *used_keys[2]; /* in memory.stat: what cannot be reclaimed, unlike file caches */
} hierarchies[] = {
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", {"total_rss ", "total_shmem "}},
    {"0::", "/sys/fs/cgroup", "memory.max", {"anon ", "shmem "}},
};

static const struct hierarchy *limiting; /* NULL if the host's memory is the limit */
static char statistics_path[PATH_MAX + 32];

struct memory_mapped memory_mapped;

static uint64_t number_in_file(const char *path, const char *key)
{
    char text[256];
    file_read_start(path, text, sizeof text);
    return number_after(text, key);
}

static void search_groups(const struct hierarchy *hierarchy, const char *group)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%.*s/", hierarchy->root, (int)strcspn(group, "\n"), group);
    for (char *slash; (slash = strrchr(folder + strlen(hierarchy->root), '/'));) {
        *slash = '\0';
        char path[sizeof statistics_path];
        snprintf(path, sizeof path, "%s/%s", folder, hierarchy->limit_file);
        uint64_t limit = number_in_file(path, "");
        if (limit && limit < record_header->memory_limit_bytes) {
            record_header->memory_limit_bytes = limit;
            limiting = hierarchy;
            snprintf(statistics_path, sizeof statistics_path, "%s/memory.stat", folder);
        }
    }
}

void memory_use_start(void)
{
    limiting = NULL;
    record_header->memory_limit_bytes = number_in_file("/proc/meminfo", "MemTotal:") * KB;
    char groups[4096];
    file_read_start("/proc/self/cgroup", groups, sizeof groups);
    for (size_t i = 0; i < COUNT_OF(hierarchies); i++) {
        const char *line = strstr(groups, hierarchies[i].line);
        if (line)
            search_groups(&hierarchies[i], line + strlen(hierarchies[i].line));
    }
}

static uint64_t used_bytes(void)
{
    char text[4096];
    kept_file_read(limiting ? statistics_path : "/proc/meminfo", text, sizeof text);
    if (!limiting)
        return record_header->memory_limit_bytes - number_after(text, "MemAvailable:") * KB;
    return number_after(text, limiting->used_keys[0]) + number_after(text, limiting->used_keys[1]);
}

void memory_use_note(void)
{
    static uint64_t beats, resident_at_sum;
    enum { SIZE, RESIDENT, DATA = 5, FIELDS };
    char line[256], *rest = line;
    uint64_t bytes[FIELDS];
    kept_file_read("/proc/self/statm", line, sizeof line);
    for (size_t i = 0; i < FIELDS; i++)
        bytes[i] = strtoull(rest, &rest, 10) * (uint64_t)getpagesize();
    memory_mapped = (struct memory_mapped){bytes[SIZE], bytes[DATA]};
    uint64_t resident = bytes[RESIDENT];
    STORE(record_header->resident_bytes, resident);
    uint64_t limit = record_header->memory_limit_bytes;
    uint64_t moved = MINIMUM(resident - resident_at_sum, resident_at_sum - resident);
    if (beats++ % BEATS_PER_SUM == 0 || record_header->memory_used_bytes > limit / 2 ||
        moved > limit / NOTABLE_SHARE) {
        resident_at_sum = resident;
        STORE(record_header->memory_used_bytes, used_bytes());
    }
    limits_note_heartbeat(limiting != NULL);
}
