/* The region's memory: a mapped file, which starts under a hidden name in the output folder, or
 * else private pages. The region never moves. What fails here sets errno. */
#ifndef ODDRANK_RECORD_MAPPING_H
#define ODDRANK_RECORD_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Creates the region, in a file if that is wanted and works. With `may_grow`, it is put where
 * mapping_renew() can raise its limit. */
bool mapping_open(uint32_t size_limit, bool wants_file, bool may_grow);

/* Gives the region new memory, and leaves the old file's name to the caller. What other threads add
 * meanwhile may be lost. */
bool mapping_renew(uint32_t size_limit, bool wants_file);

/* The most that the region can take, and the same in whole pages. */
uint32_t mapping_size(void);
size_t mapping_size_in_pages(void);

/* For memory that others have put in the region's place. */
void mapping_advise(void);

/* The record's file, mapped or not, which must be told when it gets another name. The
 * path has room for JOB_RECORD_PATH_SIZE bytes. */
const char *mapping_path(void);
void mapping_set_path(const char *path);

/* ---- Safe in signal handlers ---- */

bool mapping_is_file(void);

/* Whether that path leads nowhere, or to another file than the mapped one. */
bool mapping_is_file_gone(void);

/* Puts zeroed memory in the region's place. */
bool mapping_replace_by_scratch(void);

/* In a forked child. */
void mapping_forget_file(void);

#endif
