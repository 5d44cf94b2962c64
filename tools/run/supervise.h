/* Watches the jobs of a command until it ends, and ends it on a timeout. */
#ifndef ODDRANK_TOOLS_RUN_SUPERVISE_H
#define ODDRANK_TOOLS_RUN_SUPERVISE_H

#include "tools/run/child.h"
#include "tools/run/jobs.h"

/* Returns when the command has ended: true if a timeout ended one of its jobs. */
bool supervise(child *command, bool is_launcher, struct run_jobs *jobs);

#endif
