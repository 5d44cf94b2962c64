/* A collector adds its own metrics or sections to the record. plugin/collectors.c lists them. */
#ifndef ODDRANK_RUNTIME_COLLECTOR_H
#define ODDRANK_RUNTIME_COLLECTOR_H

#include "plugin/runtime/options.h"

/* Any callback may be NULL. */
struct collector {
    /* Once the record exists. It reads its own settings, and does nothing if they turn it off.
     * Again, while the watchdog is stopped, if a rank has changed some before MPI_Init. */
    void (*start)(const struct options *options);

    /* At each heartbeat, and before an ending is written, which may be in a signal handler. */
    void (*glance)(void);

    /* In the thread that ends the process, perhaps in a signal handler. */
    void (*end)(void);

    /* In a thread that may have met trouble: it calls MPI on a new path, or has written to stderr.
     * That may be in a signal handler or a forked child. Keeps errno. */
    void (*look)(void);

    /* The rest runs in the watchdog, which may end and start again. */
    void (*enter_watchdog)(bool has_own_descriptors);
    void (*leave_watchdog)(void);

    /* After a thread has started or asked for it, and now and then. True if it is due again soon.
     */
    bool (*attend_threads)(void);

    /* At each heartbeat. */
    void (*beat)(void);

    /* Every one to three seconds, and a last time at exit. */
    void (*update)(bool is_last);
};

/* In the order of their start; it ends in NULL. */
extern const struct collector *const collectors[];

#define COLLECTORS_CALL(callback, ...)                                                             \
    for (const struct collector *const *each = collectors; *each; each++)                          \
        if ((*each)->callback)                                                                     \
    (*each)->callback(__VA_ARGS__)

#endif
