/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the record in a hidden file, which takes its name when it is whole. */
#ifndef ODDRANK_EXACT_RECORD_H
#define ODDRANK_EXACT_RECORD_H

#include "plugin/exact/paths.h"

extern struct record_header record_header;

void record_start(void);

/* Ticks are nanoseconds of Unix time. */
record_ticks record_now(void);

/* Replaces the file with what has been added: once just after the start, and once at the end.
 * Says so if that fails. */
bool record_save(void);

/* Each returns 0 once the record is full. An entry's size is a multiple of 8. */
record_ref record_add(enum record_section_type type, const void *entry, size_t size);
record_ref record_text(const char *text);
record_ref record_module(struct module *module);
record_ref record_code(record_ref callers, enum record_frame_kind kind, struct code code);
record_ref record_call_frame(record_ref callers, const char *mpi_name);
record_ref record_mark(const char *tag);

/* The path that ends in the call of its function. */
record_ref record_callers(struct path *path);

/* The path of an instruction in the function that `path` ends in. */
record_ref record_instruction(struct path *path, struct code instruction);

/* The path that ends in its function as a whole. */
record_ref record_entry(struct path *path);

/* A path that ends in an MPI function, which appears by its name. */
record_ref record_mpi_call(struct path *path);

/* Metrics are numbered in the order of their declaration, and do not depend on timing. */
uint32_t record_metric(const char *name, enum record_unit unit, enum record_combine across_paths,
                       enum record_combine across_ranks);

/* Up to 64 consecutive metrics, of all threads together. */
void record_values(uint32_t first_metric, record_ref path, record_ref second_path,
                   const int64_t *values, size_t count);

#endif
