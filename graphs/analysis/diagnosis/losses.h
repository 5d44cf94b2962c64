/* Messages and collectives that the program asked for, and that MPI did not carry out. */
#ifndef ODDRANK_DIAGNOSIS_LOSSES_H
#define ODDRANK_DIAGNOSIS_LOSSES_H

#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/waits.h"

/* Accuses a rank that returned from a collective before one that it needs there had entered it. */
void losses_accuse_early_leaver(struct facts *facts, const GArray *mismatches);

/* Accuses both ends of a message that a stalled rank waits for, though it was sent long ago. */
void losses_accuse_message(struct facts *facts, const GArray *graph);

/* For a rank that was handed more data than it had room for. The first accuses the member that
 * must have sent it out of turn in a collective, the second the sender of a message. */
void losses_accuse_out_of_turn(struct facts *facts, const struct rank_state *failed);
void losses_accuse_sender(struct facts *facts, const struct rank_state *failed);

#endif
