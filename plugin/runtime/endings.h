/* Records how the process ends, and lets it end as it would have. */
#ifndef ODDRANK_RUNTIME_ENDINGS_H
#define ODDRANK_RUNTIME_ENDINGS_H

#include "plugin/stack/walk.h"

/* Watches exit() and the fatal signals. */
void endings_start(void);

/* Notes an ending and flushes the record. The first cause stands, but a failure replaces a plain
 * exit, and in the handler of a fault, that fault is the cause. With `registers`, the path is taken
 * from there. Safe in signal handlers. */
void ending_record(const struct record_ending *ending, const struct registers *registers,
                   enum walk_start start);

/* A signal whose handler has not finished the process stands as its ending until further notice.
 * The watchdog reviews that; a thread that has come through MPI_Finalize takes it back. */
void endings_review(void);
void endings_note_survival(void);

#endif
