/* Looks for an endless loop in a job that still makes calls. While all is well, a look reads one
 * record and names no frame, at any size. */
#ifndef ODDRANK_TOOLS_RUN_LOOP_WATCH_H
#define ODDRANK_TOOLS_RUN_LOOP_WATCH_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct run_job;
typedef struct loop_watch loop_watch;

loop_watch *loop_watch_new(int world_size);
void loop_watch_free(loop_watch *watch);

/* Tells of each loop once. True if one has lasted for `timeout_ns`, unless that is 0; the job then
 * holds its verdict. `now_ns` is the watcher's own time. */
bool loop_watch_look(struct run_job *job, uint64_t timeout_ns, uint64_t now_ns);

#endif
