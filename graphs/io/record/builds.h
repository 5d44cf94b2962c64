/* Finds the builds that made a record's calls. */
#ifndef ODDRANK_IO_RECORD_BUILDS_H
#define ODDRANK_IO_RECORD_BUILDS_H

#include "graphs/io/record/record.h"

/* The `builds` of struct profile_common, not yet validated, from the modules and frames. */
char **builds_read(const record *stored);

#endif
