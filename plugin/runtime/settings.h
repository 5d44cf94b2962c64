/* Records the command, and the settings that bear on its speed, so that two runs can be compared.
 * Secrets are left out. */
#ifndef ODDRANK_RUNTIME_SETTINGS_H
#define ODDRANK_RUNTIME_SETTINGS_H

#include "plugin/record/region.h"

/* The OpenMP, MPI and oddrank variables of the environment. */
void settings_note_environment(void);

void settings_note_command(void);

void settings_note_sampling(enum record_sampling_kind kind, uint64_t period);

#endif
