/* Prints a line for each fingerprint of a job: RANK ROLE BYTES HASH NUMBER_COUNT CALL. */
#include <inttypes.h>
#include <stdio.h>

#include "graphs/analysis/values/fingerprints.h"
#include "graphs/io/load.h"
#include "graphs/render/words.h"

int main(int count, char **arguments)
{
    g_autoptr(profile) job = count == 2 ? profile_load_whole(arguments[1], NULL, NULL) : NULL;
    for (size_t i = 0; job && i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        for (size_t j = 0; j < rank->common->fingerprints.log_count; j++) {
            const struct record_fingerprint *print = &rank->common->fingerprints.log[j];
            printf("%d %s %" PRIu64 " %" PRIx64 " %" PRIu32 " %s\n", rank->header.rank,
                   fingerprint_is_received(print) ? "received" : "given", print->bytes, print->hash,
                   print->number_count, words_callee(job, print->path));
        }
    }
    return !job;
}
