/* The margins within which a share lies 95 times in 100. Each is 0 if the records do not tell. */
#ifndef ODDRANK_SHARING_MARGINS_H
#define ODDRANK_SHARING_MARGINS_H

#include "graphs/analysis/sharing/sharing.h"

/* Of the volume's share of the time that was judged. With no volume, how much may be unseen. */
double margin_of_volume(const struct sharing_summary *whole);

/* Of the false share in the batches of `whole`, or of one of its objects. */
double margin_of_false(const struct sharing_summary *whole, const struct sharing_batches *batches);

/* Of an object's share of the volume. */
double margin_of_object(const struct sharing_summary *whole, const struct shared_object *object);

#endif
