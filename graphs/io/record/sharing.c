#include "graphs/io/record/sharing.h"

#define READ_ALL(array, count, type)                                                               \
    do {                                                                                           \
        (count) = entries_count(entries, type);                                                    \
        (array) = g_malloc_n(count, sizeof *(array));                                              \
        for (size_t i = 0; i < (count); i++)                                                       \
            entries_copy(entries, type, i, &(array)[i], sizeof *(array));                          \
    } while (0)

void sharing_read(struct profile_rank *rank, const struct entries *entries)
{
    READ_ALL(rank->sharers, rank->sharer_count, RECORD_SHARERS);
    READ_ALL(rank->exchanges, rank->exchange_count, RECORD_EXCHANGES);
    READ_ALL(rank->conflicts, rank->conflict_count, RECORD_CONFLICTS);
    for (size_t i = 0; i < rank->sharer_count; i++)
        mend_string(rank->sharers[i].name, sizeof rank->sharers[i].name);
}

void sharing_translate_paths(struct profile_rank *rank, path_translator *translate, void *context)
{
    for (size_t i = 0; i < rank->conflict_count; i++) {
        struct record_conflict *conflict = &rank->conflicts[i];
        uint32_t *paths[] = {&conflict->store, &conflict->access, &conflict->stored.path,
                             &conflict->accessed.path};
        for (size_t p = 0; p < G_N_ELEMENTS(paths); p++)
            if (*paths[p])
                *paths[p] = translate(context, *paths[p]);
    }
}

static void place_global(const record *stored, namer *names, struct record_datum *datum)
{
    const struct record_frame *frame = datum->path ? &stored->frames[datum->path - 1] : NULL;
    if (!frame || frame->kind != RECORD_FRAME_DATA || !frame->object)
        return;
    const struct record_module *module = &stored->modules[frame->object - 1];
    struct namer_module *named = namer_add_module(names, module, stored->texts[module->path - 1]);
    datum->offset += frame->address - namer_function_start(names, named, frame->address);
}

void sharing_place_globals(record *stored, namer *names)
{
    for (size_t i = 0; i < stored->rank.conflict_count; i++) {
        place_global(stored, names, &stored->rank.conflicts[i].stored);
        place_global(stored, names, &stored->rank.conflicts[i].accessed);
    }
}
