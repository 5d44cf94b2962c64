/* Finds the parts of a program in which timing or chance decides what a rank does. */
#ifndef ODDRANK_CHANGES_CHANCE_H
#define ODDRANK_CHANGES_CHANCE_H

#include "graphs/model/paired_sites.h"

enum chance {
    CHANCE_NONE,
    CHANCE_POLLING, /* a message or a wait near a poll: only the sum of the bytes sent is fixed */
    CHANCE_ROLES,   /* a message among ranks that had other places in their communicators */
};

/* Whether the run polls, takes whichever request ends first, or receives from any source. */
bool chance_steers(const profile *job);

/* An enum chance for each site, for g_free(). */
enum chance *chance_of_sites(const struct paired_sites *paired);

#endif
