/* Which of the processes that inherit a launcher's rank may be that rank without calling MPI. */
#ifndef ODDRANK_RUNTIME_CANDIDATES_H
#define ODDRANK_RUNTIME_CANDIDATES_H

enum candidacy {
    CANDIDATE_NEVER,
    CANDIDATE_IF_IT_TALKS, /* it is built to start other programs, or to call MPI */
    CANDIDATE_AT_ONCE,
};

/* For a constructor. */
enum candidacy candidacy_find(void);

#endif
