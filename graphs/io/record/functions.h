/* Reads a rank's function profile out of its record. */
#ifndef ODDRANK_IO_RECORD_FUNCTIONS_H
#define ODDRANK_IO_RECORD_FUNCTIONS_H

#include "graphs/io/record/entries.h"
#include "graphs/model/rank.h"

/* NULL if it has none. Each `name` is still a reference, like all of a rank's call paths. */
struct profile_functions *functions_read(struct entries *entries);
void functions_free(struct profile_functions *functions);

/* Whether one that came from elsewhere keeps the promises that functions_read() does. */
bool functions_are_sound(const struct profile_functions *functions);

#endif
