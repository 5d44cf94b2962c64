#include "graphs/model/packed.h"

#include <glib.h>

#include "graphs/base/asan.h"
#include "graphs/base/difference.h"
#include "graphs/base/spill.h"

/* A skim often wants what one shortly before it had: a rank's neighbours, or the same rank.
 * Under ASan nothing lingers, so that a pointer that outlives its skim is caught. */
enum { LINGERING_BYTES = UNDER_ASAN ? 0 : 1 << 19 };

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

/* What one thread has unpacked in its skims. */
struct skimmer {
    unsigned depth;
    GHashTable *entries; /* by their struct packed */
    GQueue lingering;    /* the oldest first */
    size_t bytes;
};

struct packed_store {
    int serial;
    struct shelf shelves[RECORD_SECTION_TYPES];
    GString *streams[DIFFERENCE_STREAMS];
    GMutex lock;          /* of the spills, and of these two */
    GHashTable *kept;     /* entries, by their struct packed */
    GHashTable *skimmers; /* by thread */
};

static void forget_down_to(struct skimmer *own, size_t bytes)
{
    while (own->bytes > bytes) {
        g_autofree struct skimmed *oldest = g_queue_pop_head_link(&own->lingering)->data;
        g_hash_table_remove(own->entries, oldest->packed);
        own->bytes -= oldest->size;
    }
}

static void free_skimmer(void *own)
{
    forget_down_to(own, 0);
    g_hash_table_unref(((struct skimmer *)own)->entries);
    g_free(own);
}

static struct skimmer *own_skimmer(packed_store *store)
{
    static _Thread_local struct skimmer *own;
    static _Thread_local int serial;
    if (serial == store->serial)
        return own;
    serial = store->serial;
    g_mutex_lock(&store->lock);
    if (!(own = g_hash_table_lookup(store->skimmers, &own))) {
        own = g_new0(struct skimmer, 1);
        own->entries = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(store->skimmers, &own, own);
    }
    g_mutex_unlock(&store->lock);
    return own;
}

packed_store *packed_store_new(void)
{
    static int stores;
    packed_store *store = g_new0(packed_store, 1);
    store->serial = g_atomic_int_add(&stores, 1) + 1;
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++)
        store->streams[i] = g_string_new(NULL);
    g_mutex_init(&store->lock);
    store->kept = g_hash_table_new(NULL, NULL);
    store->skimmers = g_hash_table_new_full(NULL, NULL, NULL, free_skimmer);
    return store;
}

void packed_store_free(packed_store *store)
{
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
    g_mutex_clear(&store->lock);
    g_hash_table_unref(store->kept);
    g_hash_table_unref(store->skimmers);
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

static struct shelf *open_shelf(packed_store *store, enum record_section_type type)
{
    struct shelf *shelf = &store->shelves[type];
    if (!shelf->packed)
        *shelf = (struct shelf){
            .packed = spill_new(), .kept = spill_new(), .latest = g_string_new(NULL)};
    return shelf;
}

void *packed_store_spill(packed_store *store, enum record_section_type type, const void *entries,
                         size_t size)
{
    return spill_add(open_shelf(store, type)->kept, entries, size);
}

void packed_store_use(packed_store *store, enum record_section_type type, const void *copy)
{
    g_mutex_lock(&store->lock);
    spill_use(store->shelves[type].kept, copy);
    g_mutex_unlock(&store->lock);
}

void *packed_store_add(packed_store *store, enum record_section_type type, const void *entries,
                       size_t size)
{
    struct shelf *shelf = open_shelf(store, type);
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
    struct byte_cursor streams[DIFFERENCE_STREAMS];
    const uint8_t *at = (const uint8_t *)(packed + 1);
    for (size_t i = 0; i < DIFFERENCE_STREAMS; at += packed->stream_sizes[i++])
        streams[i] = (struct byte_cursor){at, packed->stream_sizes[i]};
    struct skimmed *skimmed = g_malloc(sizeof *skimmed + packed->size);
    *skimmed = (struct skimmed){{.data = skimmed}, packed, packed->size};
    difference_read(streams, skimmed->entries, packed->size / sizeof(uint64_t), shelf->model);
    return skimmed;
}

static void *skim(struct skimmer *own, struct skimmed *skimmed)
{
    g_hash_table_insert(own->entries, (void *)skimmed->packed, skimmed->entries);
    g_queue_push_tail_link(&own->lingering, &skimmed->link);
    own->bytes += skimmed->size;
    return skimmed->entries;
}

void *packed_store_get(packed_store *store, enum record_section_type type, const void *packed)
{
    const struct shelf *shelf = &store->shelves[type];
    struct skimmer *own = own_skimmer(store);
    void *entries = own->depth ? g_hash_table_lookup(own->entries, packed) : NULL;
    if (entries)
        return entries;
    g_mutex_lock(&store->lock);
    entries = own->depth ? NULL : g_hash_table_lookup(store->kept, packed);
    spill_use(entries ? shelf->kept : shelf->packed, entries ? entries : packed);
    if (!entries && !own->depth) {
        g_autofree struct skimmed *unpacked = unpack(shelf, packed);
        entries = spill_add(shelf->kept, unpacked->entries, unpacked->size);
        g_hash_table_insert(store->kept, (void *)packed, entries);
    }
    g_mutex_unlock(&store->lock);
    return entries ? entries : skim(own, unpack(shelf, packed));
}

struct packed_store *profile_skim_begin(const struct profile_rank *rank)
{
    if (rank->store)
        own_skimmer(rank->store)->depth++;
    return rank->store;
}

void profile_skim_end(struct packed_store *const *store)
{
    struct skimmer *own = *store ? own_skimmer(*store) : NULL;
    if (own && --own->depth == 0)
        forget_down_to(own, LINGERING_BYTES);
}
