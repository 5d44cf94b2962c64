#include "plugin/support/kept_files.h"

#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/support/files.h"

enum {
    KEPT_LIMIT = 32,
    STALE_READS = 1024, /* of other files; then one gives up its room */
    /* The low numbers stay free, in case the program lowers its limit on descriptors. */
    LOWEST_DESCRIPTOR = 128,
};

static struct kept_file {
    uint64_t key; /* 0 if unused */
    uint64_t read_at;
    int descriptor;
} files[KEPT_LIMIT];
static uint64_t reads;
static THREAD_LOCAL bool is_keeper;

void kept_files_start(void)
{
    memset(files, 0, sizeof files);
    is_keeper = true;
}

static void drop(struct kept_file *file)
{
    if (file->key)
        file_close(file->descriptor);
    *file = (struct kept_file){0};
}

/* NULL if it cannot be kept. */
static struct kept_file *find(const char *path)
{
    uint64_t key = hash_add_bytes(0, path, strlen(path)) | 1;
    struct kept_file *stalest = files;
    for (struct kept_file *file = files; file < files + KEPT_LIMIT; file++) {
        if (file->key == key)
            return file;
        if (file->read_at < stalest->read_at)
            stalest = file;
    }
    int opened =
        !stalest->key || reads - stalest->read_at > STALE_READS ? file_open(path, O_RDONLY) : -1;
    if (opened < 0)
        return NULL;
    drop(stalest);
    stalest->descriptor = (int)syscall(SYS_fcntl, opened, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    stalest->key = stalest->descriptor < 0 ? 0 : key;
    file_close(opened);
    return stalest->key ? stalest : NULL;
}

void kept_file_read(const char *path, char *buffer, size_t size)
{
    struct kept_file *file = is_keeper ? find(path) : NULL;
    long count = file ? syscall(SYS_pread64, file->descriptor, buffer, size - 1, 0L) : 0;
    if (is_keeper)
        reads++;
    if (count > 0) {
        buffer[count] = '\0';
        file->read_at = reads;
        return;
    }
    /* A thread may have ended, and another have its id. */
    if (file)
        drop(file);
    file_read_start(path, buffer, size);
}
