/* What the threads of each rank shared: who with whom, in which data, and at which places.
 * Volumes are nanoseconds of CPU time. docs/sharing.md has the definitions. */
#ifndef ODDRANK_SHARING_SHARING_H
#define ODDRANK_SHARING_SHARING_H

#include "graphs/analysis/analysis.h"
#include "graphs/analysis/wrappers.h"

struct sharing_volume {
    int64_t of[RECORD_SHARING_KINDS];
};

/* The first three are symmetric. In the others a row is the thread that stored first. */
enum sharing_view {
    SHARING_ALL,
    SHARING_TRUE,
    SHARING_FALSE,
    SHARING_READ_AFTER_WRITE,
    SHARING_WRITE_AFTER_WRITE,
    SHARING_VIEWS
};

/* "all", "true", "false", "read_after_write" or "write_after_write". */
const char *sharing_view_name(enum sharing_view view);

int64_t sharing_amount(const struct sharing_volume *volume, enum sharing_view view);

/* From 0 to 1: of the volume itself, and of another one. */
double sharing_fraction(const struct sharing_volume *volume, enum sharing_view view);
double sharing_share(const struct sharing_volume *part, const struct sharing_volume *whole);

/* A global, the heap blocks of one call path, the stacks, or all other memory. */
struct shared_data {
    enum record_memory memory; /* 0 for other memory */
    profile_path_id path;      /* the allocation; or one frame, whose function is a global's name */
    uint64_t first_offset;     /* the range in which accesses were seen to start */
    uint64_t last_offset;
    uint64_t size; /* of the largest heap block */
    struct allocation allocation;
};

/* A volume, in ns, by the batch of samples that found it. */
struct sharing_batches {
    double all[RECORD_SHARING_BATCHES];
    double false_part[RECORD_SHARING_BATCHES];
    int64_t sightings;
};

struct sharing_pair {
    profile_path_id store;
    profile_path_id access;
    struct sharing_volume volume;
};

struct shared_object {
    struct shared_data data;
    bool has_neighbour; /* the accesses went to two things in one line, perhaps two like blocks */
    struct shared_data neighbour;
    struct sharing_volume volume;
    struct sharing_batches batches;
    int64_t loops;        /* the CPU time of the loops that touch it; 0 in records without that */
    GPtrArray *conflicts; /* of struct record_conflict, borrowed: those that are false sharing */
    rankset *threads;     /* their places in the matrices */
    rankset *ranks;
    GArray *pairs; /* of struct sharing_pair, by falling volume; at least one */
};

/* How closely the threads were looked at, in ns. All 0 in records that do not say. */
struct sharing_effort {
    double judged[RECORD_SHARING_BATCHES];
    double period; /* the longest */
    double watched;
    double watched_squares;
};

struct sharing_summary {
    int64_t judged; /* the CPU time that was looked at */
    struct sharing_volume volume;
    struct sharing_batches batches;
    int64_t loops;
    struct sharing_effort effort;
    GPtrArray *objects; /* of struct shared_object, by falling volume */
};

/* The part of the CPU time that sharing holds up, as far as the record tells. */
double sharing_cost(const struct sharing_summary *summary);

struct rank_sharing {
    const struct profile_rank *rank;
    GArray *threads; /* of struct record_sharer: the main thread, then in the order of their ids */
    struct sharing_summary summary;
};

typedef struct sharing {
    GArray *ranks; /* of struct rank_sharing, in rising order; at least one */
    struct sharing_summary whole;
} sharing;

/* Of the `shown` ranks, or of all if that is NULL. NULL if the analysis ran on none of them. */
sharing *sharing_new(const profile *job, const rankset *shown);
void sharing_free(sharing *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sharing, sharing_free)

/* For sorting them, the one that shares most first. */
int rank_sharing_order(const void *first, const void *second);

/* A row for each of own->threads, one after the other. The caller frees it. */
int64_t *sharing_matrix(const struct rank_sharing *own, enum sharing_view view);

extern const struct owned_metric sharing_metrics[];

/* How many of its first objects are worth a change to the program. */
size_t sharing_count_notable(const struct sharing_summary *whole);

void sharing_write(page *out, const report *found, const void *result);

/* Its result is a sharing. */
extern const struct analysis sharing_analysis;

#endif
