#include "pmpi/layouts.h"

#include <stdlib.h>
#include <string.h>

#include "plugin/values/log.h"
#include "pmpi/datatypes.h"
#include "pmpi/envelopes.h"
#include "pmpi/handles.h"
#include "pmpi/target.h"
#include "pmpi/type_names.h"

enum { DEPTH_LIMIT = 64, FIRST_SWEEP_WEIGHT = 1 << 16, PAGE_SIZE = 4096 };

static struct map known;
static size_t known_weight, sweep_weight = FIRST_SWEEP_WEIGHT; /* in pieces */
uint32_t layout_generations[1024];
static uint64_t freed_keys[1024]; /* the latest of each hash */

/* Without ODDRANK_VALUES, a type is followed only if its recipes have so many words in all. */
enum { USUAL_RECIPE_LIMIT = 1 << 14 };
static int64_t recipe_room;

/* How a type was made. */
struct recipe {
    int combiner;
    int64_t *numbers; /* the constructor's arguments, in its order */
    MPI_Datatype *types;
    int64_t type_count;
};

static struct layout *describe(MPI_Datatype type, int depth);

static struct layout *layout_new(int64_t piece_count)
{
    struct layout *layout = calloc(1, sizeof *layout + (size_t)piece_count * sizeof(struct piece));
    if (layout) {
        layout->references = 1;
        layout->piece_count = (size_t)piece_count;
    }
    return layout;
}

static struct layout *hold(struct layout *layout)
{
    if (layout)
        layout->references++;
    return layout;
}

static void release_pieces(struct layout *layout)
{
    for (size_t i = 0; i < layout->piece_count; i++)
        layout_release(layout->pieces[i].item);
    layout->piece_count = 0;
}

void layout_release(struct layout *layout)
{
    if (layout && --layout->references == 0) {
        release_pieces(layout);
        free(layout);
    }
}

/* Before the piece's size is added. */
static void widen(struct layout *layout, const struct piece *piece)
{
    if (piece->blocks <= 0 || piece->length <= 0 || !piece->item->size)
        return;
    struct reach block = layout_reach(piece->item, piece->length);
    int64_t last = (piece->blocks - 1) * piece->stride;
    int64_t start = piece->offset + block.start + MINIMUM(last, 0);
    int64_t end = piece->offset + block.end + (last > 0 ? last : 0);
    if (layout->size && layout->lowest + layout->span > end)
        end = layout->lowest + layout->span;
    layout->lowest = layout->size ? MINIMUM(layout->lowest, start) : start;
    layout->span = end - layout->lowest;
}

/* Adds up the pieces, and drops them if they leave no gap. Frees a layout that lacks an item. */
static struct layout *finish(struct layout *layout, int64_t extent)
{
    if (!layout)
        return NULL;
    bool is_dense = true;
    for (size_t i = 0; i < layout->piece_count; i++) {
        const struct piece *piece = &layout->pieces[i];
        if (!piece->item) {
            layout_release(layout);
            return NULL;
        }
        int64_t block = piece->length * piece->item->size;
        is_dense &= !piece->item->piece_count && piece->offset == layout->size &&
                    (piece->blocks == 1 || piece->stride == block) &&
                    (i == 0 || piece->item->element == layout->element);
        layout->element = piece->item->element;
        widen(layout, piece);
        layout->size += piece->blocks * block;
        layout->is_scattered |= piece->item->is_scattered;
    }
    layout->extent = extent;
    if (is_dense && layout->size == extent)
        release_pieces(layout);
    return layout;
}

/* ---- Predefined types ---- */

static struct layout *leaf_new(enum element element, int64_t size)
{
    struct layout *layout = layout_new(0);
    if (layout) {
        layout->element = element;
        layout->size = layout->extent = layout->span = size;
    }
    return layout;
}

static enum element real_of_size(int64_t size, bool is_long_double)
{
    return size == sizeof(float)         ? ELEMENT_FLOAT
           : size == sizeof(double)      ? ELEMENT_DOUBLE
           : size != sizeof(long double) ? ELEMENT_OTHER
           : is_long_double              ? ELEMENT_LONG_DOUBLE
                                         : ELEMENT_QUAD;
}

static enum element element_named(const char *name, int64_t size)
{
    bool is_complex = strstr(name, "COMPLEX");
    if (!is_complex && !strstr(name, "FLOAT") && !strstr(name, "DOUBLE") && !strstr(name, "REAL"))
        return ELEMENT_OTHER;
    int parts = (is_complex ? 2 : 1) * (strncmp(name, "MPI_2", 5) == 0 ? 2 : 1);
    return real_of_size(size / parts, strstr(name, "LONG_DOUBLE"));
}

static struct layout *describe_named(MPI_Datatype type, int64_t size, int64_t extent)
{
    const int64_t int_size = sizeof(int);
    char name[MPI_MAX_OBJECT_NAME];
    type_original_name(type, name);
    size_t length = strlen(name);
    /* The pairs of MPI_MAXLOC, such as MPI_SHORT_INT, have padding. */
    if (size <= int_size || length < 4 || strcmp(name + length - 4, "_INT") != 0)
        return size == extent ? leaf_new(element_named(name, size), size) : NULL;
    int64_t first = size - int_size;
    struct layout *pair = layout_new(2);
    if (pair) {
        pair->pieces[0] = (struct piece){0, 1, 0, 1, leaf_new(element_named(name, first), first)};
        pair->pieces[1] = (struct piece){first > int_size ? first : int_size, 1, 0, 1,
                                         leaf_new(ELEMENT_OTHER, int_size)};
    }
    return finish(pair, extent);
}

/* Up to 18 digits, selected_real_kind() gives C's long double. */
static struct layout *describe_selected_kind(const struct recipe *recipe, int64_t size)
{
    enum { LONG_DOUBLE_DIGITS = 18 };
    int parts = recipe->combiner == MPI_COMBINER_F90_COMPLEX ? 2 : 1;
    return leaf_new(recipe->combiner == MPI_COMBINER_F90_INTEGER
                        ? ELEMENT_OTHER
                        : real_of_size(size / parts, recipe->numbers[0] <= LONG_DOUBLE_DIGITS),
                    size);
}

/* ---- Recipes ---- */

static bool recipe_read(struct recipe *recipe, MPI_Datatype type, const struct envelope *has)
{
    size_t total = (size_t)(has->integers + has->addresses + has->counts) + 1;
    int *integers = calloc(total, sizeof *integers);
    MPI_Aint *addresses = calloc(total, sizeof *addresses);
    MPI_Count *counts = calloc(total, sizeof *counts);
    *recipe = (struct recipe){has->combiner, calloc(total, sizeof(int64_t)),
                              calloc((size_t)has->types + 1, sizeof(MPI_Datatype)), 0};
    bool is_read = integers && addresses && counts && recipe->numbers && recipe->types &&
                   read_contents(type, has, integers, addresses, counts, recipe->types);
    if (is_read) {
        /* An array's large counts stand among its integers. */
        MPI_Count leading = has->combiner == MPI_COMBINER_SUBARRAY ? 1
                            : has->combiner == MPI_COMBINER_DARRAY ? 3
                                                                   : has->integers;
        for (MPI_Count i = 0; i < has->integers; i++)
            recipe->numbers[i < leading ? i : i + has->counts] = integers[i];
        for (MPI_Count i = 0; i < has->counts; i++)
            recipe->numbers[leading + i] = counts[i];
        for (MPI_Count i = 0; i < has->addresses; i++)
            recipe->numbers[has->integers + has->counts + i] = addresses[i];
        recipe->type_count = has->types;
    }
    free(integers);
    free(addresses);
    free(counts);
    return is_read;
}

static void recipe_clear(struct recipe *recipe)
{
    struct envelope has;
    for (int64_t i = 0; i < recipe->type_count; i++)
        if (read_envelope(recipe->types[i], &has) && !is_predefined(has.combiner))
            mpi.Type_free(&recipe->types[i]);
    free(recipe->numbers);
    free(recipe->types);
}

/* ---- Derived types ---- */

static struct layout *of_one_piece(struct piece piece)
{
    struct layout *layout = layout_new(1);
    if (layout) {
        layout->pieces[0] = piece;
        hold(piece.item);
    }
    return layout;
}

/* The indexed types, and with no `item` a struct. */
static struct layout *of_list(const struct recipe *recipe, struct layout *item, int depth)
{
    const int combiner = recipe->combiner;
    const bool has_one_length =
        combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    const bool counts_items =
        item && (combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK);
    const int64_t count = recipe->numbers[0], *lengths = recipe->numbers + 1;
    const int64_t *places = lengths + (has_one_length ? 1 : count);
    struct layout *layout = layout_new(count);
    for (int64_t i = 0; layout && i < count; i++) {
        layout->pieces[i] = (struct piece){
            places[i] * (counts_items ? item->extent : 1), 1, 0, lengths[has_one_length ? 0 : i],
            item ? hold(item) : describe(recipe->types[i], depth + 1)};
        layout->is_scattered |= !counts_items && llabs(places[i] - places[0]) > PAGE_SIZE;
    }
    return layout;
}

/* Of `size` items: blocks of `length` from `start` on, every `period`. The last may be short. */
struct dimension {
    int64_t size, start, length, period;
};

static struct dimension subarray_dimension(const int64_t *numbers, int64_t index)
{
    const int64_t count = numbers[0], *own = numbers + 1 + index;
    return (struct dimension){own[0], own[2 * count], own[count], own[0]};
}

static struct dimension darray_dimension(const int64_t *numbers, int64_t index)
{
    const int64_t count = numbers[2], *own = numbers + 3 + index;
    const int64_t size = own[0], how = own[count], *processes = own + 3 * count;
    if (how == MPI_DISTRIBUTE_NONE)
        return (struct dimension){size, 0, size, size};
    int64_t length = own[2 * count], place = numbers[1];
    for (int64_t later = 1; index + later < count; later++)
        place /= processes[later];
    if (length == MPI_DISTRIBUTE_DFLT_DARG)
        length = how == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + *processes - 1) / *processes;
    return (struct dimension){size, place % *processes * length, length, length * *processes};
}

static struct layout *of_dimension(struct dimension axis, struct layout *item)
{
    struct layout *layout = layout_new(2);
    if (!layout)
        return NULL;
    int64_t room = axis.size - axis.start - axis.length;
    int64_t whole = room < 0 || axis.period <= 0 ? 0 : room / axis.period + 1;
    int64_t rest = axis.start + whole * axis.period;
    layout->pieces[0] = (struct piece){axis.start * item->extent, whole, axis.period * item->extent,
                                       axis.length, hold(item)};
    if (rest < axis.size)
        layout->pieces[1] = (struct piece){rest * item->extent, 1, 0, axis.size - rest, hold(item)};
    else
        layout->piece_count = 1;
    return finish(layout, axis.size * item->extent);
}

static struct layout *of_array(const struct recipe *recipe, struct layout *element)
{
    const bool is_sub = recipe->combiner == MPI_COMBINER_SUBARRAY;
    const int64_t *numbers = recipe->numbers, count = numbers[is_sub ? 0 : 2];
    const bool is_c = numbers[is_sub ? 1 + 3 * count : 3 + 4 * count] == MPI_ORDER_C;
    struct layout *inner = hold(element);
    for (int64_t i = 0; inner && i < count; i++) {
        int64_t index = is_c ? count - 1 - i : i;
        struct layout *outer = of_dimension(
            is_sub ? subarray_dimension(numbers, index) : darray_dimension(numbers, index), inner);
        layout_release(inner);
        inner = outer;
    }
    struct layout *whole = of_one_piece((struct piece){0, 1, 0, 1, inner});
    layout_release(inner);
    return whole;
}

static struct layout *of_items(const struct recipe *recipe, struct layout *item)
{
    const int64_t *given = recipe->numbers;
    switch (recipe->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return of_one_piece((struct piece){0, 1, 0, 1, item});
    case MPI_COMBINER_CONTIGUOUS:
        return of_one_piece((struct piece){0, 1, 0, given[0], item});
    case MPI_COMBINER_VECTOR:
        return of_one_piece((struct piece){0, given[0], given[2] * item->extent, given[1], item});
    case MPI_COMBINER_HVECTOR:
        return of_one_piece((struct piece){0, given[0], given[2], given[1], item});
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
        return of_list(recipe, item, 0);
    case MPI_COMBINER_SUBARRAY:
    case MPI_COMBINER_DARRAY:
        return of_array(recipe, item);
    default:
        return NULL;
    }
}

static struct layout *follow(const struct recipe *recipe, int64_t size, int64_t extent, int depth)
{
    if (is_predefined(recipe->combiner))
        return describe_selected_kind(recipe, size);
    if (recipe->combiner == MPI_COMBINER_STRUCT)
        return finish(of_list(recipe, NULL, depth), extent);
    struct layout *item = recipe->type_count ? describe(recipe->types[0], depth + 1) : NULL;
    struct layout *layout = item ? finish(of_items(recipe, item), extent) : NULL;
    layout_release(item);
    return layout;
}

static struct layout *describe(MPI_Datatype type, int depth)
{
    MPI_Count size, unused, extent, lowest, span;
    struct envelope has;
    if (depth > DEPTH_LIMIT || mpi.Type_size_x(type, &size) != MPI_SUCCESS ||
        mpi.Type_get_extent_x(type, &unused, &extent) != MPI_SUCCESS ||
        mpi.Type_get_true_extent_x(type, &lowest, &span) != MPI_SUCCESS ||
        !read_envelope(type, &has))
        return NULL;
    struct layout *layout = NULL;
    if (size == 0) {
        layout = leaf_new(ELEMENT_OTHER, 0);
    } else if (has.combiner == MPI_COMBINER_NAMED) {
        layout = describe_named(type, size, extent);
    } else if ((recipe_room -= has.integers + has.addresses + has.counts) >= 0) {
        struct recipe recipe;
        if (recipe_read(&recipe, type, &has))
            layout = follow(&recipe, size, extent, depth);
        recipe_clear(&recipe);
    }
    if (!layout || layout->size != size) {
        layout_release(layout);
        return NULL;
    }
    layout->lowest = lowest;
    layout->span = span;
    return layout;
}

/* ---- Those that are known ---- */

/* Drops those whose types may have been freed, whenever the rest has doubled. */
static void sweep(void)
{
    struct map kept = {0};
    known_weight = 0;
    for (size_t i = 0; i < known.capacity; i++) {
        struct map_slot slot = known.slots[i];
        struct layout *layout = (struct layout *)slot.value;
        if (layout && layout->generation == LOAD(*layout_generation_at(slot.key)) &&
            map_set(&kept, slot.key, slot.value))
            known_weight += layout->piece_count + 1;
        else
            layout_release(layout);
    }
    map_clear(&known);
    known = kept;
    sweep_weight = 2 * known_weight + FIRST_SWEEP_WEIGHT;
}

static uint64_t *freed_key_at(uint64_t key)
{
    return &freed_keys[hash_add(0, key) % COUNT_OF(freed_keys)];
}

bool layout_is_freed(MPI_Datatype type)
{
    return LOAD(*freed_key_at(HANDLE_KEY(type))) == HANDLE_KEY(type);
}

void layout_note_made(uint64_t key)
{
    if (LOAD(*freed_key_at(key)) == key)
        STORE(*freed_key_at(key), 0);
}

struct layout *layout_get(MPI_Datatype type)
{
    /* ODDRANK_VALUES must also follow what MPI_Type_get_contents gives out, unseen. */
    if (!library_is_type(type) || (!fingerprinting && layout_is_freed(type)))
        return NULL;
    const uint64_t key = HANDLE_KEY(type);
    const uint32_t generation = LOAD(*layout_generation_at(key));
    struct layout *layout = (struct layout *)map_get(&known, key);
    if (LIKELY(layout && layout->generation == generation))
        return hold(layout);
    layout_release(layout);
    map_remove(&known, key);
    if (known_weight > sweep_weight)
        sweep();
    recipe_room = fingerprinting ? INT64_MAX : USUAL_RECIPE_LIMIT;
    layout = describe(type, 0);
    if (layout && map_set(&known, key, (uintptr_t)layout)) {
        hold(layout)->generation = generation;
        known_weight += layout->piece_count + 1;
    }
    return layout;
}

/* The handle may come back as another type's. MPI calls this too, with its own locks taken, so it
 * must not wait for ours. */
static int forget(intercepted_function *next, word handle, word unused)
{
    if (LOAD(mpi.is_ready) && handle) {
        const uint64_t key = HANDLE_KEY(*(MPI_Datatype *)handle);
        FETCH_ADD(*layout_generation_at(key), 1);
        STORE(*freed_key_at(key), key);
        datatype_forget(*(MPI_Datatype *)handle);
        handles_remove(RECORD_HELD_DATATYPES, key);
    }
    return next(handle, unused);
}

INTERCEPT(Type_free, forget)
