/* Samples the call stack of every thread. The watchdog opens the sources, so the program never
 * meets their descriptors, and neither a forked child nor exec inherits them. */
#ifndef ODDRANK_SAMPLE_SAMPLER_H
#define ODDRANK_SAMPLE_SAMPLER_H

#include "plugin/sample/sampled.h"

struct sample {
    struct sampled_thread *thread;
    ucontext_t *context;
    unsigned periods; /* how many of the event's it stands for */
    record_ref path;  /* 0 if the stack could not be taken */
    bool is_in_mpi;   /* then `path` ends in the MPI call */
    struct sample_access access;
};

/* Runs in the signal handler, on the thread's side stack. */
typedef void sample_client(const struct sample *sample);

/* These two are for collectors that start before the sampler. The event is that of ODDRANK_SAMPLE,
 * and may be replaced. */
struct sample_event *sampler_event(void);
void sampler_set_client(sample_client *client);
bool sampler_has_client(void);

/* The path at which a signal interrupted this thread; 0 if it cannot be taken. */
record_ref sampler_path(struct sampled_thread *thread, const struct registers *registers);

#endif
