#include "graphs/analysis/footprint/footprints.h"

footprints *footprints_new(const profile *job, const rankset *shown, bool compares)
{
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(struct rank_footprint));
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        struct rank_footprint own = {.rank = rank, .whole = footprint_of(rank)};
        if (own.whole && rankset_contains(shown, rank->header.rank))
            g_array_append_val(ranks, own);
    }
    if (ranks->len == 0)
        return NULL;
    footprints *found = g_new(footprints, 1);
    for (size_t count = 0; count < FOOTPRINT_COUNTS; count++) {
        struct norm norm = footprint_norm(job, count);
        found->usual[count] = (int64_t)norm.usual;
        for (guint i = 0; compares && i < ranks->len; i++) {
            struct rank_footprint *own = &g_array_index(ranks, struct rank_footprint, i);
            own->is_odd[count] = norm_is_odd(&norm, footprint_value(own->whole, count));
        }
    }
    found->ranks = g_steal_pointer(&ranks);
    return found;
}

void footprints_free(footprints *found)
{
    if (found)
        g_array_unref(found->ranks);
    g_free(found);
}
