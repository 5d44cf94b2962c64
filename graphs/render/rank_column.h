/* A column is a value for each rank, as text that starts at rank 0: "7 0*3 9" gives rank 0 a 7,
 * and rank 4 a 9. Ranks past its end have 0. */
#ifndef ODDRANK_RENDER_RANK_COLUMN_H
#define ODDRANK_RENDER_RANK_COLUMN_H

#include <jansson.h>

#include "graphs/model/profile.h"

struct rank_column {
    GString *text;
    int64_t next;  /* the rank after those that were put */
    int64_t count; /* of the last ones, which all have `value` and are not in the text yet */
    int64_t value;
};

/* A column starts zeroed, and takes ranks in rising order. */
void rank_column_put(struct rank_column *column, struct profile_run run);

/* Its text. Frees what the column holds. */
json_t *rank_column_finish(struct rank_column *column);

#endif
