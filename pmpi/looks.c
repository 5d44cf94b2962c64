#include "pmpi/looks.h"

#include "plugin/values/host_memory.h"
#include "pmpi/amounts.h"

/* A loop that reads more than this moves data. */
enum { MOST_PLACES = 64, MOST_BYTES = 64 };

/* What the row has read from windows. */
static struct place {
    uint64_t key, digest;
    bool is_known;
    uintptr_t buffer; /* of a read that no flush or unlock has followed yet, or 0 */
    size_t size;
} places[MOST_PLACES];
static size_t place_count;

static void end_row(void)
{
    STORE(spin.thread, NULL);
    STORE(spin.is_watched, false);
}

/* What takes longer between two calls than a 20,000th of a second may be work. */
static void note_gap(const struct call *call)
{
    enum { GAPS_PER_SECOND = 20000 };
    static record_ticks outside; /* a clock that stands still during calls */
    record_ticks now = (call->start ? call->start : arch_ticks()) - call->thread->call_ticks;
    uint64_t longest = LOAD(record_header->ticks_per_second) / GAPS_PER_SECOND;
    if (now > outside)
        STORE(spin.idling, spin.idling + MINIMUM(now - outside, longest));
    outside = now;
}

/* False if some other call came before this one. */
static bool join_row(const struct call *call, const struct record_arguments *arguments,
                     enum record_spin_kind kind)
{
    struct thread *thread = call->thread;
    if (spin.thread && (spin.thread != thread || spin.progress != thread->entry->progress)) {
        end_row();
        return false;
    }
    if (!spin.thread) {
        place_count = 0;
        STORE(spin.kind, 0);
        STORE(spin.row, spin.row + 1);
    }
    if (kind > spin.kind) {
        STORE(spin.kind, kind);
        STORE(spin.path, call->site.path);
        STORE(spin.communicator, arguments->communicator);
        STORE(spin.peer, kind == RECORD_SPIN_PROBES ? arguments->source : arguments->destination);
        STORE(spin.tag, arguments->receive_tag);
    }
    note_gap(call);
    STORE(spin.progress, thread->entry->progress + 1);
    STORE(spin.thread, thread);
    return true;
}

static void note_read(const struct call *call, const struct record_arguments *arguments)
{
    int64_t count = call_has(call, ROLE_COUNT) ? amount_count(call, ROLE_COUNT) : 1;
    uint64_t key = hash_add(hash_add(hash_add(arguments->communicator, call->site.path),
                                     (uint64_t)arguments->destination),
                            call_word(call, ROLE_DISPLACEMENT));
    struct place *place = places;
    while (place < places + place_count && place->key != key)
        place++;
    if (place == places + MOST_PLACES || arguments->destination < 0 ||
        arguments->bytes - 1 >= MOST_BYTES ||
        !datatype_of(count, (MPI_Datatype)call_word(call, ROLE_TYPE))->is_dense) {
        end_row();
        return;
    }
    /* It may be the first turn of a loop, or a sweep over the window. */
    if (place == places + place_count) {
        places[place_count++] = (struct place){.key = key};
        STORE(spin.row, spin.row + 1);
    } else if (place->buffer) {
        end_row();
        return;
    }
    place->buffer = call_word(call, ROLE_RESULT);
    place->size = arguments->bytes;
}

/* Whether all that has arrived is as it was. */
static bool compare_reads(const struct call *call)
{
    for (struct place *place = places; place < places + place_count; place++) {
        uintptr_t buffer = EXCHANGE(place->buffer, 0);
        if (!buffer)
            continue;
        if (!host_memory_holds(call->thread, buffer, place->size, false, call->start))
            return false;
        uint64_t digest = hash_add_bytes(0, (const char *)buffer, place->size);
        if (place->is_known && digest != place->digest)
            return false;
        place->is_known = true;
        place->digest = digest;
    }
    return true;
}

void look_note_step(const struct call *call, const struct record_arguments *arguments)
{
    enum step step = call->function->step;
    if (step == STEP_LOOK) {
        join_row(call, arguments,
                 call_has(call, ROLE_WINDOW) ? RECORD_SPIN_SYNCS : RECORD_SPIN_PROBES);
    } else if (step == STEP_LOCK) {
        join_row(call, arguments, RECORD_SPIN_LOCKS);
    } else if (step == STEP_UNLOCK || step == STEP_FLUSH || step == STEP_FLUSH_LOCAL) {
        if (join_row(call, arguments, RECORD_SPIN_FLUSHES) && !compare_reads(call))
            end_row();
    } else if (call_has(call, ROLE_RESULT)) {
        if (join_row(call, arguments, RECORD_SPIN_READS))
            note_read(call, arguments);
    } else {
        end_row();
    }
}

void look_note_reduction(const struct call *call, const struct record_arguments *arguments)
{
    if (call->communicator->entry->size == 1)
        join_row(call, arguments, RECORD_SPIN_ALONE);
    else
        end_row();
}
