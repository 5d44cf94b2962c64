/* What the records that were read do not hold. */
#ifndef ODDRANK_RECORDS_RECORDS_H
#define ODDRANK_RECORDS_RECORDS_H

#include "graphs/model/profile.h"

typedef struct blind_spots {
    rankset *snapshots; /* whose record is a copy from before their end */
    int64_t least_age_ns;
    int64_t most_age_ns;
    rankset *lossy; /* whose record was full */
    int64_t lost_calls;
    int64_t lost_requests;
    int64_t lost_communicators;
    int64_t lost_messages;
    const char *stripped; /* a binary that makes many calls from code with no names, or NULL */
} blind_spots;

blind_spots *blind_spots_new(const profile *job, uint64_t now_unix_ns);
void blind_spots_free(blind_spots *spots);

#endif
