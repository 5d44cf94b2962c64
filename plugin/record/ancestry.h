/* What /proc tells about the processes around this one. Not for signal handlers. */
#ifndef ODDRANK_RECORD_ANCESTRY_H
#define ODDRANK_RECORD_ANCESTRY_H

#include <stdbool.h>
#include <stdint.h>

/* No search goes further up. */
enum { ANCESTOR_LIMIT = 16 };

struct process {
    int pid;
    int parent;
    int threads;
    uint64_t start;
    char name[16];
};

/* All zero if it cannot be seen. */
struct process process_look_at(int pid);

/* Whether the process is `ancestor`, or below it. */
bool process_is_within(int pid, int ancestor);

/* The number that a variable held when the process started its program, or -1. */
int process_variable(int pid, const char *name);

/* The outermost of this process and its ancestors that all have this number in the variable. */
struct process process_first_with(const char *name, int number);

#endif
