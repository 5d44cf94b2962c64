/* Open MPI starts each rank through this, which restores the settings of `oddrank run` on any host
 * and becomes the rank. Its other ways to forward variables conflict with the user's own. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/preload.h"

/* One given with -x stays. New variables go to the end, so the indices hold. */
static void unpack_settings(void)
{
    static const char carried[] = CARRIER_PREFIX "ODDRANK_";
    for (size_t i = 0; environ[i]; i++) {
        if (strncmp(environ[i], carried, strlen(carried)) != 0)
            continue;
        const char *setting = environ[i] + strlen(CARRIER_PREFIX);
        const char *equals = strchr(setting, '=');
        char *name = equals ? strndup(setting, equals - setting) : NULL;
        if (name)
            setenv(name, equals + 1, 0);
        free(name);
    }
}

/* `folders` is a list like PATH. */
static void try_in(const char *folders, char **command)
{
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        char *path;
        if (asprintf(&path, "%.*s/%s", length, folders, command[0]) >= 0) {
            execv(path, command);
            free(path);
        }
        folders += length + (folders[length] == ':');
    }
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("oddrank: this program is for `oddrank run` to use; see man oddrank-run\n", stderr);
        return 2;
    }
    unpack_settings();
    const char *recorder = getenv(CARRIED_RECORDER);
    if (recorder)
        preload_add(recorder);

    /* As mpirun does: its --path, then PATH, then the working folder. */
    char **command = argv + 1;
    int is_bare = !strchr(command[0], '/');
    try_in(is_bare ? getenv("OMPI_exec_path") : NULL, command);
    execvp(command[0], command);
    try_in(is_bare ? "." : NULL, command);
    fprintf(stderr, "oddrank: cannot start the rank's program: %s\n", strerror(errno));
    return 127;
}
