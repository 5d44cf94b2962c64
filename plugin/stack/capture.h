/* Takes a call path in a thread that has no walk of its own, as in a signal handler. */
#ifndef ODDRANK_STACK_CAPTURE_H
#define ODDRANK_STACK_CAPTURE_H

#include "plugin/stack/walk.h"

/* Large: keep it static. */
struct capture {
    bool busy;
    struct walk walk;
};

/* 0 if another thread is using `capture`, or the record has no room. */
record_ref capture_path(struct capture *capture, struct registers registers, enum walk_start start,
                        enum region_priority priority);

#endif
