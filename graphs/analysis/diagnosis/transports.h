/* How a rank that talks outside MPI is seen to wait for its peers, or to fail for them. */
#ifndef ODDRANK_DIAGNOSIS_TRANSPORTS_H
#define ODDRANK_DIAGNOSIS_TRANSPORTS_H

#include "graphs/analysis/diagnosis/thread_waits.h"

/* In the order of how surely it leads to another rank. */
enum transport {
    TRANSPORT_NONE,
    TRANSPORT_SOCKET,
    TRANSPORT_LIBRARY, /* Gloo, NCCL and the like */
};

enum transport_error {
    TRANSPORT_NO_ERROR,
    TRANSPORT_PEER_LOST,
    TRANSPORT_TIMED_OUT,
    TRANSPORT_MISMATCH, /* a message had another size than the rank expected */
    TRANSPORT_UNTOLD,   /* it does not say so, but gave up just after a peer had gone */
};

/* What a thread waits in. `blocker` is NULL if the thread runs, or if that is not known. */
enum transport transport_of_wait(const profile *job, profile_path_id path,
                                 const struct record_blocker *blocker);

/* What the rank failed in, by its exception or its last words. Sets `error` unless it is none. */
enum transport transport_of_failure(const profile *job, const struct rank_state *state,
                                    enum transport_error *error);

/* "a lost connection". Not to be freed. */
const char *transport_name_error(enum transport_error error);

#endif
