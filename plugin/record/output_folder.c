#include "plugin/record/output_folder.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "plugin/support/basics.h"

static char path[PATH_MAX];
static bool is_unopened;
static bool is_local;
static char made_folder[PATH_MAX]; /* the first output folder, with the levels that we made */
static int made_levels;

static bool make_folders(const char *folder)
{
    char partial[PATH_MAX];
    if (snprintf(partial, sizeof partial, "%s/", folder) >= (int)sizeof partial) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool is_missing = access(partial, F_OK) != 0;
        if (is_missing && mkdir(partial, 0777) == 0)
            made_levels += !*made_folder;
        else if (is_missing && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return *made_folder || realpath(folder, made_folder);
}

bool output_folder_can_open(const char *folder)
{
    return make_folders(folder) && access(folder, W_OK) == 0;
}

/* Local, and overwriting in place: elsewhere a store to a mapped page can stall or raise SIGBUS. */
static bool is_safe_to_map(const char *folder)
{
    static const unsigned long safe_types[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, TMPFS_MAGIC,
                                               OVERLAYFS_SUPER_MAGIC};
    struct statfs status;
    if (statfs(folder, &status) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(safe_types); i++)
        if ((unsigned long)status.f_type == safe_types[i])
            return true;
    return false;
}

void output_folder_adopt(const char *resolved)
{
    snprintf(path, sizeof path, "%s", resolved);
    is_unopened = false;
}

bool output_folder_open(const char *folder)
{
    char resolved[PATH_MAX];
    if (!make_folders(folder) || !realpath(folder, resolved))
        return false;
    output_folder_adopt(resolved);
    is_local = is_safe_to_map(path);
    return true;
}

bool output_folder_note(const char *folder)
{
    char here[PATH_MAX] = "";
    is_unopened =
        (*folder == '/' || getcwd(here, sizeof here)) &&
        snprintf(path, sizeof path, "%s/%s", here, folder + (*folder == '/')) < (int)sizeof path;
    return is_unopened;
}

bool output_folder_is_unopened(void)
{
    return is_unopened;
}

const char *output_folder_path(void)
{
    return path;
}

bool output_folder_is_local(void)
{
    return is_local;
}

void output_folder_tidy(void)
{
    for (; made_levels > 0 && rmdir(made_folder) == 0; made_levels--)
        *strrchr(made_folder, '/') = '\0';
}
