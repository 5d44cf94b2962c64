/* Who must wait for whom in a blocking collective, as pmpi/functions.txt says. */
#ifndef ODDRANK_DIAGNOSIS_COLLECTIVES_H
#define ODDRANK_DIAGNOSIS_COLLECTIVES_H

#include "graphs/model/profile.h"

enum collective_flow {
    FLOW_UNKNOWN,   /* a member may return before any other has entered */
    FLOW_BARRIER,   /* none returns before all have entered */
    FLOW_TO_ALL,    /* the same, if there is data */
    FLOW_TO_ROOT,   /* the root needs the data of all */
    FLOW_FROM_ROOT, /* all need the root's, and only it sends */
};

/* It goes by the function's name, so records need not hold it. The build writes this function. */
enum collective_flow collective_flow_of(const char *function);

#endif
