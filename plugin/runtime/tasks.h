/* What /proc tells about the threads of this process. */
#ifndef ODDRANK_RUNTIME_TASKS_H
#define ODDRANK_RUNTIME_TASKS_H

#include "plugin/support/arch.h"
#include "plugin/support/basics.h"

/* Calls `visit` for each thread but the recorder's. */
void tasks_visit(void (*visit)(int tid));

/* Whether the thread sleeps in the kernel; if so, sets `ip` and `sp`. */
bool task_is_blocked(int tid, struct registers *registers);

/* True too if the thread has ended. */
bool task_blocks_signal(int tid, int number);

void task_read_name(int tid, char *name, size_t size);

bool task_exists(int tid);

/* The kernel's numbers for the clocks of a thread. The first two advance only on its tick. */
enum task_time { TASK_TICKED_TIME, TASK_USER_TIME, TASK_EXACT_TIME };

clockid_t task_clock(int tid, enum task_time time);

/* These are 0 if the thread has ended. */
uint64_t task_time_ns(int tid, enum task_time time);
uint64_t task_runnable_ns(int tid);
uint64_t task_involuntary_switches(int tid);

#endif
