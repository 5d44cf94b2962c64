/* The format of a merged profile. docs/formats.md has the rules.
 * Released fields and numbers never change: a struct grows at its end, and anything else is a new
 * section type. */
#ifndef ODDRANK_IO_MERGED_FORMAT_H
#define ODDRANK_IO_MERGED_FORMAT_H

#include "plugin/record/format.h"

#define MERGED_MAGIC "\211ODDPRO\n"
#define MERGED_VERSION 2U
#define MERGED_CHUNK_LIMIT (1U << 30)
#define MERGED_BEST_RATIO 1032U /* of a chunk's size to its stored size */
#define MERGED_DEPTH_LIMIT 16384U

struct merged_header {
    char magic[RECORD_MAGIC_SIZE];
    uint32_t byte_order;
    uint32_t version;
};

/* Whole sections follow: in format 1 as a zlib stream, and since then as a zstd frame of streams.
 */
struct merged_chunk {
    uint32_t stored_size;
    uint32_t size; /* of the sections; 0 if the sections follow as they are */
};

/* The streams follow. In the first, each section's head is followed by a byte with its way. */
struct merged_streams {
    uint32_t sizes[3];
};

enum merged_way { MERGED_AS_IS, MERGED_SAME, MERGED_DIFFERENT };

/* Its entries follow, with no padding. Texts are entries of one byte, each ended by a NUL. */
struct merged_section {
    uint16_t type;
    uint16_t entry_size;
    uint32_t count;
};

enum merged_section_type {
    MERGED_NAMES = 1, /* texts; these three go on numbering from 1 where the last one stopped */
    MERGED_FRAMES = 2,
    MERGED_PATHS = 3,
    MERGED_RANK = 4,  /* bytes: the sections of one rank, MERGED_STATE first */
    MERGED_NOTES = 5, /* texts */
    MERGED_COVER = 6, /* pairs of int32_t: the first and last of the ranks that were sought */
    MERGED_END = 7,
    MERGED_BINARY = 8, /* bytes: the text "code BUILD" or "names BUILD", and then an ELF file */

    /* Within a rank. The other numbers from 34 on are those of graphs/model/descriptors.c, whose
     * entries are the record's as graphs/model/rank.h changes them. */
    MERGED_TEXTS = 31, /* those that entries refer to, numbered from 0 */
    MERGED_STATE = 32,
    MERGED_FAILURE = 33, /* text: why the record could not be read; nothing else follows */
    MERGED_COMMAND = 35,
    MERGED_MPI_LIBRARY = 36,
    MERGED_SETTINGS = 37,
    MERGED_BUILDS = 38, /* texts: a module's name and its build, in turn */
    MERGED_METRICS = 39,
    MERGED_VALUE_KEYS = 40, /* three uint32_t: the metric's index plus 1, a path, a second path */
    MERGED_VALUES = 41,     /* an int64_t for each key */
    MERGED_FUNCTION_TEXTS = 55, /* MERGED_TEXTS, in a rank with a function profile */
};

enum { MERGED_KEY_SIZE = 3 * sizeof(uint32_t) };

/* Texts are numbers of names, or 0 for none. */
struct merged_frame {
    uint32_t kind; /* enum profile_frame_kind */
    uint32_t function;
    uint32_t routine;
    uint32_t file_path;
    uint32_t module;
    uint32_t line;
    uint32_t call_class;
    uint32_t startup;
    uint32_t installed;
    uint32_t reserved;
};

struct merged_path {
    uint32_t parent; /* an earlier path, or 0 */
    uint32_t frame;
};

struct merged_state {
    int32_t rank;
    uint32_t liveness; /* enum profile_liveness, when it was merged */
    uint32_t is_flawed;
};

enum merged_flag { MERGED_TIMED_OUT = 1U << 0, MERGED_WAS_STOPPED = 1U << 1 };

struct merged_end {
    uint32_t rank_count;
    uint32_t flags;
};

#endif
