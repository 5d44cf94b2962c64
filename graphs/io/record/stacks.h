/* Turns the call paths of records, which are addresses, into the named paths of one tree. */
#ifndef ODDRANK_IO_RECORD_STACKS_H
#define ODDRANK_IO_RECORD_STACKS_H

#include "graphs/io/record/record.h"
#include "graphs/model/tree.h"
#include "graphs/symbols/namer.h"

typedef struct stacks stacks;

stacks *stacks_new(path_tree *tree, namer *names);
void stacks_free(stacks *all);

/* Replaces the record's frame numbers by paths of the tree. */
void stacks_name_record(stacks *all, record *stored);

#endif
