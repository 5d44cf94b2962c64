/* The option -T, for the tools that draw. */
#ifndef ODDRANK_TOOLS_COMMON_FORMATS_OPTION_H
#define ODDRANK_TOOLS_COMMON_FORMATS_OPTION_H

#include <glib.h>

/* GLib does not take -Tpdf, which is how users of Graphviz write it. This turns it into
 * --formats=pdf, in arguments that g_free() can free. */
static inline void formats_option_spell_out(char **argument)
{
    for (; *argument && !g_str_equal(*argument, "--"); argument++) {
        g_autofree char *joined =
            g_str_has_prefix(*argument, "-T") && (*argument)[2] ? *argument : NULL;
        if (joined)
            *argument = g_strconcat("--formats=", joined + 2, NULL);
    }
}

#endif
