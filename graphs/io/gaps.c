#include "graphs/io/gaps.h"

#include "graphs/base/notes.h"
#include "graphs/io/record/file.h"
#include "graphs/model/contents.h"

enum { RANGES_SHOWN = 16 };

void gaps_note_ranks(profile *job, const rankset *ranks, const char *trouble)
{
    if (rankset_count(ranks) == 0)
        return;
    g_autofree char *who = rankset_describe(ranks, RANGES_SHOWN);
    notes_add(job->notes, "%s: %s: %s", job->folder, who, trouble);
}

/* A header of the job that most records belong to, if there is one (Boyer and Moore's vote). */
static const struct profile_header *find_majority(const profile *job)
{
    const struct profile_header *leader = &profile_rank_at(job, 0)->header;
    size_t lead = 1;
    for (size_t i = 1; i < profile_rank_count(job); i++) {
        const struct profile_header *header = &profile_rank_at(job, i)->header;
        if (record_is_same_job(leader, header))
            lead++;
        else if (lead > 0)
            lead--;
        else
            leader = header, lead = 1;
    }
    return leader;
}

/* Sets the world size, and notes what the headers say is amiss. */
static void check_headers(profile *job)
{
    const struct profile_header *majority = find_majority(job);
    g_autoptr(rankset) strangers = rankset_new();
    g_autoptr(rankset) full = rankset_new();
    g_autoptr(rankset) untracked = rankset_new();
    g_autoptr(rankset) outdated = rankset_new();
    g_autoptr(rankset) deep = rankset_new();
    uint64_t calls = 0;
    job->world_size = majority->world_size;
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_header *header = &profile_rank_at(job, i)->header;
        job->world_size = MAX(job->world_size, header->rank + 1);
        calls += MIN(header->lost.calls, UINT64_MAX - calls);
        if (!record_is_same_job(majority, header))
            rankset_add(strangers, header->rank);
        if (header->lost.calls)
            rankset_add(full, header->rank);
        if (header->lost.requests || header->lost.communicators || header->lost.messages)
            rankset_add(untracked, header->rank);
        if (header->flags & RECORD_OUTDATED)
            rankset_add(outdated, header->rank);
        if (header->flags & RECORD_DEEP_STACK)
            rankset_add(deep, header->rank);
    }
    gaps_note_ranks(job, strangers,
                    "recorded in another job than the rest; keep each job in its own folder");
    g_autofree char *trouble =
        g_strdup_printf("the call path of %" G_GUINT64_FORMAT " call%s did not fit into the "
                        "record; free some disk space or memory, or raise ODDRANK_MAX_KB",
                        calls, calls == 1 ? "" : "s");
    gaps_note_ranks(job, full, trouble);
    gaps_note_ranks(job, untracked,
                    "some requests, communicators or peers could not be followed; their calls are "
                    "counted, but who waits for whom may be incomplete");
    gaps_note_ranks(
        job, outdated,
        "the latest snapshot could not be written, so the counts are of an earlier one, and "
        "the last calls and waits are unknown; free some disk space");
    gaps_note_ranks(
        job, deep,
        "a stack was over 1,024 frames deep; its outer frames show as [unknown callers]");
}

void gaps_find(profile *job, const rankset *cover, const rankset *only)
{
    check_headers(job);
    g_autoptr(rankset) world = rankset_new();
    rankset_add_range(world, 0, job->world_size - 1);
    g_autoptr(rankset) asked = rankset_intersection(only ? only : cover, world);
    g_autoptr(rankset) read = rankset_new();
    for (size_t i = 0; i < profile_rank_count(job); i++)
        rankset_add(read, profile_rank_at(job, i)->header.rank);
    rankset_add_all(read, job->damaged);
    job->missing = rankset_difference(asked, read);

    g_autoptr(rankset) not_sought = rankset_difference(job->missing, cover);
    g_autoptr(rankset) not_found = rankset_intersection(job->missing, cover);
    g_autoptr(rankset) beyond = rankset_difference(only ? only : world, world);
    gaps_note_ranks(job, not_sought,
                    job->is_merged ? "left out when it was merged"
                                   : "not in the one record given; name the job's folder");
    gaps_note_ranks(job, not_found,
                    "no record; never started, or wrote to a folder on another host");
    g_autofree char *size = g_strdup_printf("beyond the job's last rank, %d", job->world_size - 1);
    gaps_note_ranks(job, beyond, size);
}
