/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each thread's calls in progress. A call ends when the stack pointer is seen above its frame,
 * which covers returns, exceptions and longjmp alike. */
#ifndef ODDRANK_EXACT_THREADS_H
#define ODDRANK_EXACT_THREADS_H

#include "plugin/exact/paths.h"

struct frame {
    struct path *path;
    struct code site;
    Addr sp;               /* on entry, where the return address lies */
    struct path *mpi_call; /* the outermost MPI function that it is, or lies within */
    struct path *starter;  /* of the function that started it, if it is an OpenMP body; else NULL */
    bool is_foreign;       /* within MPI, a thread that MPI started, or the dynamic loader */
    bool is_in_openmp;     /* within its runtime, and not in what that runs for the program */
    bool is_on_signal_stack;
    bool is_stub; /* on the way to a function. No hook is told, and `path` is the caller's */
};

struct thread {
    ThreadId id;
    struct frame *frames; /* they move as the stack grows */
    struct frame *top;    /* NULL before its first instruction */
    void *note;           /* the functions analysis' own */

    Addr signal_stack; /* once a handler has run on one */
    size_t signal_stack_size;

    /* The rest is private. */
    size_t capacity;
    bool is_foreign, is_in_openmp;
    bool enters_handler;
    struct code interrupted;
    struct allocator_call {
        size_t depth; /* of its frame, from 1; 0 outside the allocator */
        uint64_t size;
        Addr result_place;
        Addr old_block;
        uint64_t old_size;
    } allocator;
};

/* The thread that runs, or last ran. It has frames only if threads_follow() was called. */
extern struct thread *running;

/* A call or a jump in translated code, and where it last led. */
struct transfer {
    struct code site;
    struct routine *routine;
    Addr inner_target; /* known not to start a function */
    struct path *from;
    struct path *to;
};

/* These two work without threads_follow(). */
unsigned threads_alive(void);
bool thread_is_alive(ThreadId id);

void threads_follow(void);
void threads_switch(ThreadId id);

/* Tells the analyses that all frames and threads end. The threads themselves may run on. */
void threads_leave_all(void);

/* For translated code. `sp` is the stack pointer after the instruction. */
void threads_on_call(struct transfer *transfer, Addr target, Addr sp);
void threads_on_jump(struct transfer *transfer, Addr target, Addr sp);
void threads_on_return(Addr sp);

/* Before a signal's handler is entered. */
void threads_on_signal(ThreadId id, bool uses_signal_stack);

#endif
