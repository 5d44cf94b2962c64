#include "graphs/analysis/sharing/sharing.h"

#include "graphs/base/statistics.h"
#include "graphs/model/pair.h"

#define JUDGED_METRIC "sharing_judged"

const struct owned_metric sharing_metrics[] = {
    {"true_sharing", METRIC_OWNED},
    {"false_sharing", METRIC_OWNED},
    {JUDGED_METRIC, METRIC_AUXILIARY},
    {ALLOCATION_SITES_METRIC, METRIC_AUXILIARY},
    {0},
};

/* A summary in the making. */
struct builder {
    wrappers *wrappers;
    struct sharing_summary *summary;
    GHashTable *objects; /* a set of struct shared_object */
    GHashTable *pairs;   /* an object -> (a pair of paths -> its index in the object's pairs) */
};

static const struct {
    const char *name;
    unsigned bit;
    unsigned wanted;
} views[SHARING_VIEWS] = {
    {"all", 0, 0},
    {"true", RECORD_SHARING_FALSE, 0},
    {"false", RECORD_SHARING_FALSE, RECORD_SHARING_FALSE},
    {"read_after_write", RECORD_SHARING_WRITES, 0},
    {"write_after_write", RECORD_SHARING_WRITES, RECORD_SHARING_WRITES},
};

const char *sharing_view_name(enum sharing_view view)
{
    return views[view].name;
}

int64_t sharing_amount(const struct sharing_volume *volume, enum sharing_view view)
{
    int64_t sum = 0;
    for (unsigned kind = 0; kind < RECORD_SHARING_KINDS; kind++)
        if ((kind & views[view].bit) == views[view].wanted)
            values_add(&sum, volume->of[kind]);
    return sum;
}

double sharing_fraction(const struct sharing_volume *volume, enum sharing_view view)
{
    return fraction_of((double)sharing_amount(volume, view),
                       (double)sharing_amount(volume, SHARING_ALL));
}

double sharing_share(const struct sharing_volume *part, const struct sharing_volume *whole)
{
    return fraction_of((double)sharing_amount(part, SHARING_ALL),
                       (double)sharing_amount(whole, SHARING_ALL));
}

static void add_count(int64_t *sum, uint64_t count)
{
    values_add(sum, value_bounded(count));
}

static void add_exchange(struct sharing_volume *volume, const struct record_exchange *exchange)
{
    for (unsigned kind = 0; kind < RECORD_SHARING_KINDS; kind++)
        add_count(&volume->of[kind], exchange->volumes_ns[kind]);
}

/* ---- Threads ---- */

/* Ids rise from the process's own, but for wrapping round. */
static uint32_t age_of(const struct record_sharer *sharer, const int32_t *pid)
{
    return sharer->tid ? ((uint32_t)sharer->tid - (uint32_t)*pid) & INT32_MAX : UINT32_MAX;
}

static int compare_sharers(const void *a, const void *b, void *pid)
{
    return (age_of(a, pid) > age_of(b, pid)) - (age_of(a, pid) < age_of(b, pid));
}

static GArray *order_threads(const struct profile_rank *rank)
{
    GArray *threads = g_array_new(false, false, sizeof(struct record_sharer));
    bool is_taken[RECORD_SHARER_LIMIT + 1] = {true};
    struct profile_entries sharers = profile_rank_entries(rank, RECORD_SHARERS);
    for (size_t i = 0; i < sharers.count; i++) {
        const struct record_sharer *sharer = (struct record_sharer *)sharers.start + i;
        uint32_t number = sharer->number;
        if (number <= RECORD_SHARER_LIMIT && !is_taken[number]) {
            is_taken[number] = true;
            g_array_append_vals(threads, sharer, 1);
        }
    }
    g_array_sort_with_data(threads, compare_sharers, &(int32_t){rank->header.pid});
    return threads;
}

int64_t *sharing_matrix(const struct rank_sharing *own, enum sharing_view view)
{
    size_t size = own->threads->len;
    uint16_t places[RECORD_SHARER_LIMIT + 1] = {0}; /* by a sharer's number: its row plus 1, or 0 */
    for (size_t i = 0; i < size; i++)
        places[g_array_index(own->threads, struct record_sharer, i).number] = (uint16_t)(i + 1);
    int64_t *cells = g_new0(int64_t, size * size + 1);
    struct profile_entries exchanges = profile_rank_entries(own->rank, RECORD_EXCHANGES);
    for (size_t i = 0; i < exchanges.count; i++) {
        const struct record_exchange *exchange = (struct record_exchange *)exchanges.start + i;
        size_t row = exchange->writer <= RECORD_SHARER_LIMIT ? places[exchange->writer] : 0;
        size_t column = exchange->accessor <= RECORD_SHARER_LIMIT ? places[exchange->accessor] : 0;
        if (!row-- || !column--)
            continue;
        struct sharing_volume volume = {{0}};
        add_exchange(&volume, exchange);
        values_add(&cells[row * size + column], sharing_amount(&volume, view));
        if (view <= SHARING_FALSE && row != column)
            values_add(&cells[column * size + row], sharing_amount(&volume, view));
    }
    return cells;
}

/* ---- Objects ---- */

static uint64_t key_of(const struct shared_data *data)
{
    return (uint64_t)data->memory << 32 | data->path;
}

static guint hash_object(const void *data)
{
    const struct shared_object *object = data;
    return pair_hash(pair_key(object->data.path, object->neighbour.path));
}

static gboolean equal_objects(const void *first, const void *second)
{
    const struct shared_object *a = first, *b = second;
    return key_of(&a->data) == key_of(&b->data) && a->has_neighbour == b->has_neighbour &&
           key_of(&a->neighbour) == key_of(&b->neighbour);
}

static void free_object(void *data)
{
    struct shared_object *object = data;
    rankset_free(object->threads);
    rankset_free(object->ranks);
    g_array_unref(object->pairs);
    g_ptr_array_unref(object->conflicts);
    g_free(object);
}

static struct shared_data data_of(const struct record_datum *datum)
{
    bool needs_path = datum->memory == RECORD_MEMORY_HEAP || datum->memory == RECORD_MEMORY_STATIC;
    if (!needs_path || datum->path == PROFILE_ROOT)
        return (struct shared_data){
            .memory = datum->memory == RECORD_MEMORY_STACK ? RECORD_MEMORY_STACK : 0};
    uint64_t offset = MIN(datum->offset, INT64_MAX);
    return (struct shared_data){.memory = datum->memory,
                                .path = datum->path,
                                .first_offset = offset,
                                .last_offset = offset,
                                .size = MIN(datum->size, INT64_MAX)};
}

static void widen(struct shared_data *data, const struct shared_data *other)
{
    data->first_offset = MIN(data->first_offset, other->first_offset);
    data->last_offset = MAX(data->last_offset, other->last_offset);
    data->size = MAX(data->size, other->size);
}

static void find_allocation(wrappers *known, struct shared_data *data)
{
    if (data->memory == RECORD_MEMORY_HEAP)
        data->allocation = wrappers_pass(known, data->path);
}

static struct shared_object *object_of(struct builder *builder,
                                       const struct record_conflict *conflict)
{
    struct shared_data a = data_of(&conflict->stored), b = data_of(&conflict->accessed);
    bool is_reversed = key_of(&a) < key_of(&b);
    struct shared_object wanted = {.data = is_reversed ? b : a,
                                   .neighbour = is_reversed ? a : b,
                                   .has_neighbour =
                                       key_of(&a) != key_of(&b) || conflict->in_two_blocks};
    struct shared_object *object = g_hash_table_lookup(builder->objects, &wanted);
    if (!object) {
        object = g_new(struct shared_object, 1);
        *object = wanted;
        find_allocation(builder->wrappers, &object->data);
        find_allocation(builder->wrappers, &object->neighbour);
        object->conflicts = g_ptr_array_new();
        object->threads = rankset_new();
        object->ranks = rankset_new();
        object->pairs = g_array_new(false, false, sizeof(struct sharing_pair));
        g_hash_table_add(builder->objects, object);
        g_hash_table_insert(builder->pairs, object, g_hash_table_new(pair_hash, NULL));
        g_ptr_array_add(builder->summary->objects, object);
    }
    widen(&object->data, &wanted.data);
    widen(object->has_neighbour ? &object->neighbour : &object->data, &wanted.neighbour);
    return object;
}

static struct sharing_pair *pair_of(struct builder *builder, struct shared_object *object,
                                    const struct record_conflict *conflict)
{
    GHashTable *indexes = g_hash_table_lookup(builder->pairs, object);
    void *key = pair_key(conflict->store, conflict->access);
    if (!g_hash_table_contains(indexes, key)) {
        g_hash_table_insert(indexes, key, GUINT_TO_POINTER(object->pairs->len));
        struct sharing_pair pair = {conflict->store, conflict->access, {{0}}};
        g_array_append_val(object->pairs, pair);
    }
    return &g_array_index(object->pairs, struct sharing_pair,
                          GPOINTER_TO_UINT(g_hash_table_lookup(indexes, key)));
}

static void add_batches(struct sharing_batches *batches, const struct record_conflict *conflict)
{
    double grains = 0;
    for (size_t i = 0; i < RECORD_SHARING_BATCHES; i++)
        grains += conflict->grains[i];
    for (size_t i = 0; i < RECORD_SHARING_BATCHES; i++) {
        double volume = (double)conflict->volume_ns * fraction_of(conflict->grains[i], grains);
        batches->all[i] += volume;
        batches->false_part[i] += conflict->kind & RECORD_SHARING_FALSE ? volume : 0;
    }
    add_count(&batches->sightings, conflict->sightings);
}

static void add_effort(struct sharing_effort *sum, const struct record_sharing_effort *effort)
{
    if (!effort)
        return;
    double period = (double)effort->period_ns, grain = period / RECORD_SHARING_GRAINS;
    for (size_t i = 0; i < RECORD_SHARING_BATCHES; i++)
        sum->judged[i] += period * (double)effort->samples[i];
    sum->period = MAX(sum->period, period);
    sum->watched += grain * (double)effort->watched;
    sum->watched_squares += grain * grain * (double)effort->watched_squares;
}

static void add_rank(struct builder *builder, const struct rank_sharing *own, int64_t judged)
{
    const struct profile_rank *rank = own->rank;
    values_add(&builder->summary->judged, judged);
    add_effort(&builder->summary->effort, profile_rank_entries(rank, RECORD_SHARING_EFFORT).start);
    struct profile_entries exchanges = profile_rank_entries(rank, RECORD_EXCHANGES);
    for (size_t i = 0; i < exchanges.count; i++)
        add_exchange(&builder->summary->volume, (struct record_exchange *)exchanges.start + i);
    struct profile_entries conflicts = profile_rank_entries(rank, RECORD_CONFLICTS);
    for (size_t i = 0; i < conflicts.count; i++) {
        const struct record_conflict *conflict = (struct record_conflict *)conflicts.start + i;
        if (conflict->kind >= RECORD_SHARING_KINDS || !conflict->volume_ns)
            continue;
        struct shared_object *object = object_of(builder, conflict);
        add_count(&object->volume.of[conflict->kind], conflict->volume_ns);
        add_count(&pair_of(builder, object, conflict)->volume.of[conflict->kind],
                  conflict->volume_ns);
        add_batches(&object->batches, conflict);
        add_batches(&builder->summary->batches, conflict);
        add_count(&object->loops, conflict->loop_ns);
        if (conflict->kind & RECORD_SHARING_FALSE)
            g_ptr_array_add(object->conflicts, (void *)conflict);
        rankset_add(object->ranks, rank->header.rank);
        for (guint t = 0; t < own->threads->len; t++) {
            uint32_t bit = g_array_index(own->threads, struct record_sharer, t).number - 1;
            if (conflict->sharers[bit / 64] >> bit % 64 & 1)
                rankset_add(object->threads, (int)t);
        }
    }
}

static int compare_volumes(const struct sharing_volume *first, const struct sharing_volume *second)
{
    int64_t a = sharing_amount(first, SHARING_ALL), b = sharing_amount(second, SHARING_ALL);
    return (a < b) - (a > b);
}

static int compare_pairs(const void *a, const void *b)
{
    return compare_volumes(&((const struct sharing_pair *)a)->volume,
                           &((const struct sharing_pair *)b)->volume);
}

static int compare_objects(const void *a, const void *b)
{
    return compare_volumes(&(*(struct shared_object *const *)a)->volume,
                           &(*(struct shared_object *const *)b)->volume);
}

int rank_sharing_order(const void *first, const void *second)
{
    const struct rank_sharing *a = first, *b = second;
    return compare_volumes(&a->summary.volume, &b->summary.volume);
}

static struct builder builder_open(struct sharing_summary *summary, wrappers *known)
{
    *summary = (struct sharing_summary){.objects = g_ptr_array_new_with_free_func(free_object)};
    return (struct builder){
        known, summary, g_hash_table_new(hash_object, equal_objects),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
}

/* A line that is seldom stored to does not hold up all of a loop that keeps reading it: fetching it
 * takes about as long as so many accesses to the core's own cache. */
enum { ACCESSES_PER_FETCH = 128 };

static void bound_loops(struct sharing_summary *summary, struct shared_object *object)
{
    int64_t volume =
        MIN(sharing_amount(&object->volume, SHARING_ALL), INT64_MAX / ACCESSES_PER_FETCH);
    if (summary->effort.period > 0)
        object->loops =
            MIN(CLAMP(object->loops, volume, volume * ACCESSES_PER_FETCH), summary->judged);
    values_add(&summary->loops, object->loops);
    summary->loops = MIN(summary->loops, summary->judged);
}

double sharing_cost(const struct sharing_summary *summary)
{
    return fraction_of((double)MAX(summary->loops, sharing_amount(&summary->volume, SHARING_ALL)),
                       (double)summary->judged);
}

static void builder_close(struct builder *builder)
{
    GPtrArray *objects = builder->summary->objects;
    g_ptr_array_sort(objects, compare_objects);
    for (guint i = 0; i < objects->len; i++) {
        g_array_sort(((struct shared_object *)objects->pdata[i])->pairs, compare_pairs);
        bound_loops(builder->summary, objects->pdata[i]);
    }
    g_hash_table_unref(builder->objects);
    g_hash_table_unref(builder->pairs);
}

/* ---- Ranks ---- */

/* A value for each profile_rank_at(). */
static int64_t *judged_by_rank(const profile *job, const struct profile_metric *metric)
{
    int64_t *judged = g_new0(int64_t, profile_rank_count(job));
    for (size_t i = 0; i < profile_series_count(metric); i++) {
        const struct profile_series *series = profile_series_at(metric, i);
        for (size_t r = 0; r < series->run_count; r++)
            if (profile_series_run(series, r).value > 0)
                run_add(job, profile_series_run(series, r), judged);
    }
    return judged;
}

static void clear_rank(void *data)
{
    struct rank_sharing *own = data;
    g_array_unref(own->threads);
    g_ptr_array_unref(own->summary.objects);
}

sharing *sharing_new(const profile *job, const rankset *shown)
{
    const struct profile_metric *metric = profile_find_metric(job, JUDGED_METRIC);
    if (!metric)
        return NULL;
    g_autofree int64_t *judged = judged_by_rank(job, metric);
    g_autoptr(sharing) found = g_new(sharing, 1);
    found->ranks = g_array_new(false, false, sizeof(struct rank_sharing));
    g_array_set_clear_func(found->ranks, clear_rank);
    g_autoptr(wrappers) known = wrappers_new(job);
    struct builder of_all = builder_open(&found->whole, known);
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        if (!profile_rank_entries(rank, RECORD_SHARERS).count ||
            (shown && !rankset_contains(shown, rank->header.rank)))
            continue;
        struct rank_sharing own = {.rank = rank, .threads = order_threads(rank)};
        struct builder of_rank = builder_open(&own.summary, known);
        add_rank(&of_rank, &own, judged[i]);
        builder_close(&of_rank);
        add_rank(&of_all, &own, judged[i]);
        g_array_append_val(found->ranks, own);
    }
    builder_close(&of_all);
    return found->ranks->len ? g_steal_pointer(&found) : NULL;
}

void sharing_free(sharing *found)
{
    if (!found)
        return;
    g_array_unref(found->ranks);
    g_ptr_array_unref(found->whole.objects);
    g_free(found);
}
