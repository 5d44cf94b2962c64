/* When the watchdog writes a snapshot: ever more rarely while all is well, and soon when the rank
 * stalls. Of the ranks that share a host file, the leading one decides. A mapped record gets its
 * time set on every tick. */
#ifndef ODDRANK_RUNTIME_SNAPSHOTS_H
#define ODDRANK_RUNTIME_SNAPSHOTS_H

#include "plugin/runtime/options.h"

void snapshots_tick(const struct options *options, uint64_t now_ns, uint64_t idle_ns);

#endif
