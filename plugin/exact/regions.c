/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/regions.h"

struct region {
    VgHashNode node; /* its key is the body's address */
    struct region_start start;
};

static VgHashTable *regions;

void regions_add(Addr body, struct region_start start)
{
    if (!regions)
        regions = VG_(HT_construct)("regions");
    struct region *region = VG_(HT_lookup)(regions, body);
    if (!region) {
        region = new_permanent(sizeof *region);
        region->node.key = body;
        VG_(HT_add_node)(regions, region);
    }
    region->start = start;
}

const struct region_start *regions_find(const struct routine *routine)
{
    const struct region *region = regions ? VG_(HT_lookup)(regions, routine->entry.address) : NULL;
    return region && region->start.site.module == routine->entry.module ? &region->start : NULL;
}
