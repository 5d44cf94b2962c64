/* Tells how the data around a shared line is divided among threads. Safe in signal handlers. */
#ifndef ODDRANK_WATCH_SHARING_PARTS_H
#define ODDRANK_WATCH_SHARING_PARTS_H

#include "plugin/watch/sharing/touch.h"
#include "plugin/watch/x86/lookahead.h"

/* What the thread is about to store in and around a line. */
struct part part_near(const struct lookahead *look, uintptr_t line);

struct record_layout parts_compare(const struct touch *store, const struct touch *access);

#endif
