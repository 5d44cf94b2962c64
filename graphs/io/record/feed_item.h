/* What a source of ranks hands out, be it a folder of records or a merged profile. */
#ifndef ODDRANK_IO_RECORD_FEED_ITEM_H
#define ODDRANK_IO_RECORD_FEED_ITEM_H

#include "graphs/base/rankset.h"
#include "graphs/io/record/record.h"
#include "graphs/model/tree.h"
#include "graphs/symbols/name_table.h"

#define FEED_END INT32_MAX

/* One rank, with either a record or a failure. */
struct feed_item {
    int32_t rank; /* FEED_END after the last */
    record *stored;
    GError *failure;
    const char *cause; /* the end of its message, which names no folder */
    bool is_noted;     /* the failure is among the first few, which get a note each */
    guint input;       /* these two are the feed's own */
    struct folder *folder;
};

static inline void feed_item_clear(struct feed_item *item)
{
    record_free(item->stored);
    g_clear_error(&item->failure);
    *item = (struct feed_item){.rank = FEED_END};
}

/* What the sources say of the job as a whole. Each adds to it. */
struct feed_facts {
    char *origin; /* the first source's job folder, or its own path if it is a merged profile */
    bool has_merged_source;
    path_tree *tree;      /* the call paths of the items' records; it grows with each */
    rankset *cover;       /* the ranks that were sought, found or not */
    rankset *passed_over; /* has at least the ranks of the sources of which none was wanted */
    bool timed_out;
    bool was_stopped;
    GHashTable *notes; /* a set of texts that name no folder, and so can travel with a profile */
    name_table *names; /* at the end, those that the last record's folder needed, if any */
    struct binaries *binaries;
    bool wants_binaries; /* from the disk too, as records with a function profile are named */
};

#endif
