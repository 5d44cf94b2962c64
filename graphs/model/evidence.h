/* A rank while it is read, repaired, named or written: with every section as the descriptors lay it
 * out, and all its own. A profile keeps it as a struct profile_rank, whose comments hold here. */
#ifndef ODDRANK_MODEL_EVIDENCE_H
#define ODDRANK_MODEL_EVIDENCE_H

#include "graphs/base/arena.h"
#include "graphs/model/descriptor.h"

/* From this type on, sections need no field of their own. */
#define EVIDENCE_FIRST_UNNAMED_SECTION RECORD_SHARERS

struct rank_evidence {
    struct record_header header;  /* its `command` and `mpi_library` are 0: see `common` */
    struct profile_common common; /* without a store */
    const char *file;
    bool locked;
    enum profile_liveness liveness;

    size_t thread_count;
    struct profile_thread *threads;
    size_t communicator_count;
    struct communicator_state *communicators;
    size_t request_count;
    struct record_request *requests;
    size_t peer_count;
    struct record_peer *peers;
    size_t sighting_count;
    struct record_sighting *sightings;
    size_t task_count;
    struct record_task *tasks;
    struct profile_entries sections[RECORD_SECTION_TYPES - EVIDENCE_FIRST_UNNAMED_SECTION];

    struct window_summary windows; /* zeros until rank_keeper_ready() */
    struct arena unpacked; /* may hold sections that are to be packed, and goes when they are */
    struct arena memory;   /* holds all else that it points to */
};

struct profile_entries evidence_entries(const struct rank_evidence *rank,
                                        enum record_section_type type);

/* Whether the rank has what the section needs. */
bool evidence_allows(const struct rank_evidence *rank, const struct section_descriptor *section);

/* For the functions of rank.h, without a profile. It points into the evidence, and lasts as long.
 */
struct profile_rank *evidence_as_rank(struct rank_evidence *rank);

/* Visits the fields of some kinds, in all entries and their parts. */
typedef void field_visitor(void *context, const struct section_field *field, void *entry);
void rank_visit_fields(struct rank_evidence *rank, unsigned kinds, field_visitor *visit,
                       void *context);

/* Replaces every reference to a call path, but for 0, by what `translate` makes of it. */
typedef uint32_t path_translator(void *context, uint32_t path);
void rank_translate_paths(struct rank_evidence *rank, path_translator *translate, void *context);

void rank_drop_logs(struct rank_evidence *rank);
void rank_drop_bulk(struct rank_evidence *rank);

#endif
