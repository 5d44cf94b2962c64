/* What ODDRANK_WATCH asks for. Its collector starts before those that watch. */
#ifndef ODDRANK_WATCH_WATCH_H
#define ODDRANK_WATCH_WATCH_H

#include "plugin/runtime/collector.h"
#include "plugin/sample/sampler.h"
#include "plugin/watch/kind.h"

struct watch_settings {
    enum watch_kind kind;
    double tolerance; /* a fraction */
};

/* The kind is WATCH_NOTHING if this machine cannot watch. */
extern struct watch_settings watch_settings;

#endif
