/* Follows each path of a call or a mark from heartbeat to heartbeat, by the counters that the calls
 * keep anyway. All is for the watchdog. */
#ifndef ODDRANK_TIMELINE_PACES_H
#define ODDRANK_TIMELINE_PACES_H

#include "plugin/timeline/shares.h"

/* Keeps RECORD_PACES current. With thousands of paths it skips some heartbeats, unless `is_due`. */
void paces_beat(bool is_due);

/* Adds what happened since the last time to the window's counts and to `waiting`, and sets its
 * pacers. */
void paces_collect(struct record_window *window, struct shares *waiting);

#endif
