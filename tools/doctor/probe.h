/* Records a real process for `oddrank doctor`, and tells what the recorder managed. */
#ifndef ODDRANK_TOOLS_DOCTOR_PROBE_H
#define ODDRANK_TOOLS_DOCTOR_PROBE_H

#include <glib.h>
#include <stdbool.h>

enum probe_behaviour { PROBE_ENDS, PROBE_BLOCKS, PROBE_SPINS };

struct probe {
    bool is_recorded;
    bool is_snapshot;
    bool was_seen_blocked;
    guint stack_depth;   /* where it was seen, or else where it ended */
    char complaint[512]; /* the first line of its stderr */
};

/* Works in a temporary folder within `folder`, and leaves nothing there. */
struct probe probe_run(const char *recorder, const char *folder, enum probe_behaviour behaviour);

/* Analyses a short program with `oddrank exact`. NULL if that works; else why not, for g_free(). */
char *probe_exact_engine(void);

#endif
