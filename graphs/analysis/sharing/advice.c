#include "graphs/analysis/sharing/advice.h"

#include <string.h>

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
    g_autofree char *place = words_code(job, own_code(job, data->path));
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
        return g_strdup_printf("%s %s different elements of %s in one cache line %s.", threads,
                               verb, name, places);
    return g_strdup_printf("%s %s the same bytes of %s %s.", threads, verb, name, places);
}

const char *advice_remedy(const profile *job, const struct shared_object *object)
{
    if (object->has_neighbour && object->data.memory == RECORD_MEMORY_HEAP)
        return "Allocating them with aligned_alloc(64, ...), in multiples of 64 bytes, would part "
               "them.";
    if (object->has_neighbour)
        return "Aligning each to 64 bytes, as with alignas(64), would part them.";
    if (is_lock(job, object))
        return "It holds a lock. Take that less often, or give each thread its own, 64 bytes "
               "apart.";
    if (is_false(object))
        return do_both_write(job, object)
                   ? "Padding each thread's part to 64 bytes would part them; so would working in "
                     "local variables, or on larger chunks."
                   : "Padding that puts what is written 64 bytes from what is only read would part "
                     "them.";
    return do_both_write(job, object)
               ? "Padding cannot help: give each thread a copy, and combine the copies at the end."
               : "Padding cannot help: pass the data on less often, or let the thread that writes "
                 "it use it.";
}
