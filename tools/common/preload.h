/* Puts the recorder into the environment. Needs only the C library, as compute nodes may have no
 * more. */
#ifndef ODDRANK_TOOLS_COMMON_PRELOAD_H
#define ODDRANK_TOOLS_COMMON_PRELOAD_H

/* Open MPI hands every variable that starts with this to all ranks, whatever its options. */
#define CARRIER_PREFIX "OMPI_"
#define CARRIED_RECORDER CARRIER_PREFIX "RECORDER_OF_ODDRANK"

/* Adds to LD_PRELOAD, unless it is there. */
void preload_add(const char *recorder);

/* Puts `item` before what the variable holds. */
void variable_prepend(const char *name, const char *item, char separator);

#endif
