#include "graphs/model/packed.h"

#include <glib.h>
#include <string.h>

#include "graphs/base/asan.h"
#include "graphs/base/patch.h"
#include "graphs/base/spill.h"

/* A skim often wants what one shortly before it had: a rank's neighbours, or the same rank.
 * Under ASan nothing lingers, so that a pointer that outlives its skim is caught. */
enum { LINGERING_BYTES = UNDER_ASAN ? 0 : 1 << 19 };

/* The patch follows. */
struct packed {
    size_t size, packed_size; /* of the entries, and of this with its patch */
    const void *model;
};

struct skimmed {
    GList link;
    const struct packed *packed;
    size_t size;
    uint64_t entries[];
};

/* The sections of one type. */
struct shelf {
    char *model; /* the longest so far; its bytes never change */
    size_t model_size, model_room;
    spill *packed, *kept;
    GString *latest; /* a copy of what lies at `latest_at` */
    void *latest_at;
};

/* What one thread needs to pack and to read, and what it has unpacked in its skims. */
struct skimmer {
    unsigned depth;
    GHashTable *entries; /* by their struct packed */
    GQueue lingering;    /* the oldest first */
    size_t bytes;
    struct spill_reader reader;
    GString *draft; /* of what it packs */
};

struct packed_store {
    int serial;
    struct shelf shelves[RECORD_SECTION_TYPES];
    GMutex lock; /* of the models, of the settled spills, and of these three */
    struct arena models;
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

static void free_skimmer(void *data)
{
    struct skimmer *own = data;
    forget_down_to(own, 0);
    g_hash_table_unref(own->entries);
    g_string_free(own->draft, TRUE);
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
        own->draft = g_string_new(NULL);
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
    g_mutex_init(&store->lock);
    store->kept = g_hash_table_new(NULL, NULL);
    store->skimmers = g_hash_table_new_full(NULL, NULL, NULL, free_skimmer);
    return store;
}

void packed_store_free(packed_store *store)
{
    for (struct shelf *shelf = store->shelves; shelf < store->shelves + RECORD_SECTION_TYPES;
         shelf++) {
        spill_free(shelf->packed);
        spill_free(shelf->kept);
        if (shelf->latest)
            g_string_free(shelf->latest, TRUE);
    }
    arena_clear(&store->models);
    g_mutex_clear(&store->lock);
    g_hash_table_unref(store->kept);
    g_hash_table_unref(store->skimmers);
    g_free(store);
}

/* The model of that type, which first gains the bytes that it lacks. */
static const void *model_for(packed_store *store, enum record_section_type type,
                             const char *entries, size_t size)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    struct shelf *shelf = &store->shelves[type];
    size_t known = shelf->model_size;
    if (size > shelf->model_room) {
        shelf->model_room = 2 * size;
        shelf->model = arena_extend(&store->models, shelf->model, known, shelf->model_room - known);
    }
    if (size > known) {
        memcpy(shelf->model + known, entries + known, size - known);
        shelf->model_size = size;
    }
    return shelf->model;
}

void *packed_store_pack(packed_store *store, enum record_section_type type, const void *entries,
                        size_t size, struct arena *memory)
{
    GString *draft = own_skimmer(store)->draft;
    struct packed *packed =
        (void *)g_string_set_size(draft, sizeof *packed + patch_bound(size))->str;
    *packed = (struct packed){.size = size, .model = model_for(store, type, entries, size)};
    packed->packed_size = sizeof *packed + patch_make(packed + 1, entries, packed->model, size);
    return arena_copy(memory, packed, packed->packed_size);
}

static struct shelf *open_shelf(packed_store *store, enum record_section_type type)
{
    struct shelf *shelf = &store->shelves[type];
    if (!shelf->packed) {
        shelf->packed = spill_new();
        shelf->kept = spill_new();
        shelf->latest = g_string_new(NULL);
    }
    return shelf;
}

void *packed_store_add(packed_store *store, enum record_section_type type, const void *packed)
{
    struct shelf *shelf = open_shelf(store, type);
    size_t size = ((const struct packed *)packed)->packed_size;
    if (size != shelf->latest->len || memcmp(packed, shelf->latest->str, size) != 0) {
        shelf->latest_at = spill_add(shelf->packed, packed, size);
        g_string_append_len(g_string_truncate(shelf->latest, 0), packed, (gssize)size);
    }
    return shelf->latest_at;
}

void *packed_store_spill(packed_store *store, enum record_section_type type, const void *entries,
                         size_t size)
{
    return spill_add(open_shelf(store, type)->kept, entries, size);
}

void packed_store_settle(packed_store *store)
{
    for (struct shelf *shelf = store->shelves; shelf < store->shelves + RECORD_SECTION_TYPES;
         shelf++)
        if (shelf->packed) {
            spill_settle(shelf->packed);
            spill_settle(shelf->kept);
        }
}

static void use(packed_store *store, const spill *shelf, const void *copy)
{
    struct spill_reader *reader = &own_skimmer(store)->reader;
    if (spill_use_again(reader, copy))
        return;
    g_mutex_lock(&store->lock);
    spill_use(reader, shelf, copy);
    g_mutex_unlock(&store->lock);
}

void packed_store_use(packed_store *store, enum record_section_type type, const void *copy)
{
    use(store, store->shelves[type].kept, copy);
}

static struct skimmed *unpack(const struct packed *packed)
{
    struct skimmed *skimmed = g_malloc(sizeof *skimmed + packed->size);
    *skimmed = (struct skimmed){{.data = skimmed}, packed, packed->size};
    patch_apply(packed + 1, skimmed->entries, packed->model, packed->size);
    return skimmed;
}

static void *skim(struct skimmer *own, struct skimmed *skimmed)
{
    g_hash_table_insert(own->entries, (void *)skimmed->packed, skimmed->entries);
    g_queue_push_tail_link(&own->lingering, &skimmed->link);
    own->bytes += skimmed->size;
    return skimmed->entries;
}

static void *unpack_for_good(packed_store *store, const struct shelf *shelf, const void *packed)
{
    g_mutex_lock(&store->lock);
    void *entries = g_hash_table_lookup(store->kept, packed);
    g_mutex_unlock(&store->lock);
    if (entries) {
        use(store, shelf->kept, entries);
        return entries;
    }
    use(store, shelf->packed, packed);
    g_autofree struct skimmed *unpacked = unpack(packed);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    if (!(entries = g_hash_table_lookup(store->kept, packed))) { /* by another thread, meanwhile */
        entries = spill_add(shelf->kept, unpacked->entries, unpacked->size);
        g_hash_table_insert(store->kept, (void *)packed, entries);
    }
    return entries;
}

void *packed_store_get(packed_store *store, enum record_section_type type, const void *packed)
{
    const struct shelf *shelf = &store->shelves[type];
    struct skimmer *own = own_skimmer(store);
    if (!own->depth)
        return unpack_for_good(store, shelf, packed);
    void *entries = g_hash_table_lookup(own->entries, packed);
    if (entries)
        return entries;
    use(store, shelf->packed, packed);
    return skim(own, unpack(packed));
}

struct packed_store *profile_skim_begin(const struct profile_rank *rank)
{
    if (rank->common->store)
        own_skimmer(rank->common->store)->depth++;
    return rank->common->store;
}

void profile_skim_end(struct packed_store *const *store)
{
    struct skimmer *own = *store ? own_skimmer(*store) : NULL;
    if (own && --own->depth == 0)
        forget_down_to(own, LINGERING_BYTES);
}
