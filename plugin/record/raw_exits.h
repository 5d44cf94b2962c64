/* A process that leaves by a bare system call records no ending. Its parent has the status, and
 * completes the record. Not for the recorder itself. */
#ifndef ODDRANK_RECORD_RAW_EXITS_H
#define ODDRANK_RECORD_RAW_EXITS_H

#include "plugin/record/format.h"

static inline void raw_exit_fill_in(struct record_header *header, int status)
{
    header->ending = (struct record_ending){
        .kind = RECORD_ENDING_EXIT, .code = status, .tid = header->pid, .when = header->heartbeat};
}

/* `header` is that of the process, and has no ending. `path` is its own file or its host's.
 * A rank that has ended in order, and left it to another to write that down, is left alone. */
void raw_exit_note(const char *path, const struct record_header *header, int status);

#endif
