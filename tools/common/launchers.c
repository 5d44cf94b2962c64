#include "tools/common/launchers.h"

#include <stdlib.h>
#include <string.h>

#include "tools/common/installation.h"
#include "tools/common/preload.h"

bool launcher_is_known(const char *command)
{
    static const char *const names[] = {"mpirun", "mpiexec",  "orterun", "prterun",
                                        "oshrun", "srun",     "aprun",   "jsrun",
                                        "ibrun",  "torchrun", NULL};
    g_autofree char *name = g_path_get_basename(command);
    /* Debian has mpirun.openmpi and mpiexec.mpich; mpirun.sh is somebody's script. */
    char *dot = strchr(name, '.');
    if (dot && g_strv_contains((const char *const[]){".openmpi", ".mpich", ".hydra", NULL}, dot))
        *dot = '\0';
    return g_strv_contains(names, name);
}

/* MPICH's mpiexec and srun forward the whole environment; only Open MPI needs help. */
gboolean launcher_forward_settings(const char *recorder, GError **error)
{
    g_autofree char *agent = installation_find_agent(error);
    if (!agent)
        return FALSE;
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        g_autofree char *carrier = g_strconcat(CARRIER_PREFIX, *name, NULL);
        if (g_str_has_prefix(*name, "ODDRANK_"))
            g_setenv(carrier, g_getenv(*name), TRUE);
    }
    g_setenv(CARRIED_RECORDER, recorder, TRUE);
    variable_prepend("OMPI_MCA_orte_fork_agent", agent, ' ');
    variable_prepend("PRTE_MCA_odls_base_exec_agent", agent, ' ');
    return TRUE;
}
