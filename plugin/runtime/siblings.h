/* What the headers of the job's other ranks say. For the watchdog. */
#ifndef ODDRANK_RUNTIME_SIBLINGS_H
#define ODDRANK_RUNTIME_SIBLINGS_H

#include <stdbool.h>

#include "plugin/record/format_hosts.h"

/* The first looks only for a file of the rank's own. */
bool sibling_read(int rank, struct record_header *header);
bool sibling_read_in(struct file_name file, int rank, struct record_header *header);

/* Shows each rank once, in the same order while the files stay the same. Returns the first rank
 * that has no record, or -1. */
typedef void sibling_visitor(struct file_name file, const struct record_header *header,
                             void *argument);
int siblings_visit(sibling_visitor *visit, void *argument);

bool sibling_has_left(const struct record_header *header);

uint64_t sibling_longest_silence_ns(const struct record_header *header);

/* It has not left, and by our clock its heartbeat is recent. */
bool sibling_is_present(const struct record_header *header);

/* Whether this is the lowest rank that is present. A host's file counts as the rank in its name. */
bool siblings_are_all_above(void);

/* Whether a rank without links of its own seems to make progress. Of a large job, each call looks
 * at a part. */
bool siblings_have_worked(uint64_t timeout_ns);

#endif
