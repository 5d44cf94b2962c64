#include "pmpi/collectives.h"

#include "plugin/record/format_epochs.h"

uint64_t collective_typed_bytes(const struct call *call, word counts, const MPI_Datatype *types,
                                int first, int end)
{
    uint64_t bytes = 0;
    for (int i = first; types && i < end; i++)
        bytes += amount_of(amount_entry(counts, i, call_is(call, TRAIT_LARGE)), types[i]);
    return bytes;
}

/* Checkpoints lie at multiples of the stride. When they run out, it doubles and frees half. */
void collective_add_checkpoint(struct communicator *communicator, uint64_t position, uint64_t hash)
{
    struct record_checkpoint *checkpoint = communicator->entry->checkpoints;
    while (checkpoint->position && checkpoint->position % communicator->checkpoint_stride == 0)
        checkpoint++;
    STORE(checkpoint->position, 0);
    STORE(checkpoint->hash, hash);
    STORE(checkpoint->position, position);
    if (position == RECORD_CHECKPOINTS * communicator->checkpoint_stride)
        communicator->checkpoint_stride *= 2;
}

void collective_describe_further(const struct call *call, struct record_arguments *arguments)
{
    int root = call_has(call, ROLE_ROOT) ? call_int(call, ROLE_ROOT) : 0;
    if (call->communicator->entry->remote_size && (root == MPI_ROOT || root == MPI_PROC_NULL))
        arguments->destination = root == MPI_ROOT ? RECORD_ROOT_HERE : RECORD_ROOT_BESIDE;
    if (call_is_flagged(call, RECORD_CALL_PERSISTENT))
        arguments->send_tag = record_persistent_tag(arguments->position);
}
