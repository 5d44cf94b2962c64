#include "pmpi/datatypes.h"

#include <string.h>

#include "pmpi/envelopes.h"
#include "pmpi/type_names.h"

/* A type that is nested deeper, or whose recipe is larger, matches anything. */
enum { DEPTH_LIMIT = 8, RECIPE_WORDS = 1 << 15 };

struct datatype datatypes[(1 << DATATYPE_HOME_BITS) + DATATYPE_REACH];
struct datatype no_datatype;

/* The start of a type signature. */
struct prefix {
    struct record_signature signature;
    uint8_t run_count;
    bool is_cut; /* more follows, which is not known */
};

static const struct prefix unknown = {.is_cut = true};

static void append_run(struct prefix *prefix, struct record_run run, uint64_t times)
{
    struct record_run *runs = prefix->signature.runs;
    if (prefix->is_cut)
        return;
    if (!prefix->run_count || runs[prefix->run_count - 1].element != run.element) {
        prefix->is_cut = prefix->run_count == RECORD_SIGNATURE_RUNS;
        if (prefix->is_cut)
            return;
        runs[prefix->run_count++] = (struct record_run){run.element, run.size, 0};
    }
    struct record_run *last = &runs[prefix->run_count - 1];
    uint64_t count = last->count + run.count * MINIMUM(times, UINT16_MAX);
    last->count = (uint16_t)MINIMUM(count, UINT16_MAX);
    prefix->is_cut = count >= UINT16_MAX;
}

/* An item of several runs adds a run each time, so the loop is short. */
static void append(struct prefix *prefix, struct prefix item, uint64_t times)
{
    if (times && !item.is_cut && item.run_count <= 1) {
        if (item.run_count)
            append_run(prefix, item.signature.runs[0], times);
        return;
    }
    for (; times && !prefix->is_cut; times--) {
        for (int i = 0; i < item.run_count; i++)
            append_run(prefix, item.signature.runs[i], 1);
        prefix->is_cut |= item.is_cut;
    }
}

static struct prefix basic(const char *name, size_t length, MPI_Count size)
{
#define NAME(name, kind) #name,
    static const char *const names[] = {RECORD_ELEMENTS(NAME)};
    for (size_t i = 0; size > 0 && size <= UINT8_MAX && i < COUNT_OF(names); i++)
        if (strncmp(name, names[i], length) == 0 && !names[i][length])
            return (struct prefix){{{{(uint8_t)(i + 1), (uint8_t)size, 1}}}, 1, false};
    return unknown;
}

static struct prefix flatten_named(MPI_Datatype type, MPI_Count size)
{
    char whole[MPI_MAX_OBJECT_NAME];
    type_original_name(type, whole);
    if (strncmp(whole, "MPI_", strlen("MPI_")) != 0)
        return unknown;
    const char *name = whole + strlen("MPI_");
    size_t length = strlen(name), suffix = strlen("_INT");
    struct prefix single = basic(name, length, size), pair = {0};
    if (name[0] == '2') {
        append(&pair, basic(name + 1, length - 1, size / 2), 2);
    } else if (single.is_cut && length > suffix && strcmp(name + length - suffix, "_INT") == 0) {
        append(&pair, basic(name, length - suffix, size - (MPI_Count)sizeof(int)), 1);
        append(&pair, basic("INT", strlen("INT"), sizeof(int)), 1);
    } else {
        return single;
    }
    return pair;
}

static MPI_Count size_of(MPI_Datatype type)
{
    MPI_Count size = 0;
    mpi.Type_size_x(type, &size);
    return size > 0 ? size : 0;
}

/* Recipes lie on a stack of their own, from word `used` on. */
static struct prefix flatten(MPI_Datatype type, int depth, MPI_Count used)
{
    static MPI_Count room[RECIPE_WORDS];
    MPI_Count size = size_of(type);
    struct envelope has;
    if (!size)
        return (struct prefix){0};
    if (depth > DEPTH_LIMIT || !read_envelope(type, &has))
        return unknown;
    if (is_predefined(has.combiner))
        return has.combiner == MPI_COMBINER_NAMED ? flatten_named(type, size) : unknown;
    MPI_Count end = used + has.counts + has.addresses + has.types + has.integers;
    if (end > RECIPE_WORDS)
        return unknown;
    MPI_Count *counts = room + used;
    MPI_Aint *addresses = (void *)(counts + has.counts);
    MPI_Datatype *types = (void *)(counts + has.counts + has.addresses);
    int *integers = (void *)(counts + has.counts + has.addresses + has.types);
    if (!read_contents(type, &has, integers, addresses, counts, types))
        return unknown;

    struct prefix prefix = {0};
    for (MPI_Count i = 0; i < has.types; i++) {
        MPI_Count item = size_of(types[i]), times = item ? size / item : 0;
        if (has.combiner == MPI_COMBINER_STRUCT)
            times = has.counts ? counts[1 + i] : integers[1 + i];
        if (!prefix.is_cut)
            append(&prefix, flatten(types[i], depth + 1, end), (uint64_t)times);
        struct envelope part;
        if (read_envelope(types[i], &part) && !is_predefined(part.combiner))
            mpi.Type_free(&types[i]);
    }
    return prefix;
}

static void measure(struct datatype *slot, MPI_Datatype type)
{
    MPI_Count size = size_of(type), unused;
    slot->size = (uint64_t)size;
    slot->lowest = slot->span = slot->extent = 0;
    if (size && mpi.Type_get_extent_x(type, &unused, &slot->extent) == MPI_SUCCESS)
        mpi.Type_get_true_extent_x(type, &slot->lowest, &slot->span);
    slot->has_gaps = slot->span != size;
    slot->is_dense = !slot->has_gaps && !slot->lowest && slot->extent == size;
    layout_release(slot->layout);
    slot->layout = NULL;
    slot->has_asked_layout = false;
}

struct datatype *datatype_search(MPI_Datatype type)
{
    static unsigned evictions;
    if (!library_is_type(type))
        return &no_datatype;
    struct datatype *home = datatype_home(type), *slot = NULL;
    for (int i = DATATYPE_REACH; i-- > 0;) {
        uint64_t key = LOAD(home[i].key);
        if (key == HANDLE_KEY(type))
            return &home[i];
        if (!key)
            slot = &home[i];
    }
    if (!slot) {
        slot = &home[evictions++ % DATATYPE_REACH];
        library_end_epoch();
    }
    struct prefix endless = {0};
    append(&endless, layout_is_freed(type) ? unknown : flatten(type, 0, 0), UINT64_MAX);
    measure(slot, type);
    slot->signature = endless.signature;
    slot->hash =
        (uint32_t)hash_add_bytes(0, (const char *)&slot->signature, sizeof slot->signature);
    STORE(slot->key, HANDLE_KEY(type));
    return slot;
}

void datatype_forget(MPI_Datatype type)
{
    struct datatype *home = datatype_home(type);
    for (int i = 0; i < DATATYPE_REACH; i++) {
        uint64_t key = HANDLE_KEY(type);
        if (LOAD(home[i].key) == key && COMPARE_SWAP(home[i].key, key, 0))
            library_end_epoch();
    }
}
