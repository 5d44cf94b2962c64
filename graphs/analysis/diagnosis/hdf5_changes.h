/* All ranks must change the structure of a parallel HDF5 file alike. Such a change calls no MPI,
 * so that ranks which differ only part later, when the file is flushed. The source may tell more.
 */
#ifndef ODDRANK_DIAGNOSIS_HDF5_CHANGES_H
#define ODDRANK_DIAGNOSIS_HDF5_CHANGES_H

#include "graphs/analysis/diagnosis/facts.h"

/* Adds to the words of a finding whose suspect parted from the others within one call of h5py. */
void hdf5_changes_explain(const struct facts *facts, struct finding *found);

#endif
