/* One rank's record, checked and unpacked, with its frames not yet named.
 * A reference has become a number: an index plus 1 into the array of its kind, or 0 for none. */
#ifndef ODDRANK_IO_RECORD_RECORD_H
#define ODDRANK_IO_RECORD_RECORD_H

#include <glib.h>

#include "graphs/model/evidence.h"

enum { RECORD_DEPTH_LIMIT = 4096, RECORD_METRIC_LIMIT = 4096 };

struct record_value {
    uint32_t metric;
    uint32_t path; /* never 0 until it is translated */
    uint32_t second_path;
    int64_t value; /* times are in nanoseconds */
};

typedef struct record {
    struct rank_evidence rank; /* its call paths are frame numbers; its memory holds the rest too */
    size_t text_count;
    char **texts; /* any bytes; PROFILE_LOST_TEXT for 0, then each by its number, then NULL */
    size_t module_count;
    struct record_module *modules;
    size_t frame_count;
    struct record_frame *frames; /* of known kinds and in no loop */
    size_t metric_count;
    struct record_metric *metrics; /* of known units and ways to combine */
    size_t value_count;
    struct record_value *values;
    uint32_t highest_path;       /* it refers to none beyond this */
    size_t flaws;                /* signs of damage, which were repaired or left out */
    bool is_ready, is_unwatched; /* for whoever loads it; see struct record_readier */
} record;

/* Work on a record whose call paths are final, which any thread may do. */
struct record_readier {
    void (*ready)(const void *context, record *named);
    const void *context;
};

/* Empty, with room for about that many bytes. */
record *record_new(size_t size);

/* Works on a record that is being written. Any thread may call it. */
record *record_read(const char *path, GError **error);

/* Replaces every reference to a call path, of values and of evidence. */
void record_translate_paths(record *stored, path_translator *translate, void *context);

void record_free(record *stored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record, record_free)

#endif
