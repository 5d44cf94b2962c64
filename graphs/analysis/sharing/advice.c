#include "graphs/analysis/sharing/advice.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/sharing/layout.h"
#include "graphs/render/words.h"

enum { RANGES_SHOWN = 4 };

/* The innermost frame that the user can change, or else the innermost. */
static profile_path_id own_code(const profile *job, profile_path_id innermost)
{
    profile_path_id own = words_own_path(job, innermost);
    return own == PROFILE_ROOT ? innermost : own;
}

static char *name_data(const profile *job, const struct shared_data *data, bool is_plural)
{
    if (data->memory == RECORD_MEMORY_STATIC) {
        g_autofree char *name = words_function(profile_path_at(job, data->path)->frame);
        return g_strdup_printf("`%s`", name);
    }
    if (data->memory != RECORD_MEMORY_HEAP)
        return g_strdup(data->memory == RECORD_MEMORY_STACK ? "data on a thread's stack"
                                                            : "memory of unknown origin");
    g_autofree char *place = allocation_describe(job, data->allocation);
    return g_strdup_printf("%s allocated in %s", is_plural ? "heap blocks" : "a heap block", place);
}

char *advice_name(const profile *job, const struct shared_object *object)
{
    bool is_alike = object->data.path == object->neighbour.path &&
                    object->data.memory == object->neighbour.memory;
    if (!object->has_neighbour || is_alike)
        return name_data(job, &object->data, object->has_neighbour);
    g_autofree char *first = name_data(job, &object->data, false);
    g_autofree char *second = name_data(job, &object->neighbour, false);
    return g_strconcat(first, " and ", second, NULL);
}

static char *name_threads(const rankset *threads)
{
    g_autofree char *ranks = rankset_describe(threads, RANGES_SHOWN);
    return g_strconcat("Threads", rankset_count(threads) > 1 ? strchr(ranks, ' ') : "", NULL);
}

/* "at hist.c:31" or "in count". */
static char *name_place(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(job, own_code(job, path))->frame;
    return frame ? words_frame_phrase(frame) : g_strdup("at a place that was not recorded");
}

static bool is_false(const struct shared_object *object)
{
    return sharing_amount(&object->volume, SHARING_FALSE) >
           sharing_amount(&object->volume, SHARING_TRUE);
}

static const struct sharing_pair *heaviest_pair(const struct shared_object *object)
{
    return &g_array_index(object->pairs, struct sharing_pair, 0);
}

/* An update is a load and a store, so a third of the accesses is a writer's share. A watchpoint
 * sees only its load, but that is on the line that stores. */
static bool do_both_write(const profile *job, const struct shared_object *object)
{
    const struct profile_frame *store = profile_path_at(job, heaviest_pair(object)->store)->frame;
    const struct profile_frame *access = profile_path_at(job, heaviest_pair(object)->access)->frame;
    return (store && access && store->line && store->line == access->line &&
            g_strcmp0(store->file, access->file) == 0) ||
           sharing_amount(&object->volume, SHARING_WRITE_AFTER_WRITE) >
               sharing_amount(&object->volume, SHARING_ALL) / 3;
}

static bool is_lock(const profile *job, const struct shared_object *object)
{
    const struct profile_frame *store = profile_path_at(job, heaviest_pair(object)->store)->frame;
    return store && frame_is_system(store) &&
           g_regex_match_simple("pthread_(mutex|rwlock|spin|barrier|cond)|lll_", store->routine, 0,
                                0);
}

char *advice_finding(const profile *job, const struct shared_object *object)
{
    const struct sharing_pair *pair = heaviest_pair(object);
    g_autofree char *threads = name_threads(object->threads), *name = advice_name(job, object);
    g_autofree char *first = name_place(job, pair->store), *second = name_place(job, pair->access);
    g_autofree char *places =
        g_str_equal(first, second) ? g_strdup(first) : g_strconcat(first, " and ", second, NULL);
    const char *verb = do_both_write(job, object) ? "write" : "write and read";
    if (object->has_neighbour)
        return g_strdup_printf("%s %s %s, which lie in one cache line, %s.", threads, verb, name,
                               places);
    if (is_false(object))
        return g_strdup_printf(
            "%s %s different %s of %s in one cache line %s.", threads, verb,
            layout_of(job, object).fault == LAYOUT_FIELDS ? "fields" : "elements", name, places);
    return g_strdup_printf("%s %s the same bytes of %s %s.", threads, verb, name, places);
}

/* ---- Remedies ---- */

enum language { LANGUAGE_C, LANGUAGE_CPP, LANGUAGE_FORTRAN };

/* Of the code that allocates the data, or else of that which stores to it. */
static enum language language_of(const profile *job, const struct shared_object *object)
{
    profile_path_id path = object->data.memory == RECORD_MEMORY_HEAP
                               ? object->data.allocation.place
                               : own_code(job, heaviest_pair(object)->store);
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    const char *file = frame && frame->file ? frame->file : "";
    if (g_regex_match_simple("\\.f(or|pp|tn|\\d\\d)?$", file, G_REGEX_CASELESS, 0))
        return LANGUAGE_FORTRAN;
    return g_regex_match_simple("\\.([ch](pp|xx|\\+\\+)|cc|hh|C|H)$", file, 0, 0) ? LANGUAGE_CPP
                                                                                  : LANGUAGE_C;
}

static const char *aligner(enum language language)
{
    return language == LANGUAGE_CPP ? "alignas(64)" : "_Alignas(64)";
}

/* A type's alignment holds for variables, but malloc knows nothing of it. */
static const char *heap_proviso(const struct shared_object *object, enum language language)
{
    if (object->data.memory == RECORD_MEMORY_STATIC || object->data.memory == RECORD_MEMORY_STACK)
        return "";
    return language == LANGUAGE_CPP
               ? ", and allocate with new or std::vector (C++17) or aligned_alloc(64, ...)"
               : ", and allocate with aligned_alloc(64, ...)";
}

static char *part_neighbours(const struct shared_object *object, enum language language)
{
    if (language == LANGUAGE_FORTRAN)
        return g_strdup("Make each 64 bytes longer, and leave that end unused.");
    if (object->data.memory != RECORD_MEMORY_HEAP)
        return g_strdup_printf("Declare each with %s.", aligner(language));
    return g_strdup_printf(
        "Allocate each with aligned_alloc(64, ...), in a multiple of 64 bytes%s.",
        language == LANGUAGE_CPP ? ", or put alignas(64) on their type (C++17)" : "");
}

static char *align_parts(const struct shared_object *object, const struct layout *layout,
                         enum language language)
{
    g_autofree char *size = layout->stride ? g_strdup_printf("%u bytes", layout->stride)
                                           : g_strdup("a multiple of 64 bytes");
    g_autofree char *declare = g_strdup_printf("declare it with %s", aligner(language));
    const char *inside = "start it at a multiple of 64 bytes within what holds it";
    const char *how =
        layout->is_holder_aligned ? inside
        : object->data.memory == RECORD_MEMORY_STATIC || object->data.memory == RECORD_MEMORY_STACK
            ? declare
        : language == LANGUAGE_CPP ? "put alignas(64) on the parts' type (C++17), or allocate "
                                     "it with aligned_alloc(64, ...)"
                                   : "allocate it with aligned_alloc(64, ...)";
    bool needs_both =
        layout->is_inset && !layout->is_holder_aligned && object->data.memory == RECORD_MEMORY_HEAP;
    g_autofree char *fault =
        g_strdup_printf("Each thread's part is already %s, but starts %u bytes into a cache line.",
                        size, layout->shift);
    if (language == LANGUAGE_FORTRAN)
        return g_strconcat(
            fault,
            " Standard Fortran cannot align the array, so leave 64 unused bytes after each part.",
            NULL);
    return g_strdup_printf("%s Align the array: %s%s%s.", fault, how, needs_both ? ", and " : "",
                           needs_both ? inside : "");
}

static char *pad_parts(const struct shared_object *object, enum language language)
{
    if (language == LANGUAGE_FORTRAN)
        return g_strdup("Pad each thread's part: leave 64 unused bytes after it, as with a longer "
                        "first dimension. Or work in private variables.");
    return g_strdup_printf(
        "Pad and align each thread's part: make it a struct with %s on its first "
        "member%s. Or work in local variables.",
        aligner(language), heap_proviso(object, language));
}

static char *part_fields(const struct shared_object *object, const struct layout *layout,
                         enum language language)
{
    g_autofree char *where = layout->offsets[0] == layout->offsets[1]
                                 ? g_strdup("")
                                 : g_strdup_printf(", as at offsets %" PRIu64 " and %" PRIu64,
                                                   layout->offsets[0], layout->offsets[1]);
    g_autofree char *how = language == LANGUAGE_FORTRAN
                               ? g_strdup("put 64 unused bytes between the groups")
                               : g_strdup_printf("put %s on the first of each group%s",
                                                 aligner(language), heap_proviso(object, language));
    return g_strdup_printf("These fields need lines of their own%s. Group the fields by the thread "
                           "that writes them, with those that are only read apart, and %s.",
                           where, how);
}

static char *end_false_sharing(const profile *job, const struct shared_object *object)
{
    enum language language = language_of(job, object);
    struct layout layout = layout_of(job, object);
    switch (layout.fault) {
    case LAYOUT_MISALIGNED:
        return align_parts(object, &layout, language);
    case LAYOUT_FIELDS:
        return part_fields(object, &layout, language);
    case LAYOUT_INTERLEAVED:
        return g_strdup_printf(
            "The threads' elements alternate in many lines. Give each thread one long run of them, "
            "as "
            "with schedule(static) and no chunk size, or with the thread's number as the %s index.",
            language == LANGUAGE_FORTRAN ? "last" : "first");
    default:
        return pad_parts(object, language);
    }
}

char *advice_remedy(const profile *job, const struct shared_object *object)
{
    if (object->has_neighbour)
        return part_neighbours(object, language_of(job, object));
    if (is_lock(job, object))
        return g_strdup(
            "It holds a lock. Take that less often, or give each thread its own, 64 bytes "
            "apart.");
    if (is_false(object))
        return end_false_sharing(job, object);
    return g_strdup(
        do_both_write(job, object)
            ? "Padding cannot help: give each thread a copy, and combine the copies at the end."
            : "Padding cannot help: pass the data on less often, or let the thread that writes "
              "it use it.");
}
