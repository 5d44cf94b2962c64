/* Finds the files that belong to this very program: in the build tree, or in a prefix that may
 * have been moved. Each path is absolute, and the caller frees it. */
#ifndef ODDRANK_TOOLS_COMMON_INSTALLATION_H
#define ODDRANK_TOOLS_COMMON_INSTALLATION_H

#include <glib.h>

char *installation_find_recorder(GError **error);
char *installation_find_agent(GError **error);
char *installation_find_exact_engine(GError **error);

#endif
