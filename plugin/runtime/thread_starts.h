/* Gives each thread of a process that may become a rank its side stack, as the thread starts. */
#ifndef ODDRANK_RUNTIME_THREAD_STARTS_H
#define ODDRANK_RUNTIME_THREAD_STARTS_H

#include <pthread.h>

/* For this thread, if it has none, and all that start later. */
void thread_starts_equip(void);

/* pthread_create for a thread of ours, which gets no side stack. */
int thread_start_plainly(pthread_t *thread, void *(*function)(void *));

#endif
