/* Where the wall time goes of the thread that makes the most calls. For the watchdog. */
#ifndef ODDRANK_TIMELINE_PRINCIPAL_H
#define ODDRANK_TIMELINE_PRINCIPAL_H

#include "plugin/timeline/shares.h"

void principal_choose(void);

/* Adds the time since the last call to the window, and where it was blocked to `sampled`. */
void principal_collect(struct record_window *window, struct shares *sampled);

#endif
