/* The loop that a job communicates in, if it seems unable to leave it. */
#ifndef ODDRANK_DIAGNOSIS_LOOPS_H
#define ODDRANK_DIAGNOSIS_LOOPS_H

#include "graphs/analysis/diagnosis/circling.h"
#include "graphs/analysis/diagnosis/holdouts.h"

/* From the least telling. */
enum loop_numbers {
    LOOP_WITHOUT_NUMBERS,
    LOOP_CONSTANT, /* they never were other */
    LOOP_MOVING,
    LOOP_STILL,
    LOOP_BAD,
};

/* The most telling of a loop's reductions. */
struct loop_test {
    const struct recurrence *taken; /* NULL if it has none */
    enum loop_numbers numbers;
    int64_t lasted_ns; /* for how long they have been so, unless they move */
    struct holdouts holdouts;
};

enum loop_odds {
    LOOP_POSSIBLE, /* many a healthy job looks the same */
    LOOP_LIKELY,   /* some do */
    LOOP_SURE,
};

struct loop {
    const struct rank_state *witness; /* the first rank that is in it */
    struct circling circling;         /* that rank's; `outer` is overdue, or NULL */
    struct loop_test test;
    rankset *ranks;
    int64_t lasted_ns;
    int64_t since_ns;    /* on the timeline's axis */
    bool has_culprits;   /* the test's holdouts keep it going */
    enum loop_odds odds; /* that it is endless */
};

/* NULL if there is none. It needs the states and the communicators. */
struct loop *loop_find(const struct facts *facts);
void loop_free(struct loop *loop);

#endif
