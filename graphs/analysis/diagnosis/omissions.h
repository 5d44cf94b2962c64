/* Finds a rank that left out a send or a collective. */
#ifndef ODDRANK_DIAGNOSIS_OMISSIONS_H
#define ODDRANK_DIAGNOSIS_OMISSIONS_H

#include "graphs/analysis/diagnosis/call_order.h"

/* Accuses a rank that made such a call once less than the call after it, where the two go in step
 * on the other ranks. Unlike the recent calls, the counts go back to the start of the run. */
void omissions_accuse(struct facts *facts);

/* Accuses a rank that has not entered a collective which others have, and is past the place for it.
 */
void omissions_accuse_shortcut(struct facts *facts, const call_order *learnt);

#endif
