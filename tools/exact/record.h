/* Finds the place for the exact engine's record, by the recorder's rules. */
#ifndef ODDRANK_TOOLS_EXACT_RECORD_H
#define ODDRANK_TOOLS_EXACT_RECORD_H

#include <glib.h>

#include "plugin/record/job.h"

/* Makes FOLDER/JOB/rank-N.rec as a new, empty file, and returns its absolute path. */
char *exact_record_claim(const char *folder, struct job_place place, GError **error);

#endif
