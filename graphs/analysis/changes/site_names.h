/* How a diff names the sites that changed. The caller frees each text. */
#ifndef ODDRANK_CHANGES_SITE_NAMES_H
#define ODDRANK_CHANGES_SITE_NAMES_H

#include "graphs/model/paired_sites.h"

/* "MPI_Send in halo (a.c:3)". */
char *site_name(const struct paired_sites *paired, const struct paired_site *site);

/* A name for each of the first `count` struct paired_site, then NULL. Sites that would read alike,
 * as all do that go through one wrapper, also get the first caller in which they differ. */
char **site_names_apart(const struct paired_sites *paired, const GPtrArray *sites, guint count);

#endif
