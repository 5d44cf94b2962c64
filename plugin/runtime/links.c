#include "plugin/runtime/links.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "plugin/record/storage.h"
#include "plugin/runtime/siblings.h"
#include "plugin/support/files.h"

/* An older file was left by an earlier job. It allows for clocks that differ. */
#define LEFTOVER_NS (60 * NS_PER_SECOND)

enum { LINK_LIMIT = 256, PATH_SIZE = PATH_MAX + 512 };

struct link {
    uint64_t key;
    enum link_side side;
    uint32_t holders;
    bool is_lasting; /* it counts even without holders */
    uint64_t opened_unix_ns;
    uint64_t met_unix_ns; /* the opening after which the other side was last seen */
};

static struct link links[LINK_LIMIT];
static size_t link_count;
static bool has_overflowed;

/* The latest progress that is known here. Passing it on never makes it later, so no echo is taken
 * for progress. */
static uint64_t stamp;

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* Where the launcher cannot be told, unrelated families may share a key. They then end later. */
uint64_t links_family_key(void)
{
    const char *name_space = variable("PMIX_NAMESPACE");
    if (strstr(name_space, "prterun-") == name_space) /* Open MPI 5 */
        return hash_add_bytes(0, name_space, strcspn(name_space, "@"));
    const char *launch = variable("OMPI_MCA_orte_precondition_transports");
    if (!*launch || name_space[strspn(name_space, "0123456789")])
        launch = *record_header->run ? record_header->run : variable("SLURM_JOB_ID");
    return hash_add_bytes(0, launch, strlen(launch));
}

static bool is_in_use(const struct link *link)
{
    return LOAD(link->holders) || LOAD(link->is_lasting);
}

static struct link *find_place(uint64_t key, enum link_side side)
{
    struct link *unused = link_count < LINK_LIMIT ? &links[link_count] : NULL;
    for (struct link *link = links; link < links + link_count; link++) {
        if (link->key == key && link->side == side)
            return link;
        if (!is_in_use(link))
            unused = link;
    }
    return unused;
}

struct link *link_open(uint64_t key, enum link_side side)
{
    struct link *link = find_place(key, side);
    if (!link) {
        STORE(has_overflowed, true);
        return NULL;
    }
    STORE(link->key, key);
    STORE(link->side, side);
    STORE(link->opened_unix_ns, clock_ns(CLOCK_REALTIME));
    link_hold(link);
    if (link == links + link_count)
        STORE(link_count, link_count + 1);
    return link;
}

void link_hold(struct link *link)
{
    if (link)
        FETCH_ADD(link->holders, 1);
}

void link_release(struct link *link, bool is_disconnected)
{
    if (!link)
        return;
    if (!is_disconnected)
        STORE(link->is_lasting, true);
    FETCH_ADD(link->holders, -1);
}

/* Without a link, the file that the linked ranks of this job have in common. */
static int open_stamp(const struct link *link, enum link_side side, int flags)
{
    char path[PATH_SIZE];
    const char *job = storage_job_folder(), *slash = strrchr(job, '/');
    if (link && slash)
        snprintf(path, sizeof path, "%.*s/.link-%016" PRIx64 "-%d", (int)(slash - job), job,
                 hash_add(LOAD(link->key), geteuid()), (int)side);
    else
        snprintf(path, sizeof path, "%s/.link", job);
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, path,
                                  flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_nlink == 1)
        return descriptor;
    file_close(descriptor);
    return -1;
}

static uint64_t read_stamp(const struct link *link, enum link_side side)
{
    uint64_t found = 0;
    int descriptor = open_stamp(link, side, O_RDONLY);
    if (descriptor >= 0) {
        file_read(descriptor, &found, sizeof found);
        file_close(descriptor);
    }
    return found < INT64_MAX ? found : 0;
}

static void learn(uint64_t found)
{
    if (found > stamp)
        stamp = found;
}

/* Several jobs may be on one side, and write the same file. */
static void share(const struct link *link, enum link_side side)
{
    uint64_t found = read_stamp(link, side);
    learn(found);
    int descriptor = found < stamp && file_may_reach(sizeof stamp)
                         ? open_stamp(link, side, O_WRONLY | O_CREAT)
                         : -1;
    if (descriptor >= 0) {
        file_write(descriptor, &stamp, sizeof stamp);
        file_close(descriptor);
    }
}

/* False if the rank may be waiting for a side that has never shown itself. */
static bool exchange(struct link *link)
{
    enum link_side side = LOAD(link->side);
    uint64_t opened_unix_ns = LOAD(link->opened_unix_ns);
    uint64_t found = read_stamp(link, side == LINK_HOST ? LINK_GUEST : LINK_HOST);
    if (found + LEFTOVER_NS > opened_unix_ns)
        link->met_unix_ns = opened_unix_ns;
    learn(found);
    share(link, side);
    return link->met_unix_ns == opened_unix_ns || !LOAD(link->holders);
}

bool links_exchange(bool has_worked, uint64_t timeout_ns)
{
    size_t count = LOAD(link_count);
    if (!count)
        return false;
    SET_BITS(record_header->flags, RECORD_LINKED);
    uint64_t before = stamp;
    if (has_worked || siblings_have_worked(timeout_ns)) {
        stamp++;
        learn(clock_ns(CLOCK_REALTIME));
    }
    if (record_header->world_size > 1)
        share(NULL, LINK_HOST);
    bool sees_all = !LOAD(has_overflowed);
    for (struct link *link = links; link < links + count; link++)
        if (is_in_use(link))
            sees_all &= exchange(link);
    region_set_flag(RECORD_LINK_UNSEEN, !sees_all);
    return stamp != before;
}
