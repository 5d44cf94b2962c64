/* How a graph tells what span of a run it is of. The caller frees each text. */
#ifndef ODDRANK_RENDER_SPAN_WORDS_H
#define ODDRANK_RENDER_SPAN_WORDS_H

#include "graphs/cstg/cstg.h"

#define SPAN_WORDS_FOLDED                                                                          \
    "only the heaviest paths were kept, and lighter ones folded into their callers"

/* "41.5 s". Unlike a rough duration, it tells close moments of a long run apart. */
char *span_words_time(int64_t ns);

/* "from 41.5 s to 60 s", and for a diff of two how they were compared. NULL if there is no span. */
char *span_words_describe(const cstg *graph);

#endif
