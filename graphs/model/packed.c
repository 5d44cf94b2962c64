#include "graphs/model/packed.h"

#include <glib.h>

#include "graphs/base/difference.h"
#include "graphs/base/spill.h"

/* A skim often wants what one shortly before it had: a rank's neighbours, or the same rank.
 * Under ASan nothing lingers, so that a pointer that outlives its skim is caught. */
#ifdef __SANITIZE_ADDRESS__
enum { LINGERING_BYTES = 0 };
#else
enum { LINGERING_BYTES = 1 << 20 };
#endif

/* The streams follow. */
struct packed {
    size_t size;
    size_t stream_sizes[DIFFERENCE_STREAMS];
};

struct skimmed {
    GList link;
    const struct packed *packed;
    size_t size;
    uint64_t entries[];
};

/* The sections of one type. */
struct shelf {
    struct words model; /* the longest so far; it only grows, and so serves all */
    spill *packed, *kept;
    GString *latest; /* a copy of what lies at `latest_at` */
    void *latest_at;
};

struct packed_store {
    struct shelf shelves[RECORD_SECTION_TYPES];
    GString *streams[DIFFERENCE_STREAMS];
    GHashTable *kept, *skimmed; /* entries, by their struct packed */
    GQueue lingering;           /* the oldest first */
    size_t lingering_bytes;
    unsigned skims;
};

packed_store *packed_store_new(void)
{
    packed_store *store = g_new0(packed_store, 1);
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++)
        store->streams[i] = g_string_new(NULL);
    store->kept = g_hash_table_new(NULL, NULL);
    store->skimmed = g_hash_table_new(NULL, NULL);
    return store;
}

static void forget_down_to(packed_store *store, size_t bytes)
{
    while (store->lingering_bytes > bytes) {
        g_autofree struct skimmed *oldest = g_queue_pop_head_link(&store->lingering)->data;
        g_hash_table_remove(store->skimmed, oldest->packed);
        store->lingering_bytes -= oldest->size;
    }
}

void packed_store_free(packed_store *store)
{
    forget_down_to(store, 0);
    for (struct shelf *shelf = store->shelves; shelf < store->shelves + RECORD_SECTION_TYPES;
         shelf++) {
        g_free((void *)shelf->model.start);
        spill_free(shelf->packed);
        spill_free(shelf->kept);
        if (shelf->latest)
            g_string_free(shelf->latest, TRUE);
    }
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++)
        g_string_free(store->streams[i], TRUE);
    g_hash_table_unref(store->kept);
    g_hash_table_unref(store->skimmed);
    g_free(store);
}

static void extend_model(struct words *model, struct words words)
{
    if (words.count <= model->count)
        return;
    uint64_t *longer = g_renew(uint64_t, (void *)model->start, words.count);
    memcpy(longer + model->count, (const uint64_t *)words.start + model->count,
           (words.count - model->count) * sizeof *longer);
    *model = (struct words){longer, words.count};
}

void *packed_store_add(packed_store *store, enum record_section_type type, const void *entries,
                       size_t size)
{
    struct shelf *shelf = &store->shelves[type];
    if (!shelf->packed)
        *shelf = (struct shelf){
            .packed = spill_new(), .kept = spill_new(), .latest = g_string_new(NULL)};
    struct words words = {entries, size / sizeof(uint64_t)};
    extend_model(&shelf->model, words);

    struct packed head = {.size = size};
    GString **streams = store->streams, *whole = streams[0];
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++)
        g_string_set_size(streams[i], i ? 0 : sizeof head);
    difference_write(streams, words, shelf->model);
    head.stream_sizes[0] = whole->len - sizeof head;
    for (size_t i = 1; i < DIFFERENCE_STREAMS; i++) {
        head.stream_sizes[i] = streams[i]->len;
        g_string_append_len(whole, streams[i]->str, (gssize)streams[i]->len);
    }
    memcpy(whole->str, &head, sizeof head);
    g_string_append_len(whole, (char[DIFFERENCE_SLACK]){0}, DIFFERENCE_SLACK);

    if (!g_string_equal(whole, shelf->latest)) {
        shelf->latest_at = spill_add(shelf->packed, whole->str, whole->len);
        streams[0] = shelf->latest;
        shelf->latest = whole;
    }
    return shelf->latest_at;
}

static struct skimmed *unpack(const struct shelf *shelf, const struct packed *packed)
{
    spill_use(shelf->packed, packed);
    struct byte_cursor streams[DIFFERENCE_STREAMS];
    const uint8_t *at = (const uint8_t *)(packed + 1);
    for (size_t i = 0; i < DIFFERENCE_STREAMS; at += packed->stream_sizes[i++])
        streams[i] = (struct byte_cursor){at, packed->stream_sizes[i]};
    struct skimmed *skimmed = g_malloc(sizeof *skimmed + packed->size);
    *skimmed = (struct skimmed){{.data = skimmed}, packed, packed->size};
    difference_read(streams, skimmed->entries, packed->size / sizeof(uint64_t), shelf->model);
    return skimmed;
}

void *packed_store_get(packed_store *store, enum record_section_type type, const void *packed)
{
    const struct shelf *shelf = &store->shelves[type];
    void *entries = store->skims ? g_hash_table_lookup(store->skimmed, packed) : NULL;
    if (entries)
        return entries;
    if ((entries = g_hash_table_lookup(store->kept, packed))) {
        spill_use(shelf->kept, entries);
        return entries;
    }
    struct skimmed *skimmed = unpack(shelf, packed);
    if (store->skims) {
        g_hash_table_insert(store->skimmed, (void *)packed, skimmed->entries);
        g_queue_push_tail_link(&store->lingering, &skimmed->link);
        store->lingering_bytes += skimmed->size;
        return skimmed->entries;
    }
    entries = spill_add(shelf->kept, skimmed->entries, skimmed->size);
    g_hash_table_insert(store->kept, (void *)packed, entries);
    g_free(skimmed);
    return entries;
}

struct packed_store *profile_skim_begin(const struct profile_rank *rank)
{
    if (rank->store)
        rank->store->skims++;
    return rank->store;
}

void profile_skim_end(struct packed_store *const *store)
{
    if (*store && --(*store)->skims == 0)
        forget_down_to(*store, LINGERING_BYTES);
}
