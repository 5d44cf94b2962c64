#include "plugin/runtime/sites.h"

#include <errno.h>

#include "plugin/record/paths.h"
#include "plugin/record/tallies.h"
#include "plugin/runtime/collector.h"

HOT bool sites_paused;
int64_t sites_paused_calls[SITES_LISTED];

static uint32_t first_metric;
static record_ref *listed;
static size_t site_total;

enum { VALUES_SIZE = sizeof(struct record_values) + SITE_METRIC_COUNT * sizeof(int64_t) };
_Static_assert((int)SITE_METRIC_COUNT <= THREAD_SPARE_VALUES, "spare values are too few");

static struct region_table value_tables[] = {
    [REGION_BULK] = {RECORD_VALUES, VALUES_SIZE, REGION_BULK, 0},
    [REGION_ESSENTIAL] = {RECORD_VALUES, VALUES_SIZE, REGION_ESSENTIAL, 0},
};

void sites_start(void)
{
    enum { SUM = RECORD_COMBINE_SUM, LEAST = RECORD_COMBINE_MINIMUM };
    static const struct record_metric metrics[] = {
        [SITE_CALLS] = {0, RECORD_UNIT_COUNT, SUM, SUM, false, "calls"},
        [SITE_BYTES] = {0, RECORD_UNIT_BYTES, SUM, SUM, false, "bytes"},
        [SITE_TIME] = {0, RECORD_UNIT_DURATION, SUM, SUM, true, "time"},
        [SITE_FAILED_POLLS] = {0, RECORD_UNIT_COUNT, SUM, SUM, true, "failed_polls"},
        [SITE_FIRST_SEEN] = {0, RECORD_UNIT_MOMENT, LEAST, LEAST, true, "first_seen"},
    };
    first_metric = metrics_declare(metrics, SITE_METRIC_COUNT);
    listed = pages_new(SITES_LISTED * sizeof *listed);
}

size_t sites_count(void)
{
    return listed ? MINIMUM(LOAD(site_total), SITES_LISTED) : 0;
}

const struct record_values *sites_at(size_t index)
{
    record_ref site = LOAD(listed[index]);
    return site ? region_entry(site) : NULL;
}

static int64_t *values_on(struct thread *thread, record_ref path, enum region_priority priority)
{
    struct record_values *entry = (struct record_values *)map_get(&thread->values_by_path, path);
    if (!entry) {
        entry = region_add(&value_tables[priority]);
        if (!entry)
            return NULL;
        entry->thread = region_reference(thread->entry);
        entry->path = path;
        record_ref site = region_publish(entry, first_metric);
        size_t index = FETCH_ADD(site_total, 1);
        if (listed && index < SITES_LISTED)
            STORE(listed[index], site);
        map_set(&thread->values_by_path, path, (uintptr_t)entry);
    }
    return entry->values;
}

static bool add_site(struct thread *thread, struct record_frame leaf, record_ref parent,
                     enum region_priority priority)
{
    leaf.parent = parent;
    record_ref path = parent && leaf.object ? paths_extend(leaf, priority) : 0;
    int64_t *values = path ? values_on(thread, path, priority) : NULL;
    thread->found = (struct memo_result){.path = path,
                                         .lost = priority == REGION_ESSENTIAL,
                                         .values = values ? values : thread->spare_values};
    return values != NULL;
}

/* In a full record, a new path is counted under its last frame alone. */
static struct memo_result *walk_to(struct thread *thread, uintptr_t key, struct record_frame leaf,
                                   const struct registers *caller)
{
    walk_stack(&thread->walk, caller, WALK_FROM_CALL);
    if (!add_site(thread, leaf, walk_to_path(&thread->walk, REGION_BULK), REGION_BULK))
        add_site(thread, leaf, paths_cut(), REGION_ESSENTIAL);
    memo_add(&thread->memo, key, caller, &thread->walk, thread->found);
    return &thread->found;
}

struct memo_result *site_walk_to(struct thread *thread, struct callee *callee,
                                 const struct registers *caller)
{
    int saved_errno = errno;
    if (!LOAD(callee->text))
        STORE(callee->text, region_add_text(callee->name, strlen(callee->name), REGION_ESSENTIAL));
    struct record_frame leaf = {
        .kind = RECORD_FRAME_CALL, .object = LOAD(callee->text), .call_class = callee->call_class};
    struct memo_result *found = walk_to(thread, (uintptr_t)callee, leaf, caller);
    COLLECTORS_CALL(look, );
    errno = saved_errno;
    return found;
}

int64_t *site_count_with_care(struct thread *thread, struct memo_result *found)
{
    int64_t *values = found->values;
    if (LOAD(sites_paused)) {
        ++*site_paused_calls(values);
        values = thread->spare_values;
    } else if (found->lost) {
        FETCH_ADD(record_header->lost.calls, 1);
    } else {
        found->is_routine = true;
    }
    if (values[SITE_CALLS]++ == 0)
        values[SITE_FIRST_SEEN] = (int64_t)arch_ticks();
    return values;
}

record_ref site_mark(struct thread *thread, const char *tag, size_t length,
                     const struct registers *caller)
{
    int saved_errno = errno;
    /* Odd, and so no callee's address. */
    uintptr_t key = hash_add_bytes(0, tag, length) | 1;
    struct memo_result *found = memo_find(&thread->memo, key, caller);
    if (!found) {
        struct record_frame leaf = {.kind = RECORD_FRAME_MARK,
                                    .object = (record_ref)map_get(&thread->texts_by_tag, key)};
        if (!leaf.object && (leaf.object = region_add_text(tag, length, REGION_BULK)))
            map_set(&thread->texts_by_tag, key, leaf.object);
        found = walk_to(thread, key, leaf, caller);
    }
    errno = saved_errno;
    return site_count(thread, found).path;
}
