/* What a rank's state is called in a sentence. The caller frees each text. */
#ifndef ODDRANK_DIAGNOSIS_PHRASES_H
#define ODDRANK_DIAGNOSIS_PHRASES_H

#include "graphs/analysis/diagnosis/rank_state.h"
#include "graphs/render/words.h"

/* How it ended: "crashed with SIGSEGV in find_cell (mesh.c:212)". */
char *phrase_ending(const profile *job, const struct rank_state *state);

/* What it does: "has been outside MPI for 60 s, running in find_cell (mesh.c:212)". */
char *phrase_activity(const profile *job, const struct rank_state *state);

#endif
