#include "graphs/io/record/builds.h"

#include "graphs/symbols/name_table.h"

/* By module number. Samples reach other modules by chance, so these alone tell builds apart. */
static bool *find_modules_of_calls(const record *stored)
{
    bool *is_on_path = g_new0(bool, stored->module_count + 1);
    g_autofree bool *is_seen = g_new0(bool, stored->frame_count + 1);
    for (size_t i = 0; i < stored->frame_count; i++) {
        uint32_t kind = stored->frames[i].kind;
        if (kind != RECORD_FRAME_CALL && kind != RECORD_FRAME_MARK)
            continue;
        for (uint32_t at = stored->frames[i].parent; at && !is_seen[at];
             at = stored->frames[at - 1].parent) {
            is_seen[at] = true;
            if (stored->frames[at - 1].kind == RECORD_FRAME_RETURN)
                is_on_path[stored->frames[at - 1].object] = true;
        }
    }
    return is_on_path;
}

char **builds_read(const record *stored)
{
    g_autofree bool *is_on_path = find_modules_of_calls(stored);
    GPtrArray *builds = g_ptr_array_new();
    for (size_t i = 0; i < stored->module_count; i++) {
        if (!is_on_path[i + 1])
            continue;
        const char *path = stored->texts[stored->modules[i].path];
        g_ptr_array_add(builds, g_path_get_basename(path));
        g_ptr_array_add(builds, name_table_build(&stored->modules[i], path));
    }
    g_ptr_array_add(builds, NULL);
    return (char **)g_ptr_array_free(builds, FALSE);
}
