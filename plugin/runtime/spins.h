/* A spin is a row of calls that succeed, but only look at what does not change. To the timeout they
 * are progress. pmpi/looks.c follows the calls, and the watchdog times the row and records it. */
#ifndef ODDRANK_RUNTIME_SPINS_H
#define ODDRANK_RUNTIME_SPINS_H

#include "plugin/record/format_epochs.h"
#include "plugin/runtime/threads.h"

/* The watchdog only sets `is_watched`, at each heartbeat. The first call that brings news clears
 * it, so a program that gets on pays for a few calls a second. */
extern struct spin {
    bool is_watched;
    struct thread *thread; /* NULL if there is no row */
    uint64_t row;          /* counts them */
    uint64_t progress;     /* the thread's, after the latest call of the row */
    uint64_t idling;       /* the ticks between the calls of all rows, without those of work */
    uint32_t kind;         /* of the most telling call, which the rest is about */
    record_ref path;
    uint64_t communicator;
    int32_t peer, tag;
} spin;

#endif
