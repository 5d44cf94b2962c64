/* Picks accesses from a look ahead, and judges them there or sets a watch. For signal handlers. */
#ifndef ODDRANK_WATCH_WASTE_PICKS_H
#define ODDRANK_WATCH_WASTE_PICKS_H

#include "plugin/watch/waste/watcher.h"

/* Within watcher_enter, for the watcher's look ahead, which stands for so many `periods`. */
void picks_use_sample(struct watcher *watcher, double periods);

#endif
