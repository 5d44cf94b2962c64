/* What /proc tells of the processes that this one started. */
#ifndef ODDRANK_TOOLS_RUN_PROCESSES_H
#define ODDRANK_TOOLS_RUN_PROCESSES_H

#include <glib.h>
#include <stdbool.h>

/* The ids of all descendants, as a set of GINT_TO_POINTER. Those in the set `spared`, which may be
 * NULL, are left out with their own descendants. */
GHashTable *processes_below(GHashTable *spared);

bool process_has_pending(int pid, int signal_number);

#endif
