/* Hands out the ranks of any number of sources in rising order, each once, in bounded memory.
 * Loading a profile and merging one both start here, which is why they agree. */
#ifndef ODDRANK_IO_FEED_H
#define ODDRANK_IO_FEED_H

#include "graphs/io/record/feed_item.h"

typedef struct feed feed;

/* `only` may be NULL. `notes` gets what the user should be told. Both must outlive the feed. */
feed *feed_new(const rankset *only, GPtrArray *notes);
void feed_free(feed *ranks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(feed, feed_free)

/* For a feed that will get a single source. Most ranks of a merged profile are then readied by the
 * thread that has expanded them, while they are in its cache. The rest are left to the caller. */
void feed_ready_ahead(feed *ranks, struct record_readier readier);

/* ---- Choosing, before the first feed_next() ---- */

/* A record, a job's folder, an output folder or a merged profile. */
gboolean feed_add_source(feed *ranks, const char *path, GError **error);

/* A merged profile in memory. */
gboolean feed_add_bytes(feed *ranks, const char *name, GBytes *bytes, GError **error);

/* Equal for feeds that have found the same files, on whichever host. */
uint64_t feed_digest(feed *ranks);

/* Keeps part `index` of `count`, so that feeds with equal digests can divide the work. The
 * other parts' records no longer count as inputs. */
void feed_take_share(feed *ranks, size_t index, size_t count);

/* ---- Reading ---- */

/* Of two copies of a record, the later one is taken. Records of two runs of a rank are an error.
 * The caller clears the item. */
gboolean feed_next(feed *ranks, struct feed_item *item, GError **error);

/* Its cover disregards `only`. After FEED_END, the caller may steal its tree, names and binaries.
 */
struct feed_facts *feed_facts(feed *ranks);

/* ---- After FEED_END ---- */

/* Explains why no rank could be read. Always FALSE. */
gboolean feed_fail_empty(const feed *ranks, GError **error);

#endif
