/* The linker's --wrap puts these in place of what would take most of an input's time, and would
 * make it depend on the machine: threads, and the search for the binaries that a record names. */
#include <glib.h>

#include "graphs/symbols/locate.h"

/* NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier, cert-dcl*) */
__typeof__(g_get_num_processors) __wrap_g_get_num_processors;
__typeof__(g_thread_pool_new) __wrap_g_thread_pool_new;
__typeof__(g_thread_pool_push) __wrap_g_thread_pool_push;
__typeof__(g_thread_pool_free) __wrap_g_thread_pool_free;
__typeof__(locate_names) __wrap_locate_names, __wrap_locate_code;

guint __wrap_g_get_num_processors(void)
{
    return 1;
}

GThreadPool *__wrap_g_thread_pool_new(GFunc work, void *context, int threads G_GNUC_UNUSED,
                                      gboolean is_exclusive, GError **error G_GNUC_UNUSED)
{
    GThreadPool *pool = g_new(GThreadPool, 1);
    *pool = (GThreadPool){work, context, is_exclusive};
    return pool;
}

gboolean __wrap_g_thread_pool_push(GThreadPool *pool, void *task, GError **error G_GNUC_UNUSED)
{
    pool->func(task, pool->user_data);
    return TRUE;
}

void __wrap_g_thread_pool_free(GThreadPool *pool, gboolean at_once G_GNUC_UNUSED,
                               gboolean waits G_GNUC_UNUSED)
{
    g_free(pool);
}

char *__wrap_locate_names(const struct record_module *module G_GNUC_UNUSED,
                          const char *path G_GNUC_UNUSED, const char *job_folder G_GNUC_UNUSED)
{
    return NULL;
}

char *__wrap_locate_code(const struct record_module *module G_GNUC_UNUSED,
                         const char *path G_GNUC_UNUSED, const char *job_folder G_GNUC_UNUSED)
{
    return NULL;
}
/* NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier, cert-dcl*) */
