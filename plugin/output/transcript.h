/* Keeps the end of the program's stdout and stderr in the record. All is safe in signal handlers.
 */
#ifndef ODDRANK_OUTPUT_TRANSCRIPT_H
#define ODDRANK_OUTPUT_TRANSCRIPT_H

#include "plugin/output/buffers.h"

/* False if there is no memory for it. */
bool transcript_start(void);

/* Ends it, and takes what it has kept out of the record. */
void transcript_erase(void);

/* The rest does nothing while it is off, in a forked child, or once the rank has failed: what
 * follows then is MPI's. */

static inline bool transcript_takes(int descriptor)
{
    return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;
}

/* `size` is not 0. Passes over bytes that cannot be read. Keeps errno. */
void transcript_add(int descriptor, const char *bytes, size_t size);

/* The next two want bus errors open, and may change errno. */

/* Notes what waits in a buffer, and blots out the secrets in all that has come. */
void transcript_hold(int descriptor, struct span buffered);

void transcript_note_abort(const char *message);

#endif
