#include "graphs/analysis/values/checkpoints.h"

/* Two fingerprints, each with its numbers. */
enum { ROOM_OF_A_CALL = 6 };

static uint64_t last_logged(const struct profile_fingerprints *prints)
{
    if (!prints->state.is_full)
        return prints->state.last_call;
    return prints->log_count ? prints->log[prints->log_count - 1].call - 1 : 0;
}

/* A stretch that a run ended in holds less than the other run's. */
static bool is_cut_short(const struct pairs *pairs, uint64_t last)
{
    const struct profile_rank *good = pairs->ranks[GOOD], *bad = pairs->ranks[BAD];
    uint64_t before = good->fingerprints.state.calls, now = bad->fingerprints.state.calls;
    return last >= MIN(before, now) &&
           (before != now || !(good->header.flags & bad->header.flags & RECORD_FINALIZED));
}

struct call_range checkpoints_compare(const struct pairs *pairs, bool skips_earlier)
{
    const struct profile_fingerprints *good = &pairs->ranks[GOOD]->fingerprints;
    const struct profile_fingerprints *bad = &pairs->ranks[BAD]->fingerprints;
    const uint64_t logged = MIN(last_logged(good), last_logged(bad));
    const bool are_whole =
        pairs->ranks[GOOD]->header.flags & pairs->ranks[BAD]->header.flags & RECORD_FINALIZED;
    for (size_t i = 0; i < MIN(good->stretch_count, bad->stretch_count); i++) {
        const struct record_stretch *before = &good->stretches[i], *now = &bad->stretches[i];
        uint64_t last = now->first_call + now->length - 1;
        if (before->first_call != now->first_call || is_cut_short(pairs, last))
            break;
        bool is_earlier = now->first_call < bad->state.first_call;
        bool is_pending = !are_whole && before->fingerprints != now->fingerprints;
        if ((is_earlier ? skips_earlier : last <= logged) || is_pending ||
            (before->given == now->given && before->received == now->received))
            continue;
        /* A receive that was posted here may have ended after a send of the next stretch. */
        return (struct call_range){now->first_call, last + now->length,
                                   before->received == now->received,
                                   (double)now->first_call / (double)MAX(bad->state.calls, 1),
                                   last + now->length >= bad->state.calls};
    }
    return (struct call_range){.first = 0};
}

/* The ranks number their calls each for itself. If no range serves all, it serves the likeliest. */
struct call_range checkpoints_choose(const GArray *ranges, uint32_t capacity)
{
    struct call_range best = g_array_index(ranges, struct call_range, 0), all = best;
    for (guint i = 1; i < ranges->len; i++) {
        const struct call_range *range = &g_array_index(ranges, struct call_range, i);
        all.first = MIN(all.first, range->first);
        all.last = MAX(all.last, range->last);
        all.reaches_end &= range->reaches_end;
        if (range->began_here != best.began_here ? range->began_here
                                                 : range->progress < best.progress)
            best = *range;
    }
    return all.last - all.first < capacity / ROOM_OF_A_CALL ? all : best;
}
