/* The sections of a rank's evidence. A new one is a row at the end of the table. */
#include "graphs/model/descriptor.h"

#include <glib.h>
#include <string.h>

#include "graphs/model/evidence.h"
#include "plugin/record/format_blockers.h"
#include "plugin/record/format_epochs.h"
#include "plugin/record/format_exceptions.h"
#include "plugin/record/format_handles.h"
#include "plugin/record/format_limits.h"
#include "plugin/record/format_messages.h"
#include "plugin/record/format_misuses.h"
#include "plugin/record/format_output.h"
#include "plugin/record/format_reductions.h"
#include "plugin/record/format_timeline.h"

/* ---- Validators ---- */

enum { MOST_SIZE_BITS = 62, MOST_BLOCK_BITS = 40 };
#define LONGEST_NS (UINT64_C(1) << 58)

#define REQUIRE(holds, repair)                                                                     \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            repair;                                                                                \
            check->flaws++;                                                                        \
        }                                                                                          \
    } while (0)
#define AT_MOST(field, most) REQUIRE((field) <= (most), (field) = (most))

static bool validate_header(void *entry, struct validation *check G_GNUC_UNUSED)
{
    struct record_header *header = entry;
    header->start = header->command = header->mpi_library = 0;
    header->ticks_per_second = 1000000000;
    return true;
}

static bool validate_thread(void *entry, struct validation *check)
{
    struct profile_thread *thread = entry;
    AT_MOST(thread->recent_count, MIN(thread->call_count, RECORD_RECENT_CALLS - 1));
    REQUIRE(thread->recent_count || !thread->call_count, thread->call_count = 0);
    return true;
}

static bool validate_checkpoint(void *entry, struct validation *check G_GNUC_UNUSED)
{
    return ((struct record_checkpoint *)entry)->position != 0;
}

static int by_position(const void *a, const void *b)
{
    const struct record_checkpoint *left = a, *right = b;
    return (left->position > right->position) - (left->position < right->position);
}

static int by_world_rank(const void *a, const void *b)
{
    const struct record_peer *left = a, *right = b;
    return (left->world_rank > right->world_rank) - (left->world_rank < right->world_rank);
}

static bool validate_communicator(void *entry, struct validation *check)
{
    struct communicator_state *view = entry;
    view->freed = view->freed != 0;
    size_t length = strlen(view->name);
    memset(view->name + length, 0, sizeof view->name - length); /* the end of an earlier name */
    AT_MOST(view->recent_count, MIN(view->entered, RECORD_RECENT_COLLECTIVES - 1));
    /* An entry that was lent to another communicator comes back without its history. */
    size_t gone = 0;
    while (gone < view->recent_count && !view->recent[gone].hash && !view->recent[gone].path)
        gone++;
    view->recent_count -= gone;
    if (gone)
        memmove(view->recent, view->recent + gone, view->recent_count * sizeof *view->recent);
    AT_MOST(view->checkpoint_count, RECORD_CHECKPOINTS);
    return true;
}

static bool validate_footprint(void *entry, struct validation *check)
{
    struct record_footprint *footprint = entry;
    AT_MOST(footprint->block_bits, MOST_SIZE_BITS);
    AT_MOST(footprint->page_bits, MOST_SIZE_BITS);
    return true;
}

static bool validate_function(void *entry, struct validation *check)
{
    struct record_function *function = entry;
    REQUIRE(function->parent <= check->index, function->parent = 0);
    AT_MOST(function->block_bits, MOST_BLOCK_BITS);
    return true;
}

static enum record_section_type object_of_fact(const void *entry)
{
    uint32_t kind = ((const struct record_fact *)entry)->kind;
    return kind == RECORD_FACT_CALL          ? RECORD_FUNCTIONS
           : kind == RECORD_FACT_SYSTEM_CALL ? RECORD_TEXT
           : kind <= RECORD_FACT_ARC         ? RECORD_MODULES
                                             : 0;
}

static bool validate_fact(void *entry, struct validation *check G_GNUC_UNUSED)
{
    const struct record_fact *fact = entry;
    return object_of_fact(fact) && fact->function && fact->start <= fact->end;
}

static bool validate_module(void *entry, struct validation *check)
{
    AT_MOST(((struct record_module *)entry)->build_id_size, RECORD_BUILD_ID_MAX);
    return true;
}

static void validate_amount(float *amount, struct validation *check)
{
    REQUIRE(*amount >= 0 && *amount <= (float)LONGEST_NS, *amount = 0);
}

static bool validate_window(void *entry, struct validation *check)
{
    struct record_window *window = entry;
    for (size_t i = 0; i < RECORD_PACERS; i++)
        validate_amount(&window->pacers[i].amount, check);
    for (size_t i = 0; i < RECORD_SAMPLED_SHARES; i++)
        validate_amount(&window->sampled[i].amount, check);
    for (size_t i = 0; i < RECORD_GROWING_SHARES; i++)
        validate_amount(&window->growing[i].amount, check);
    for (size_t i = 0; i < RECORD_WAITING_SHARES; i++) {
        validate_amount(&window->waiting[i].amount, check);
        validate_amount(&window->waiting_calls[i], check);
    }
    return window->start < window->end && window->end <= LONGEST_NS &&
           (!check->kept || window->start >= ((const struct record_window *)check->kept)->end);
}

static bool validate_reduction(void *entry, struct validation *check)
{
    AT_MOST(((struct record_reduction *)entry)->count, RECORD_REDUCED_NUMBERS);
    return true;
}

/* ---- The table ---- */

#define MEMBER(type, field) (((struct type *)NULL)->field)
#define FIELD(kind, type, field, ...)                                                              \
    {                                                                                              \
        kind, offsetof(struct type, field), sizeof MEMBER(type, field), __VA_ARGS__                \
    }
#define PATH(type, field) FIELD(FIELD_PATH, type, field, .target = RECORD_FRAMES)
#define MOMENT(type, field) FIELD(FIELD_MOMENT, type, field, .target = 0)
#define STRING(type, field) FIELD(FIELD_STRING, type, field, .target = 0)
#define TEXT(type, field) FIELD(FIELD_REFERENCE, type, field, .target = RECORD_TEXT)
#define REFERENCE(type, field, ...) FIELD(FIELD_REFERENCE, type, field, __VA_ARGS__)
#define STAMP(index) MOMENT(record_output, stamps[index].when)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a member's name. */
#define SHARE(list, index) PATH(record_window, list[index].path)
#define FOUR_SHARES(list, first)                                                                   \
    SHARE(list, first), SHARE(list, (first) + 1), SHARE(list, (first) + 2), SHARE(list, (first) + 3)
#define FIELDS(...) .fields = ((const struct section_field[]){__VA_ARGS__, {0}})

/* A section that profile_rank_entries() hands out. Its number in a merged profile follows from its
 * type. Entries are merged as they lie in memory, so they must hold no padding. */
#define SLOT(type) offsetof(struct rank_evidence, sections[(type)-EVIDENCE_FIRST_UNNAMED_SECTION])
#define SECTION(type, entry)                                                                       \
    type, (type) + 40, sizeof(struct entry), sizeof(struct entry), SLOT(type),                     \
        .count_at = SLOT(type) + offsetof(struct profile_entries, count)

/* Those that have a name in their owner, and their numbers in a merged profile. */
#define ARRAY_OF(owner, array, count, stored_size)                                                 \
    sizeof *MEMBER(owner, array), stored_size, offsetof(struct owner, array),                      \
        offsetof(struct owner, count)
#define PART(merged_type, owner, array, count)                                                     \
    0, merged_type, ARRAY_OF(owner, array, count, sizeof *MEMBER(owner, array))
#define NAMED(type, merged_type, array, count)                                                     \
    type, merged_type, ARRAY_OF(rank_evidence, array, count, sizeof *MEMBER(rank_evidence, array))
#define SINGLE(type, merged_type, field)                                                           \
    type, merged_type, sizeof MEMBER(rank_evidence, field), sizeof MEMBER(rank_evidence, field),   \
        offsetof(struct rank_evidence, field), .is_single = true

G_STATIC_ASSERT(offsetof(struct profile_thread, recent_count) ==
                offsetof(struct record_thread, recent));
G_STATIC_ASSERT(offsetof(struct communicator_state, recent_count) ==
                offsetof(struct record_communicator, recent));

static const struct section_descriptor parts_of_thread[] = {
    {PART(43, profile_thread, recent, recent_count),
     FIELDS(PATH(record_call, path), MOMENT(record_call, start), MOMENT(record_call, end)),
     .is_spilled = true},
    {0},
};

static const struct section_descriptor parts_of_communicator[] = {
    {PART(45, communicator_state, recent, recent_count), FIELDS(PATH(record_collective, path))},
    {PART(46, communicator_state, checkpoints, checkpoint_count), .validate = validate_checkpoint,
     .order = by_position},
    {0},
};

const struct section_descriptor section_descriptors[] = {
    {SINGLE(0, 34, header),
     FIELDS(MOMENT(record_header, heartbeat), PATH(record_header, ending.path),
            MOMENT(record_header, ending.when), STRING(record_header, ending.text),
            STRING(record_header, job), STRING(record_header, host), STRING(record_header, run)),
     .validate = validate_header},

    {RECORD_THREADS, 42,
     ARRAY_OF(rank_evidence, threads, thread_count, offsetof(struct record_thread, recent)),
     FIELDS(MOMENT(profile_thread, polling_since), MOMENT(profile_thread, polled_at)),
     .parts = parts_of_thread, .validate = validate_thread, .goes_stale = true,
     .is_merged_last = true},
    {RECORD_COMMUNICATORS, 44,
     ARRAY_OF(rank_evidence, communicators, communicator_count,
              offsetof(struct record_communicator, recent)),
     FIELDS(PATH(communicator_state, made_at), STRING(communicator_state, name)),
     .parts = parts_of_communicator, .validate = validate_communicator, .goes_stale = true,
     .is_merged_last = true},
    {NAMED(RECORD_REQUESTS, 47, requests, request_count),
     FIELDS(PATH(record_request, path), REFERENCE(record_request, waiter, .target = RECORD_THREADS),
            MOMENT(record_request, start)),
     .goes_stale = true},
    {NAMED(RECORD_PEERS, 48, peers, peer_count),
     FIELDS(REFERENCE(record_peer, thread, .target = RECORD_THREADS),
            PATH(record_peer, sent.last_path), PATH(record_peer, received.last_path)),
     .order = by_world_rank, .goes_stale = true, .is_spilled = true},
    {NAMED(RECORD_SIGHTINGS, 49, sightings, sighting_count),
     FIELDS(PATH(record_sighting, path), MOMENT(record_sighting, when),
            STRING(record_sighting, thread_name)),
     .goes_stale = true},
    {NAMED(RECORD_TASKS, 50, tasks, task_count), FIELDS(STRING(record_task, name)),
     .is_spilled = true},
    {NAMED(RECORD_FOOTPRINTS, 51, common.footprints, common.footprint_count),
     .validate = validate_footprint},

    {NAMED(RECORD_FUNCTIONS, 52, common.functions.entries, common.functions.count),
     FIELDS(PATH(record_function, name),
            REFERENCE(record_function, module, .target = RECORD_MODULES),
            REFERENCE(record_function, parent, .target = RECORD_FUNCTIONS)),
     .validate = validate_function, .is_merged_last = true},
    {NAMED(RECORD_FACTS, 53, common.functions.facts, common.functions.fact_count),
     FIELDS(REFERENCE(record_fact, function, .target = RECORD_FUNCTIONS),
            REFERENCE(record_fact, object, .target_of = object_of_fact)),
     .validate = validate_fact, .needs = RECORD_FUNCTIONS, .is_merged_last = true},
    {NAMED(RECORD_MODULES, 54, common.functions.modules, common.functions.module_count),
     FIELDS(TEXT(record_module, path)), .validate = validate_module, .needs = RECORD_FUNCTIONS,
     .is_merged_last = true},

    {SINGLE(RECORD_FINGERPRINTING, 56, common.fingerprints.state)},
    {NAMED(RECORD_FINGERPRINTS, 57, common.fingerprints.log, common.fingerprints.log_count),
     FIELDS(
         PATH(record_fingerprint, path),
         REFERENCE(record_fingerprint, more_numbers, .target = RECORD_NUMBERS, .may_dangle = true)),
     .needs = RECORD_FINGERPRINTING, .is_log = true},
    {NAMED(RECORD_NUMBERS, 58, common.fingerprints.numbers, common.fingerprints.numbers_count),
     .needs = RECORD_FINGERPRINTING, .is_log = true},
    {NAMED(RECORD_STRETCHES, 59, common.fingerprints.stretches, common.fingerprints.stretch_count),
     .needs = RECORD_FINGERPRINTING, .is_log = true},
    {NAMED(RECORD_NON_FINITE, 60, common.fingerprints.non_finite,
           common.fingerprints.non_finite_count),
     FIELDS(PATH(record_fingerprint, path)), .needs = RECORD_FINGERPRINTING},

    {SECTION(RECORD_EPOCHS, record_epoch), FIELDS(PATH(record_epoch, path)), .goes_stale = true},
    {SECTION(RECORD_JOINS, record_join), .goes_stale = true},

    {SECTION(RECORD_SHARERS, record_sharer), FIELDS(STRING(record_sharer, name))},
    {SECTION(RECORD_EXCHANGES, record_exchange)},
    {SECTION(RECORD_CONFLICTS, record_conflict),
     FIELDS(PATH(record_conflict, store), PATH(record_conflict, access),
            PATH(record_conflict, stored.path), PATH(record_conflict, accessed.path))},
    {SECTION(RECORD_CHANNELS, record_channel),
     FIELDS(PATH(record_channel, path), MOMENT(record_channel, first),
            MOMENT(record_channel, last)),
     .goes_stale = true, .is_packed = true},
    {SECTION(RECORD_SIGNATURES, record_side), FIELDS(PATH(record_side, path)), .goes_stale = true},
    {SECTION(RECORD_EXCEPTIONS, record_exception),
     FIELDS(PATH(record_exception, catch_path), MOMENT(record_exception, thrown),
            MOMENT(record_exception, caught), PATH(record_exception, latest.path),
            STRING(record_exception, latest.type), STRING(record_exception, latest.message),
            PATH(record_exception, cause.path), STRING(record_exception, cause.type),
            STRING(record_exception, cause.message))},
    {SECTION(RECORD_LIMITS, record_limits)},
    {SECTION(RECORD_HANDLES, record_handles),
     FIELDS(PATH(record_handles, path), PATH(record_handles, overwriter),
            PATH(record_handles, rival)),
     .goes_stale = true},
    {SECTION(RECORD_MISUSES, record_misuse),
     FIELDS(PATH(record_misuse, path), PATH(record_misuse, other_path), MOMENT(record_misuse, last),
            STRING(record_misuse, text))},
    {SECTION(RECORD_OUTPUT, record_output),
     FIELDS(REFERENCE(record_output, abort_message, .target = RECORD_TEXT, .may_dangle = true),
            STAMP(0), STAMP(1), STAMP(2), STAMP(3), STAMP(4), STAMP(5), STAMP(6), STAMP(7),
            STAMP(8), STAMP(9)),
     .goes_stale = true},
    {SECTION(RECORD_BLOCKERS, record_blocker),
     FIELDS(PATH(record_blocker, path), STRING(record_blocker, holder_name),
            STRING(record_blocker, name)),
     .goes_stale = true, .is_spilled = true},
    {SECTION(RECORD_WINDOWS, record_window),
     FIELDS(MOMENT(record_window, start), MOMENT(record_window, end), FOUR_SHARES(pacers, 0),
            SHARE(pacers, 4), FOUR_SHARES(sampled, 0), FOUR_SHARES(sampled, 4), SHARE(sampled, 8),
            SHARE(sampled, 9), FOUR_SHARES(waiting, 0), FOUR_SHARES(waiting, 4),
            FOUR_SHARES(growing, 0)),
     .validate = validate_window, .is_bulky = true, .is_packed = true},
    {SECTION(RECORD_PACES, record_pace), FIELDS(PATH(record_pace, path)), .is_bulky = true,
     .is_packed = true},
    {SECTION(RECORD_REDUCTIONS, record_reduction),
     FIELDS(PATH(record_reduction, path), MOMENT(record_reduction, bad_when),
            MOMENT(record_reduction, inputs_since)),
     .validate = validate_reduction, .is_bulky = true, .is_packed = true},
    {SECTION(RECORD_WASTE_PARTS, record_waste_part),
     FIELDS(PATH(record_waste_part, first), PATH(record_waste_part, second),
            PATH(record_waste_part, place)),
     .is_bulky = true, .is_packed = true},
    {SECTION(RECORD_SHARING_EFFORT, record_sharing_effort)},
    {0},
};

/* Texts, frames, metrics, values and settings have no row; the header and the end have no type. */
_Static_assert(G_N_ELEMENTS(section_descriptors) == RECORD_SECTION_TYPES - 1 - 5 + 2,
               "each type of section needs a row in the table above");

const struct section_descriptor *descriptor_of(enum record_section_type type)
{
    static const struct section_descriptor *by_type[RECORD_SECTION_TYPES];
    static gsize is_filled;
    if (g_once_init_enter(&is_filled)) {
        for (const struct section_descriptor *row = section_descriptors; row->entry_size; row++)
            by_type[row->type] = row;
        g_once_init_leave(&is_filled, 1);
    }
    return by_type[type];
}
