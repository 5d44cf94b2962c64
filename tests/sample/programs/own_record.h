/* A recorded program's view of its record, so that it can wait for the recorder and need not guess
 * how long that takes. */
#ifndef ODDRANK_TESTS_SAMPLE_OWN_RECORD_H
#define ODDRANK_TESTS_SAMPLE_OWN_RECORD_H

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugin/record/format.h"

/* The test's time limit ends a wait in vain. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    usleep(20000)

typedef const volatile struct record_task live_task;

static inline const char *map_record(int rank)
{
    enum { MOST_BYTES = 64 << 20 };
    char pattern[4096];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*/rank-%d.rec", getenv("ODDRANK_DIR"), rank);
    AWAIT(glob(pattern, 0, NULL, &found) == 0); // NOLINT(concurrency-mt-unsafe): it has no tilde
    /* It stays open, since closing it could drop a lock that the recorder holds. */
    int file = open(found.gl_pathv[0], O_RDONLY);
    const char *record = mmap(NULL, MOST_BYTES, PROT_READ, MAP_SHARED, file, 0);
    if (record == MAP_FAILED)
        abort();
    globfree(&found);
    return record;
}

static inline live_task *find_task(const char *record, int tid)
{
    const volatile struct record_header *header = (const void *)record;
    const volatile struct record_section *section;
    for (uint32_t at = header->header_size; at < header->used; at += section->size) {
        section = (const void *)(record + at);
        if (!section->size)
            break;
        for (size_t start = sizeof *section;
             section->type == RECORD_TASKS && start + section->entry_size <= section->size;
             start += section->entry_size) {
            live_task *task = (const void *)(record + at + start);
            if (task->state && task->tid == tid)
                return task;
        }
    }
    return NULL;
}

/* A thread's account, once the recorder has opened it. */
static inline live_task *await_task(int rank, int tid)
{
    const char *record = map_record(rank);
    live_task *task;
    AWAIT((task = find_task(record, tid)));
    return task;
}

#endif
