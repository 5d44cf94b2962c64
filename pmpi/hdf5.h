/* All ranks must change the structure of a parallel HDF5 file alike. Such a change calls no MPI, so
 * ranks that differ only part when the file is flushed. In a Python program, each is counted as a
 * mark. */
#ifndef ODDRANK_PMPI_HDF5_H
#define ODDRANK_PMPI_HDF5_H

#include "pmpi/call.h"

/* After MPI has opened a file, and before it closes one. Both keep errno. */
void hdf5_note_open(const struct call *call);
void hdf5_note_close(void);

#endif
