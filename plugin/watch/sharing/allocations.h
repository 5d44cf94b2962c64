/* Notes the call path of each heap block that is allocated from now on, in blocks.h. */
#ifndef ODDRANK_WATCH_SHARING_ALLOCATIONS_H
#define ODDRANK_WATCH_SHARING_ALLOCATIONS_H

void allocations_start(void);

#endif
