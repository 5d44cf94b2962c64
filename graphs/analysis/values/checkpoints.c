#include "graphs/analysis/values/checkpoints.h"

#include "graphs/analysis/values/passing.h"
#include "graphs/analysis/values/variation.h"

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
    uint64_t before = good->common->fingerprints.state.calls,
             now = bad->common->fingerprints.state.calls;
    return last >= MIN(before, now) &&
           (before != now || !(good->header.flags & bad->header.flags & RECORD_FINALIZED));
}

static bool are_same(const struct record_stretch *a, const struct record_stretch *b)
{
    return a->given == b->given && a->received == b->received;
}

static bool varies(const struct profile_rank *good, const GPtrArray *variations, size_t index)
{
    for (guint i = 0; i < variations->len; i++) {
        const struct variation *variation = variations->pdata[i];
        const struct profile_rank *other = profile_find_rank(variation->job, good->header.rank);
        if (other && index < other->common->fingerprints.stretch_count &&
            !are_same(&good->common->fingerprints.stretches[index],
                      &other->common->fingerprints.stretches[index]))
            return true;
    }
    return false;
}

/* The range is where the differences that last begin, or else the first difference. */
struct call_range checkpoints_compare(const struct pairs *pairs, const GPtrArray *variations,
                                      bool skips_earlier)
{
    const struct profile_fingerprints *good = &pairs->ranks[GOOD]->common->fingerprints;
    const struct profile_fingerprints *bad = &pairs->ranks[BAD]->common->fingerprints;
    const uint64_t logged = MIN(last_logged(good), last_logged(bad));
    const bool are_whole =
        pairs->ranks[GOOD]->header.flags & pairs->ranks[BAD]->header.flags & RECORD_FINALIZED;
    struct call_range first = {.first = 0}, latest = first;
    bool has_noise = false; /* late in the log, so that it is likely to go on */
    bool is_amid_noise = false;
    for (size_t i = 0; i < MIN(good->stretch_count, bad->stretch_count); i++) {
        const struct record_stretch *before = &good->stretches[i], *now = &bad->stretches[i];
        uint64_t last = now->first_call + now->length - 1;
        if (before->first_call != now->first_call || is_cut_short(pairs, last))
            break;
        bool is_earlier = now->first_call < bad->state.first_call;
        bool is_varying = varies(pairs->ranks[GOOD], variations, i);
        double progress = (double)now->first_call / (double)MAX(bad->state.calls, 1);
        is_amid_noise |= is_varying && last > logged / 2 && progress < CLOSING_PROGRESS;
        if (are_same(before, now)) {
            latest.first = 0;
            first.lasts = false;
            continue;
        }
        has_noise |= last > logged / 2 && last <= logged && !is_earlier;
        bool is_pending = !are_whole && before->fingerprints != now->fingerprints;
        if ((is_earlier ? skips_earlier : last <= logged) || is_pending || latest.first ||
            is_varying)
            continue;
        /* A receive that was posted here may have ended after a send of the next stretch. */
        latest = (struct call_range){.first = now->first_call,
                                     .last = last + now->length,
                                     .began_here = before->received == now->received,
                                     .progress = progress,
                                     .reaches_end = last + now->length >= bad->state.calls};
        latest.lasts = !has_noise && latest.progress < CLOSING_PROGRESS;
        first = first.first ? first : latest;
    }
    first.is_amid_noise = is_amid_noise;
    return skips_earlier && latest.first && latest.lasts ? latest : first;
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
        all.lasts |= range->lasts;
        all.is_amid_noise |= range->is_amid_noise;
        if (range->began_here != best.began_here ? range->began_here
                                                 : range->progress < best.progress)
            best = *range;
    }
    best.lasts = all.lasts;
    best.is_amid_noise = all.is_amid_noise;
    return all.last - all.first < capacity / ROOM_OF_A_CALL ? all : best;
}
