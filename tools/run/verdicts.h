/* Prints the verdict on each job at the end. Of the copies of `oddrank run` inside a launcher, only
 * one does. */
#ifndef ODDRANK_TOOLS_RUN_VERDICTS_H
#define ODDRANK_TOOLS_RUN_VERDICTS_H

#include "tools/run/jobs.h"

/* Inside a launcher, if our rank is about to abort the job. See plugin/last_word.h. */
void verdicts_tell_of_abort(struct run_jobs *jobs);

/* `status` is the command's. */
void verdicts_tell(struct run_jobs *jobs, int status);

#endif
