/* Reads the settings of MICA's footprint analysis. */
#ifndef ODDRANK_FOOTPRINT_MICA_CONF_H
#define ODDRANK_FOOTPRINT_MICA_CONF_H

#include <glib.h>

struct footprint_settings {
    gint64 interval;   /* in instructions; 0 for the whole run alone */
    gint64 block_bits; /* log2 of the size */
    gint64 page_bits;
};

/* Each takes a value as an option or a mica.conf gives it. The error does not name the setting. */
gboolean footprint_parse_interval(const char *text, gint64 *interval, GError **error);
gboolean footprint_parse_bits(const char *text, gint64 *bits, GError **error);

/* Changes the settings that the file has. */
gboolean mica_conf_read(const char *path, struct footprint_settings *settings, GError **error);

#endif
