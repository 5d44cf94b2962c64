/* The ranks of a host keep their records in memory that they share, and take turns to write one
 * file for all. The first to come finds the job's folder for the others. */
#ifndef ODDRANK_RECORD_HOST_H
#define ODDRANK_RECORD_HOST_H

#include "plugin/record/roster.h"
#include "plugin/record/storage.h"

struct host_request {
    const char *job;
    struct job_place place;
    enum storage_mode mode;
    size_t region_size; /* whole pages */
    uint32_t interval_ms;
    uint64_t settings; /* a hash of what else the ranks must have in common */
    /* For the first rank: opens the output folder. False if it is no place for host files. */
    bool (*open_folder)(const struct host_request *request);
};

/* Moves the region into shared memory, and returns the folder, whose `record` is the host's file.
 * After a failure, which gets no warning, the region may or may not have been moved. */
const struct job_folder *host_join(const struct host_request *request);

/* Takes the rank out of the file. Its region must then be moved. */
void host_leave(void);

/* As storage_flush(). A rank that has only come to the next stage of a healthy run leaves the
 * writing to the last one that gets there. */
bool host_flush(enum storage_urgency urgency);

#endif
