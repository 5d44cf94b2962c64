/* Tells which loop each wasteful access lies in, while its address is still known. */
#ifndef ODDRANK_IO_RECORD_LOOP_WASTE_H
#define ODDRANK_IO_RECORD_LOOP_WASTE_H

#include "graphs/io/record/record.h"
#include "graphs/symbols/namer.h"

/* Adds waste parts of RECORD_IN_LOOP, and frames for their branches, unless no loop is found. */
void loop_waste_add(record *stored, namer *names);

#endif
