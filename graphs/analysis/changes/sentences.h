/* The words in which a comparison tells of a change. The caller frees each text. */
#ifndef ODDRANK_CHANGES_SENTENCES_H
#define ODDRANK_CHANGES_SENTENCES_H

#include "graphs/analysis/speed/speed.h"

/* "MPI_Send in halo (heat.c:48)". */
char *sentence_site(const comparison *compared, const struct change *change);

/* "999 calls, was 1,000". */
char *sentence_values(const struct change *change);

/* "Rank 5 called MPI_Send in halo (heat.c:48) 999 times, against 1,000 in the good run.", where
 * `subject` is "Rank 5". */
char *sentence_change(const comparison *compared, const struct change *change, const char *subject);

/* "in relax (heat.c:60)", "blocked". */
char *sentence_speed_place(const comparison *compared, const struct speed_change *change);

/* "4 s, was 2 s", and whose amounts they are if several ranks changed. */
char *sentence_speed_values(const struct speed_change *change);

/* "Rank 5 spent more time in relax (heat.c:60): 4 s, was 2 s." */
char *sentence_speed(const comparison *compared, const struct speed_change *change);

#endif
