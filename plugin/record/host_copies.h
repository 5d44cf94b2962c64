/* Writes the records of all of the host's ranks to one file, whole or not at all, as copies.h does
 * for one rank. All are safe in signal handlers, and set errno if they fail. */
#ifndef ODDRANK_RECORD_HOST_COPIES_H
#define ODDRANK_RECORD_HOST_COPIES_H

#include "plugin/record/roster.h"

struct host_copy {
    const char *path;
    uint32_t lease;
    uint32_t interval_ms; /* the part of a record's heartbeat interval that snapshots add */
    bool is_synced;
    /* What the file then says. */
    struct host_survey survey;
    uint64_t size;
    bool is_in_place; /* it was changed or removed, which a later lease cannot prevent */
};

/* Also fails if the lease is overtaken. A file that would hold no rank is removed. */
bool host_copy_replace(struct host_copy *copy);

/* Overwrites only the headers' signs of life and endings, which needs no room on the disk. */
bool host_copy_refresh_headers(struct host_copy *copy);

#endif
