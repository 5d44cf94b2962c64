#include "graphs/io/record/builds.h"

#include "graphs/model/frame.h"
#include "graphs/symbols/name_table.h"

/* By frame number. Samples reach other code by chance, so these alone tell builds apart. */
static bool *find_callers_of_calls(const record *stored)
{
    bool *is_caller = g_new0(bool, stored->frame_count + 1);
    for (size_t i = 0; i < stored->frame_count; i++) {
        uint32_t kind = stored->frames[i].kind;
        if (kind != RECORD_FRAME_CALL && kind != RECORD_FRAME_MARK)
            continue;
        for (uint32_t at = stored->frames[i].parent; at && !is_caller[at];
             at = stored->frames[at - 1].parent)
            is_caller[at] = true;
    }
    return is_caller;
}

static void add_modules(GPtrArray *builds, const record *stored, const bool *is_caller)
{
    g_autofree bool *is_on_path = g_new0(bool, stored->module_count + 1);
    for (size_t i = 0; i < stored->frame_count; i++)
        if (is_caller[i + 1] && stored->frames[i].kind == RECORD_FRAME_RETURN)
            is_on_path[stored->frames[i].object] = true;
    for (size_t i = 0; i < stored->module_count; i++) {
        if (!is_on_path[i + 1])
            continue;
        const char *path = stored->texts[stored->modules[i].path];
        g_ptr_array_add(builds, g_path_get_basename(path));
        g_ptr_array_add(builds, name_table_build(&stored->modules[i], path));
    }
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In order, so that ranks that ran the same functions share one list. */
static void add_python(GPtrArray *builds, const record *stored, const bool *is_caller)
{
    g_autoptr(GPtrArray) revisions = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < stored->frame_count; i++) {
        const struct record_frame *frame = &stored->frames[i];
        if (is_caller[i + 1] && frame->kind == RECORD_FRAME_PYTHON)
            g_ptr_array_add(revisions, g_strdup_printf("%x %s", frame->call_class,
                                                       stored->texts[frame->object]));
    }
    g_ptr_array_sort(revisions, compare_texts);
    for (guint i = 0; i < revisions->len; i++)
        if (i == 0 || compare_texts(&revisions->pdata[i - 1], &revisions->pdata[i]) != 0) {
            g_ptr_array_add(builds, g_strdup(FRAME_PYTHON_MODULE));
            g_ptr_array_add(builds, g_strdup(revisions->pdata[i]));
        }
}

char **builds_read(const record *stored)
{
    g_autofree bool *is_caller = find_callers_of_calls(stored);
    GPtrArray *builds = g_ptr_array_new();
    add_modules(builds, stored, is_caller);
    add_python(builds, stored, is_caller);
    g_ptr_array_add(builds, NULL);
    return (char **)g_ptr_array_free(builds, FALSE);
}
