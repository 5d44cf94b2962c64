/* Reads a host file, which holds the records of many ranks. Any thread may call these. */
#ifndef ODDRANK_IO_RECORD_HOST_FILE_H
#define ODDRANK_IO_RECORD_HOST_FILE_H

#include "graphs/io/record/file.h"
#include "plugin/record/format_hosts.h"

/* The ranks that it holds, as an array of int32_t in the order of its entries. */
GArray *host_file_ranks(const char *path, GError **error);

/* Puts the header of file->rank into the file, unchecked, and notes where its sections are. The
 * search starts at file->position, where a rank of -1 ends it. */
gboolean host_file_seek(struct record_file *file, GError **error);

/* After that header has been checked: fills file->bytes. */
gboolean host_file_inflate(struct record_file *file, GError **error);

#endif
