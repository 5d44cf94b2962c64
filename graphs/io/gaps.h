/* Works out what a job's records lack, and says so in the profile's notes. */
#ifndef ODDRANK_IO_GAPS_H
#define ODDRANK_IO_GAPS_H

#include "graphs/model/profile.h"

/* Adds "FOLDER: ranks 1-3: TROUBLE", unless `ranks` is empty. */
void gaps_note_ranks(profile *job, const rankset *ranks, const char *trouble);

/* Sets the world size and the missing ranks, once all were read. `cover` has those sought. */
void gaps_find(profile *job, const rankset *cover, const rankset *only);

#endif
