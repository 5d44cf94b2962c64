/* What `oddrank run` knows of mpirun, mpiexec, srun and their kin. */
#ifndef ODDRANK_TOOLS_COMMON_LAUNCHERS_H
#define ODDRANK_TOOLS_COMMON_LAUNCHERS_H

#include <glib.h>
#include <stdbool.h>

bool launcher_is_known(const char *command);

/* Changes the environment so that any launcher started from it gives the recorder and the present
 * ODDRANK_ variables to all its ranks. */
gboolean launcher_forward_settings(const char *recorder, GError **error);

#endif
