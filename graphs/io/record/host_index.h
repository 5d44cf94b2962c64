/* Remembers which host file of a folder holds which rank, so that FOLDER/rank-N.rec names a rank's
 * record in either form. Any thread may call these. */
#ifndef ODDRANK_IO_RECORD_HOST_INDEX_H
#define ODDRANK_IO_RECORD_HOST_INDEX_H

#include "graphs/base/rankset.h"
#include "graphs/io/record/file.h"

/* Reads the folder anew. Returns the ranks that have a record there, in either form. */
rankset *host_index_scan(const char *folder, GError **error);

/* If `path` names a host file, sets the file's host_path; if a rank in one, also its rank and
 * position. With `may_scan`, the folder is read first, unless a large one was read a moment ago. */
bool host_index_find(struct record_file *file, const char *path, bool may_scan);

#endif
