/* What a source of ranks hands out, be it a folder of records or a merged profile. */
#ifndef ODDRANK_IO_RECORD_FEED_ITEM_H
#define ODDRANK_IO_RECORD_FEED_ITEM_H

#include "graphs/base/rankset.h"
#include "graphs/io/record/record.h"

#define FEED_END INT32_MAX

/* One rank, with either a record or a failure. */
struct feed_item {
    int32_t rank; /* FEED_END after the last */
    record *stored;
    GError *failure;
    const char *cause; /* the end of its message, which names no folder */
    guint input;       /* the feed's own */
    guint folder;
};

static inline void feed_item_clear(struct feed_item *item)
{
    record_free(item->stored);
    g_clear_error(&item->failure);
    *item = (struct feed_item){.rank = FEED_END};
}

/* What the sources say of the job as a whole. Each adds to it. */
struct feed_facts {
    rankset *cover; /* the ranks that were sought, found or not */
    bool timed_out;
    bool was_stopped;
    GHashTable *notes; /* a set of texts that name no folder, and so can travel with a profile */
    struct binaries *binaries;
    bool wants_binaries; /* from the disk too, as records with a function profile are named */
};

#endif
