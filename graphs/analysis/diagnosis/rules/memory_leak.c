/* Ranks whose resident memory grows steadily up to the end. If most ranks grow alike, none is odd.
 * If the job then ran out of memory, the leak is why. */
#include "graphs/analysis/diagnosis/rules.h"

#include <math.h>
#include <stdlib.h>

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/memory_growth.h"
#include "graphs/analysis/diagnosis/resources.h"

/* Healthy ranks creep by a few MB, as MPI's buffers and the heap's corners are first used. So
 * growth must be quick, or else have come to more than that and to a share of the rank's memory. */
#define LEAST_BYTES 1.5e6
#define QUICK_RATE 0.7e6
#define CREEP_BYTES 16e6
#define LEAST_SHARE 0.02

/* Memory that fills before the program goes round a loop of calls is start-up, but not for ever. */
#define LONGEST_START_UP_NS (300 * SECOND_NS)
enum { LEAST_CALLS = 2 };

/* Ranks grow alike within this factor. If only one in so many of those does so steadily, it is by
 * chance. */
enum { ALIKE_FACTOR = 3 };

/* A place is named if its samples come to this share of the growth. One that they put far above the
 * whole touches memory that it frees again. */
#define LEAST_PLACE_SHARE 0.15
#define MOST_PLACE_SHARE 2.5

/* Small blocks that leak may take the room that others have freed, and those then extend the heap.
 * The samples scatter over such places, so the named ones must have this share of them all. */
#define LEAST_NAMED_SHARE 0.75

enum { NEAR_LINES = 2, PLACE_LIMIT = 3, FINDING_LIMIT = 2 };

/* A rank with this much more untouched address space than any that does not grow, and more than it
 * has grown, leaks blocks that it fills only in part. A thread with its own heap reserves 72 MB. */
#define LEAST_RESERVED 200e6

/* The samples of so many ranks are enough. */
enum { POOLED_RANKS = 64 };

struct grower {
    const struct rank_state *state;
    struct memory_growth growth;
    bool is_steady;
};

struct leak {
    struct grower first; /* the quickest */
    double slowest_rate;
    struct room room; /* the first to run out */
    double left_s;
    double reserved; /* untouched bytes that `left_s` takes for a part of the leak */
    const struct rank_state *victim; /* that ran out of memory, or NULL */
    struct grower suspects[SUSPECT_LIMIT];
};

static size_t index_of(const struct facts *facts, const struct grower *grower)
{
    return (size_t)(grower->state - facts->states);
}

/* ---- Where ---- */

struct touched {
    profile_path_id path;                       /* the first that was seen of the place */
    const struct profile_frame *place, *caller; /* the latter may be NULL */
    double bytes;
};

struct tally {
    const profile *job;
    GArray *places;
    double in_mpi;
};

/* A block is touched where it is allocated, and a line or two later where it is filled. */
static bool is_same_place(const struct profile_frame *a, const struct profile_frame *b)
{
    return a == b ||
           (a && b && a->line && b->line && llabs((long long)a->line - b->line) <= NEAR_LINES &&
            g_str_equal(a->function, b->function));
}

static profile_path_id caller_of(const profile *job, profile_path_id path)
{
    profile_path_id own = words_own_place(job, path).path;
    own = own ? words_own_path(job, profile_path_at(job, own)->parent) : PROFILE_ROOT;
    const struct profile_frame *frame = profile_path_at(job, own)->frame;
    return frame && !frame->startup ? own : PROFILE_ROOT;
}

static struct touched touched_at(const profile *job, profile_path_id path, double bytes)
{
    profile_path_id own = words_own_place(job, path).path;
    return (struct touched){path, profile_path_at(job, own ? own : path)->frame,
                            profile_path_at(job, caller_of(job, path))->frame, bytes};
}

static void add_share(void *context, struct timeline_share share)
{
    struct tally *tally = context;
    if (share.path == PROFILE_ROOT)
        return;
    if (profile_path_at(tally->job, share.path)->frame->kind == PROFILE_FRAME_CALL)
        tally->in_mpi += share.amount;
    struct touched added = touched_at(tally->job, share.path, share.amount);
    for (guint i = 0; i < tally->places->len; i++) {
        struct touched *known = &g_array_index(tally->places, struct touched, i);
        if (is_same_place(known->place, added.place) && known->caller == added.caller) {
            known->bytes += added.bytes;
            return;
        }
    }
    g_array_append_val(tally->places, added);
}

static int compare_touched(const void *first, const void *second)
{
    double a = ((const struct touched *)first)->bytes, b = ((const struct touched *)second)->bytes;
    return (a < b) - (a > b);
}

/* A wrapper of malloc touches a block's first page, and its caller the rest. So a place joins a
 * heavier one that it calls or is called from. Leaves the heaviest first. */
static void join_places(GArray *places)
{
    g_array_sort(places, compare_touched);
    struct touched *all = (void *)places->data;
    for (guint light = places->len; light-- > 1;) {
        for (guint heavy = 0; heavy < light; heavy++) {
            if (is_same_place(all[light].caller, all[heavy].place) ||
                is_same_place(all[light].place, all[heavy].caller)) {
                all[heavy].bytes += all[light].bytes;
                g_array_remove_index(places, light);
                break;
            }
        }
    }
    g_array_sort(places, compare_touched);
}

static const struct profile_frame *place_in(const profile *job, const GArray *paths, guint index)
{
    return touched_at(job, g_array_index(paths, profile_path_id, index), 0).place;
}

/* Among the first `count`. */
static bool has_place(const profile *job, const GArray *paths, guint count,
                      const struct profile_frame *place)
{
    for (guint i = 0; i < count; i++)
        if (is_same_place(place_in(job, paths, i), place))
            return true;
    return false;
}

/* For all its callers. */
static double bytes_at_place(const GArray *places, const struct profile_frame *place)
{
    double bytes = 0;
    for (guint i = 0; i < places->len; i++) {
        const struct touched *each = &g_array_index(places, struct touched, i);
        bytes += is_same_place(each->place, place) ? each->bytes : 0;
    }
    return bytes;
}

/* The heaviest first. `is_in_mpi` may be NULL. */
static GArray *find_places(const struct facts *facts, const struct grower *growers, size_t count,
                           bool *is_in_mpi)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct touched));
    struct tally tally = {facts->job, places, 0};
    double grown = 0, noted = 0, named = 0;
    for (const struct grower *each = growers; each < growers + MIN(count, POOLED_RANKS); each++) {
        timeline_visit(facts->course, index_of(facts, each), each->growth.span, TIMELINE_GROWING,
                       add_share, &tally);
        grown += each->growth.bytes;
    }
    join_places(places);
    GArray *paths = g_array_new(false, false, sizeof(profile_path_id));
    for (guint i = 0; i < places->len; i++) {
        const struct touched *each = &g_array_index(places, struct touched, i);
        noted += each->bytes;
        double bytes = bytes_at_place(places, each->place);
        if (bytes < LEAST_PLACE_SHARE * grown || bytes > MOST_PLACE_SHARE * grown)
            continue;
        bool is_listed = has_place(facts->job, paths, paths->len, each->place);
        if (paths->len < PLACE_LIMIT && (!is_listed || each->bytes >= LEAST_PLACE_SHARE * grown))
            g_array_append_val(paths, each->path);
        named += has_place(facts->job, paths, paths->len, each->place) ? each->bytes : 0;
    }
    if (named < LEAST_NAMED_SHARE * noted)
        g_array_set_size(paths, 0);
    if (is_in_mpi)
        *is_in_mpi = tally.in_mpi > noted / 2;
    return paths;
}

static profile_path_id first_of(const GArray *paths)
{
    return paths->len ? g_array_index(paths, profile_path_id, 0) : PROFILE_ROOT;
}

/* ---- Who ---- */

static bool is_start_up(const struct facts *facts, const struct grower *grower)
{
    struct span span = grower->growth.span;
    int64_t half = span.from + (span.to - span.from) / 2;
    size_t index = index_of(facts, grower);
    if (!rank_state_uses_mpi(grower->state) || span_length(span) >= LONGEST_START_UP_NS)
        return false;
    return timeline_sum(facts->course, index, (struct span){span.from, half}).calls < LEAST_CALLS ||
           timeline_sum(facts->course, index, (struct span){half, span.to}).calls < LEAST_CALLS;
}

static bool is_creep(const struct facts *facts, const struct grower *grower)
{
    const struct memory_growth *growth = &grower->growth;
    if (memory_growth_rate(growth) < QUICK_RATE)
        return growth->bytes < MAX(CREEP_BYTES, LEAST_SHARE * growth->resident);
    bool is_in_mpi = false;
    if (growth->bytes < CREEP_BYTES)
        g_array_unref(find_places(facts, grower, 1, &is_in_mpi));
    return is_in_mpi;
}

static int compare_rates(const void *first, const void *second)
{
    double a = memory_growth_rate(&((const struct grower *)first)->growth);
    double b = memory_growth_rate(&((const struct grower *)second)->growth);
    return (a < b) - (a > b);
}

/* Moves from `rest` the quickest rank that leaks and those that grow like it, the quickest first.
 */
static GArray *take_alike(const struct facts *facts, GArray *rest, struct grower first)
{
    GArray *alike = g_array_new(false, false, sizeof(struct grower));
    guint kept = 0;
    for (guint i = 0; i < rest->len; i++) {
        struct grower each = g_array_index(rest, struct grower, i);
        if (!each.is_steady)
            each.growth =
                memory_growth_within(facts->course, index_of(facts, &each), first.growth.span);
        if (ALIKE_FACTOR * memory_growth_rate(&each.growth) < memory_growth_rate(&first.growth))
            g_array_index(rest, struct grower, kept++) = each;
        else if (each.state != first.state)
            g_array_append_val(alike, each);
    }
    g_array_set_size(rest, kept);
    g_array_sort(alike, compare_rates);
    return g_array_prepend_val(alike, first);
}

/* ---- What comes of it ---- */

struct pool {
    double rate, grown, freed;
};

/* The most untouched address space of a rank that is not `among` those; infinite if none is known.
 */
static double usual_untouched(const struct facts *facts, const rankset *among)
{
    double most = -1;
    for (size_t i = 0; i < facts->count; i++) {
        struct room room = resources_ulimit_room(facts->states[i].record);
        if (room.limit && !rankset_contains(among, facts->states[i].rank))
            most = MAX(most, (double)room.untouched);
    }
    return most < 0 ? INFINITY : most;
}

static void find_time_left(const GArray *alike, double untouched, struct leak *leak)
{
    const struct grower *growers = (const void *)alike->data;
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autofree struct pool *own = g_new(struct pool, alike->len);
    for (guint i = 0; i < alike->len; i++) {
        const struct profile_header *header = &growers[i].state->record->header;
        const struct memory_growth *growth = &growers[i].growth;
        own[i] = (struct pool){memory_growth_next_rate(growth), growth->bytes,
                               MAX(growth->resident - (double)header->resident_bytes, 0)};
        struct pool *host = g_hash_table_lookup(hosts, header->host);
        if (!host)
            g_hash_table_insert(hosts, (void *)header->host, host = g_new0(struct pool, 1));
        *host = (struct pool){host->rate + own[i].rate, host->grown + own[i].grown,
                              host->freed + own[i].freed};
    }
    for (guint i = 0; i < alike->len; i++) {
        const struct profile_rank *record = growers[i].state->record;
        const struct pool *host = g_hash_table_lookup(hosts, record->header.host);
        /* A limit under which less is in use than the host's ranks have gained is the rank's own.
         */
        bool is_shared = (double)record->header.memory_used_bytes + host->freed >= host->grown;
        struct room rooms[] = {resources_memory_room(record), resources_ulimit_room(record)};
        const struct pool *takers[] = {is_shared ? host : &own[i], &own[i]};
        for (size_t r = 0; r < G_N_ELEMENTS(rooms); r++) {
            double reserved = (double)rooms[r].untouched - untouched;
            reserved = reserved > MAX(LEAST_RESERVED, own[i].grown) ? reserved : 0;
            double rate = takers[r]->rate * (1 + reserved / own[i].grown);
            double left_s = MAX((double)rooms[r].left - takers[r]->freed, 0) / rate;
            if (rooms[r].limit && (!leak->room.limit || left_s < leak->left_s)) {
                leak->room = rooms[r];
                leak->left_s = left_s;
                leak->reserved = reserved;
            }
        }
    }
}

/* The kernel may kill another rank than the one that leaks. A leak that is a small part of what the
 * rank holds is not why memory ran out. */
static const struct rank_state *find_victim(const struct facts *facts, const GArray *alike)
{
    const struct rank_state *lost = facts->failures->len                 ? failures_first(facts)
                                    : facts->situation == JOB_LOST_RANKS ? facts->vanished->pdata[0]
                                                                         : NULL;
    if (!lost)
        return NULL;
    bool is_host_full = failures_is_near_memory_limit(lost) &&
                        (!facts->failures->len || resources_ran_out(facts->job, lost->record));
    for (guint i = 0; i < alike->len; i++) {
        const struct grower *each = &g_array_index(alike, struct grower, i);
        if (each->growth.bytes < each->growth.resident / 8)
            continue;
        if (each->state == lost && resources_ran_out(facts->job, lost->record))
            return lost;
        if (is_host_full &&
            g_str_equal(each->state->record->header.host, lost->record->header.host))
            return lost;
    }
    return NULL;
}

static int64_t whole(double value)
{
    return (int64_t)CLAMP(value, 0, 1e18);
}

static void add_finding(const struct facts *facts, const GArray *alike,
                        const struct rank_state *victim, GPtrArray *findings)
{
    const struct grower *growers = (const void *)alike->data;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    struct leak *leak = found->details = g_new(struct leak, 1);
    *leak = (struct leak){.first = growers[0],
                          .slowest_rate = memory_growth_rate(&growers[alike->len - 1].growth),
                          .victim = victim};
    GArray *paths = find_places(facts, growers, alike->len, NULL);
    found->path = first_of(paths);
    found->paths = paths;
    found->since_ns = MAX(leak->first.growth.span.from, 1);
    found->acquits = victim != NULL;
    if (findings->len > 1)
        found->role = FINDING_NOTE;
    for (guint i = 0; i < alike->len; i++) {
        rankset_add(found->ranks, growers[i].state->rank);
        if (2 * (size_t)alike->len > facts->count || i >= SUSPECT_LIMIT)
            continue;
        g_autoptr(GArray) own = find_places(facts, &growers[i], 1, NULL);
        rule_blame(found, growers[i].state->rank, first_of(own));
        leak->suspects[i] = growers[i];
    }
    find_time_left(alike, usual_untouched(facts, found->ranks), leak);
    finding_set(found, "bytes_per_second", whole(memory_growth_rate(&leak->first.growth)));
    finding_set(found, "grown_bytes", whole(leak->first.growth.bytes));
    finding_set(found, "resident_bytes", whole(leak->first.growth.resident));
    if (leak->room.limit) {
        finding_set(found, "limit_bytes", whole((double)leak->room.limit));
        finding_set(found, "time_left_ns", whole(leak->left_s * SECOND_NS));
    }
}

static void find_leaks(const struct facts *facts, bool are_fatal, GPtrArray *findings)
{
    g_autoptr(GArray) rest = g_array_new(false, false, sizeof(struct grower));
    for (size_t i = 0; facts->course && i < facts->count; i++) {
        struct grower each = {.state = &facts->states[i]};
        bool has_exited = each.state->fate != FATE_ALIVE && each.state->fate != FATE_STOPPED;
        each.is_steady =
            memory_growth_find(facts->course, i, has_exited, LEAST_BYTES, &each.growth) &&
            !is_start_up(facts, &each) && !is_creep(facts, &each) &&
            (are_fatal || !memory_growth_is_first_use(facts->course, i, &each.growth));
        g_array_append_val(rest, each);
    }
    for (int round = 0; round < FINDING_LIMIT; round++) {
        const struct grower *first = NULL;
        for (guint i = 0; i < rest->len; i++) {
            const struct grower *each = &g_array_index(rest, struct grower, i);
            if (each->is_steady && (!first || compare_rates(each, first) < 0))
                first = each;
        }
        if (!first)
            return;
        g_autoptr(GArray) alike = take_alike(facts, rest, *first);
        guint steady = 0;
        for (guint i = 0; i < alike->len; i++)
            steady += g_array_index(alike, struct grower, i).is_steady;
        const struct rank_state *victim = find_victim(facts, alike);
        if (ALIKE_FACTOR * steady > alike->len && are_fatal == (victim != NULL))
            add_finding(facts, alike, victim, findings);
    }
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    find_leaks(facts, false, findings);
}

static void find_fatal(const struct facts *facts, GPtrArray *findings)
{
    find_leaks(facts, true, findings);
}

/* ---- Words ---- */

static char *size_of(double bytes)
{
    return words_amount(RECORD_UNIT_BYTES, whole(bytes));
}

static char *describe_rate(double rate)
{
    bool is_slow = rate < QUICK_RATE / 10;
    g_autofree char *size = size_of(is_slow ? 3600 * rate : rate);
    return g_strconcat(size, is_slow ? " an hour" : "/s", NULL);
}

/* "from 41 s it grew by 12 MB/s, to 1.2 GB". */
static char *describe_growth(const struct memory_growth *growth, const char *subject)
{
    g_autofree char *since = words_duration((uint64_t)MAX(growth->span.from, 0));
    g_autofree char *rate = describe_rate(memory_growth_rate(growth)),
                    *size = size_of(growth->resident);
    return g_strdup_printf("from %s %s grew by %s, to %s", since, subject, rate, size);
}

static char *name_place(const profile *job, profile_path_id path)
{
    if (profile_path_at(job, path)->frame->kind == PROFILE_FRAME_CALL)
        return words_call(job, path);
    char *own = words_own_code(job, path);
    return own ? own : words_code(job, path);
}

/* " from new_cell (mesh.c:4) and new_face (mesh.c:9)", if there are at least `least`. */
static void append_callers(GString *text, const profile *job, const GArray *paths,
                           const struct profile_frame *place, guint least)
{
    gsize start = text->len;
    guint count = 0;
    for (guint i = 0; i < paths->len; i++) {
        profile_path_id caller = caller_of(job, g_array_index(paths, profile_path_id, i));
        if (!caller || !is_same_place(place_in(job, paths, i), place))
            continue;
        g_autofree char *name = name_place(job, caller);
        g_string_append_printf(text, " %s %s", count++ ? "and" : "from", name);
    }
    if (count < least)
        g_string_truncate(text, start);
}

/* The place may be a mere allocator, so it gets its callers, unless a suspect's stack has them. */
static void append_places(GString *text, const profile *job, const struct finding *found)
{
    const GArray *paths = found->paths;
    for (guint i = 0; i < paths->len; i++) {
        const struct profile_frame *place = place_in(job, paths, i);
        if (has_place(job, paths, i, place))
            continue;
        g_autofree char *name = name_place(job, g_array_index(paths, profile_path_id, i));
        g_string_append_printf(text, "%s in %s", i ? ", and" : " The new memory was first touched",
                               name);
        bool has_stack = !i && found->suspects->len && !finding_is_aside(found);
        append_callers(text, job, paths, place, has_stack ? 2 : 1);
    }
    g_string_append(text, paths->len ? "." : " No samples tell where.");
}

static void append_outcome(GString *text, const struct facts *facts, const struct leak *leak)
{
    if (leak->victim && !facts->failures->len) {
        g_autofree char *use = resources_describe_memory(facts->job, leak->victim->record);
        g_string_append_printf(text, " Rank %d vanished, probably killed for want of memory: %s.",
                               leak->victim->rank, use);
    } else if (!leak->victim && leak->room.limit) {
        g_autofree char *limit = size_of((double)leak->room.limit);
        g_autofree char *left = words_duration((uint64_t)whole(leak->left_s * SECOND_NS));
        g_autofree char *reserved = size_of(leak->reserved);
        g_autofree char *latest = describe_rate(leak->first.growth.latest_rate);
        if (leak->reserved > 0)
            g_string_append_printf(text,
                                   " It also holds %s more untouched address space than the "
                                   "other ranks. If that leaks too",
                                   reserved);
        else if (leak->first.growth.latest_rate > 0)
            g_string_append_printf(text, " At the latest rate of %s", latest);
        else
            g_string_append(text, " At that rate");
        g_string_append_printf(text, ", %s of %s %s reached in %s%s.", leak->room.name, limit,
                               facts->has_live_ranks ? "is" : "would have been",
                               facts->has_live_ranks ? "" : "another ", left);
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct leak *leak = found->details;
    size_t count = rankset_count(found->ranks);
    g_autofree char *named = count > 1 && count == facts->count
                                 ? activity_name_all(facts)
                                 : words_capital(words_ranks(found->ranks));
    g_autofree char *quickest = g_strdup_printf("rank %d", leak->first.state->rank);
    g_autofree char *growth = describe_growth(&leak->first.growth, count > 1 ? quickest : "it");
    g_autofree char *slowest = describe_rate(leak->slowest_rate);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s to leak memory: %s", named,
                    words_verb(found->ranks, "seems", "seem"), growth);
    if (count > 1)
        g_string_append_printf(text, ", and the other%s by %s%s", words_plural(count - 1),
                               count > 2 ? "at least " : "", slowest);
    g_string_append_c(text, '.');
    append_places(text, facts->job, found);
    append_outcome(text, facts, leak);
    found->summary = g_string_free(text, false);
    if (found->paths->len)
        found->caveat =
            g_strdup("If the code that first touched the memory frees it again, the leak "
                     "is in other code, which takes over the freed room.");
    for (guint i = 0; i < found->suspects->len; i++) {
        g_autofree char *own = describe_growth(&leak->suspects[i].growth, "it");
        if (count == 1)
            finding_suspect(found, i)->reason = g_strdup(found->summary);
        else
            rule_reason(found, i, "seems to leak memory: %s.", own);
    }
}

const struct rule memory_leak_rule = {find, describe};
const struct rule fatal_leak_rule = {find_fatal, describe};
