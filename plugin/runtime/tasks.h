/* What /proc tells about the threads of this process. */
#ifndef ODDRANK_RUNTIME_TASKS_H
#define ODDRANK_RUNTIME_TASKS_H

#include "plugin/support/arch.h"
#include "plugin/support/basics.h"

/* Calls `visit` for each thread but the recorder's. */
void tasks_visit(void (*visit)(int tid));

/* Marks the program's descriptors below `limit`. Watchpoints have high numbers, so it would take
 * long to try each. */
void tasks_find_descriptors(bool *is_open, int limit);

struct task_call {
    long number; /* -1 if it sleeps in no system call, as for a page fault */
    uintptr_t arguments[6];
    struct registers registers; /* only `ip` and `sp` */
};

/* Whether the thread sleeps in the kernel, and in what. */
bool task_read_call(int tid, struct task_call *call);

/* The same, for its `ip` and `sp` alone. */
bool task_is_blocked(int tid, struct registers *registers);

/* True too if the thread has ended. */
bool task_blocks_signal(int tid, int number);

void task_read_name(int tid, char *name, size_t size);

/* The kernel function in which it sleeps; "0" where the kernel keeps that to itself. */
void task_read_wait_channel(int tid, char *name, size_t size);

/* These two serve for other processes too. The name is empty if there is no such process. */
void task_read_process_name(int pid, char *name, size_t size);
size_t task_children(int tid, int *children, size_t most);

bool task_exists(int tid);

/* The kernel's numbers for the clocks of a thread. The first two advance only on its tick. */
enum task_time { TASK_TICKED_TIME, TASK_USER_TIME, TASK_EXACT_TIME };

clockid_t task_clock(int tid, enum task_time time);

/* These are 0 if the thread has ended. */
uint64_t task_time_ns(int tid, enum task_time time);
uint64_t task_runnable_ns(int tid);
uint64_t task_involuntary_switches(int tid);

#endif
