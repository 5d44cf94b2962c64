#include "pmpi/evidence.h"

void evidence_note_failure(const struct call *call, const struct record_arguments *arguments,
                           int result)
{
    bool was_counted = call_has(call, ROLE_SEND_TAG) && call->sending.counters.traffic &&
                       !call_is_flagged(call, RECORD_CALL_PERSISTENT);
    int class = MPI_ERR_UNKNOWN;
    if (was_counted || call_has(call, ROLE_STATUS))
        mpi.Error_class(result, &class);
    bool is_refused = class == MPI_ERR_BUFFER || class == MPI_ERR_COUNT || class == MPI_ERR_TYPE ||
                      class == MPI_ERR_TAG || class == MPI_ERR_RANK;
    /* Such a receive has taken its message all the same. */
    if (class == MPI_ERR_TRUNCATE && call_has(call, ROLE_STATUS))
        count_receive(call, arguments);
    else if (was_counted && is_refused)
        route_take_back(&call->sending, arguments);
    else if (was_counted)
        channels_doubt();
}
