/* The options of `oddrank exact`, with their defaults from a mica.conf and the environment. */
#ifndef ODDRANK_TOOLS_EXACT_SETTINGS_H
#define ODDRANK_TOOLS_EXACT_SETTINGS_H

#include "graphs/analysis/footprint/mica_conf.h"

typedef struct {
    char *folder;
    char *analyses; /* names, each between commas */
    gboolean finds_waste;
    struct footprint_settings footprint;
    double tolerance; /* in percent */
    gboolean own_code;
    int most_threads;
} exact_settings;

/* Leaves the program's command line in `arguments`. Clear the settings even on failure. */
gboolean exact_settings_parse(exact_settings *settings, char ***arguments, GError **error);

void exact_settings_clear(exact_settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(exact_settings, exact_settings_clear)

#endif
