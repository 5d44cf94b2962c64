/* Follows each watch through its traps to a verdict. For signal handlers. */
#ifndef ODDRANK_WATCH_WASTE_TRAPS_H
#define ODDRANK_WATCH_WASTE_TRAPS_H

#include "plugin/watch/waste/watcher.h"

/* Arms a new watch for its first access, or for the second if that has happened. */
bool traps_await(struct watch *watch, bool has_happened);

/* False if the signal is no trap of ours. */
bool traps_on_signal(const siginfo_t *info, ucontext_t *context);

/* At each sample, within watcher_enter: ends the watches that have nothing to wait for. The result
 * is whether any register is to be had. */
bool traps_tidy_up(const struct sample *sample, struct watcher *watcher);

#endif
