/* --share, for the commands that make a job's folder. */
#ifndef ODDRANK_TOOLS_COMMON_SHARE_OPTION_H
#define ODDRANK_TOOLS_COMMON_SHARE_OPTION_H

#include "graphs/base/error.h"
#include "plugin/support/files.h"

#define SHARE_OPTION(is_given)                                                                     \
    "share", 0, 0, G_OPTION_ARG_NONE, &(is_given),                                                 \
        "Let others read the records, as far as the umask does (off)", NULL

static inline gboolean share_option_apply(gboolean is_given, GError **error)
{
    if (is_given)
        g_setenv("ODDRANK_SHARE", "on", TRUE);
    return file_set_sharing(g_getenv("ODDRANK_SHARE")) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE, "ODDRANK_SHARE takes on or off, not \"%s\"",
                       g_getenv("ODDRANK_SHARE"));
}

#endif
