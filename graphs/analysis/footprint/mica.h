/* Writes footprints as MICA does. */
#ifndef ODDRANK_FOOTPRINT_MICA_H
#define ODDRANK_FOOTPRINT_MICA_H

#include "graphs/model/profile.h"

/* Into `folder`, which is made if need be; for several ranks, into a folder rank-N there. */
gboolean mica_write(const profile *job, const char *folder, GError **error);

#endif
