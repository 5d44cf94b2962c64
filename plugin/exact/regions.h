/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the bodies of OpenMP's regions and tasks were started, which a worker's stack does not
 * show. */
#ifndef ODDRANK_EXACT_REGIONS_H
#define ODDRANK_EXACT_REGIONS_H

#include "plugin/exact/paths.h"

struct region_start {
    struct path *path; /* ends in the function that called the runtime, */
    struct code site;  /* from here */
};

void regions_add(Addr body, struct region_start start);

/* Its latest start; NULL if the routine is no body. */
const struct region_start *regions_find(const struct routine *routine);

#endif
