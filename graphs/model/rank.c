#include "graphs/model/rank.h"

#include <glib.h>

#include "graphs/model/descriptor.h"
#include "graphs/model/packed.h"

static struct profile_entries kept_entries(const struct profile_rank *rank,
                                           enum record_section_type type)
{
    size_t place = rank->common->places[type];
    return place ? rank->sections[place - 1] : (struct profile_entries){NULL, 0};
}

static void use_section(packed_store *store, const struct section_descriptor *section,
                        struct profile_entries entries)
{
    if (descriptor_is_spilled(section) && entries.count && store)
        packed_store_use(store, section->type, entries.start);
    for (const struct section_descriptor *part = section->parts; part && part->entry_size; part++)
        for (size_t i = 0; i < entries.count; i++)
            use_section(store, part,
                        descriptor_entries(part, descriptor_entry(section, entries, i)));
}

void profile_rank_use(const struct profile_rank *rank, enum record_section_type type)
{
    use_section(rank->common->store, descriptor_of(type), kept_entries(rank, type));
}

struct profile_entries profile_rank_entries(const struct profile_rank *rank,
                                            enum record_section_type type)
{
    struct profile_entries entries = kept_entries(rank, type);
    if (!entries.count)
        return entries;
    const struct section_descriptor *section = descriptor_of(type);
    if (section->is_packed && rank->common->store)
        entries.start = packed_store_get(rank->common->store, type, entries.start);
    else
        use_section(rank->common->store, section, entries);
    return entries;
}

size_t profile_rank_entry_count(const struct profile_rank *rank, enum record_section_type type)
{
    return kept_entries(rank, type).count;
}

const char *profile_rank_text(const struct profile_rank *rank, uint32_t number)
{
    return number ? rank->common->texts[number] : PROFILE_LOST_TEXT;
}

const char *profile_rank_setting(const struct profile_rank *rank, const char *name)
{
    return g_environ_getenv(rank->common->settings, name);
}
