#include "graphs/model/keeper.h"

#include "graphs/base/pool.h"
#include "graphs/model/packed.h"
#include "plugin/record/format_timeline.h"

struct rank_keeper {
    packed_store *store;
    struct pool sections[RECORD_SECTION_TYPES]; /* an analysis reads one type in rank after rank */
    struct pool commons, texts;                 /* and the texts that they point to */
    struct pool names, files;                   /* these change often, and would oust the others */
    struct arena lists, views;                  /* the ranks' `sections` and `communicators` */
    struct profile_common latest;               /* its texts are mostly the next rank's too */
};

rank_keeper *rank_keeper_new(void)
{
    rank_keeper *keeper = g_new0(rank_keeper, 1);
    keeper->store = packed_store_new();
    return keeper;
}

void rank_keeper_free(rank_keeper *keeper)
{
    packed_store_free(keeper->store);
    for (size_t type = 0; type < RECORD_SECTION_TYPES; type++)
        pool_clear(&keeper->sections[type]);
    pool_clear(&keeper->texts);
    pool_clear(&keeper->commons);
    pool_clear(&keeper->names);
    pool_clear(&keeper->files);
    arena_clear(&keeper->lists);
    arena_clear(&keeper->views);
    g_free(keeper);
}

void rank_keeper_ready(rank_keeper *keeper, struct rank_evidence *rank)
{
    struct profile_entries windows = evidence_entries(rank, RECORD_WINDOWS);
    for (size_t i = 0; i < windows.count; i++) {
        const struct record_window *window = (const struct record_window *)windows.start + i;
        rank->windows.end = window->end;
        rank->windows.peak_resident_bytes =
            MAX(rank->windows.peak_resident_bytes, window->resident_bytes);
    }
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++) {
        struct profile_entries entries = descriptor_entries(section, rank);
        if (!section->is_packed || !entries.count)
            continue;
        entries.start = packed_store_pack(keeper->store, section->type, entries.start,
                                          entries.count * section->entry_size, &rank->memory);
        descriptor_set_entries(section, rank, entries);
    }
    arena_clear(&rank->unpacked);
}

/* Makes `owner` point to entries that last. */
static void keep_sections(rank_keeper *keeper, const struct section_descriptor *section,
                          void *owner)
{
    for (; section->entry_size; section++) {
        if (section->is_single)
            continue;
        struct profile_entries own = descriptor_entries(section, owner);
        for (size_t i = 0; section->parts && i < own.count; i++)
            keep_sections(keeper, section->parts, descriptor_entry(section, own, i));
        size_t size = own.count * section->entry_size;
        if (section->type == RECORD_COMMUNICATORS)
            continue; /* see keep_communicators() */
        if (!size)
            own.start = NULL;
        else if (section->is_packed)
            own.start = packed_store_add(keeper->store, section->type, own.start);
        else if (descriptor_is_spilled(section))
            own.start = packed_store_spill(keeper->store, section->type, own.start, size);
        else
            own.start = pool_keep(&keeper->sections[section->type], own.start, size);
        descriptor_set_entries(section, owner, own);
    }
}

/* A view's address tells whose it is, so only the states are shared. */
static void keep_communicators(rank_keeper *keeper, struct profile_rank *rank)
{
    for (size_t i = 0; i < rank->communicator_count; i++) {
        struct communicator_state state = *rank->communicators[i].common;
        state.stored_rank = state.stored_first_member = 0;
        rank->communicators[i].common =
            pool_keep(&keeper->sections[RECORD_COMMUNICATORS], &state, sizeof state);
    }
    if (rank->communicator_count)
        rank->communicators = arena_copy(&keeper->views, rank->communicators,
                                         rank->communicator_count * sizeof *rank->communicators);
}

static char **keep_texts(struct pool *pool, char **own, char **latest)
{
    if (!own || (latest && g_strv_equal((const void *)own, (const void *)latest)))
        return own ? latest : NULL;
    size_t count = 0;
    for (; own[count]; count++)
        own[count] = pool_keep_text(pool, own[count]);
    return pool_keep(pool, own, (count + 1) * sizeof *own);
}

static const struct profile_common *keep_common(rank_keeper *keeper, struct profile_common *own)
{
    own->command = pool_keep_text(&keeper->texts, own->command);
    own->mpi_library = pool_keep_text(&keeper->texts, own->mpi_library);
    own->settings = keep_texts(&keeper->texts, own->settings, keeper->latest.settings);
    own->builds = keep_texts(&keeper->texts, own->builds, keeper->latest.builds);
    own->texts = keep_texts(&keeper->texts, own->texts, keeper->latest.texts);
    own->store = keeper->store;
    keeper->latest = *own;
    return pool_keep(&keeper->commons, own, sizeof *own);
}

struct profile_rank rank_keeper_keep(rank_keeper *keeper, struct rank_evidence *rank)
{
    keep_sections(keeper, section_descriptors, rank);
    struct profile_rank kept = *evidence_as_rank(rank);
    kept.sections =
        arena_copy(&keeper->lists, kept.sections, kept.section_count * sizeof *kept.sections);
    keep_communicators(keeper, &kept);
    kept.common = keep_common(keeper, &rank->common);
    kept.file = pool_keep_text(&keeper->files, kept.file);
    kept.header.job = pool_keep_text(&keeper->names, kept.header.job);
    kept.header.host = pool_keep_text(&keeper->names, kept.header.host);
    kept.header.ending.text = pool_keep_text(&keeper->names, kept.header.ending.text);
    return kept;
}

void rank_keeper_settle(rank_keeper *keeper)
{
    packed_store_settle(keeper->store);
}
