/* File access by bare system calls: safe in signal handlers, no cancellation points, and unseen
 * by other preloaded tools. Failures set errno. */
#ifndef ODDRANK_SUPPORT_FILES_H
#define ODDRANK_SUPPORT_FILES_H

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* New files and job folders are the owner's alone, unless `setting`, which is ODDRANK_SHARE or
 * NULL, leaves that to the umask. False if it is neither on nor off. */
bool file_set_sharing(const char *setting);
mode_t file_permissions(void); /* of a folder */

/* Follows no symbolic link for writing. */
int file_open(const char *path, int flags);
bool file_close(int descriptor);
ssize_t file_read(int descriptor, void *buffer, size_t size);
bool file_write(int descriptor, const void *bytes, size_t size);

/* False unless all of it is moved. The second keeps within the file size limit. */
bool file_read_at(int descriptor, void *buffer, size_t size, uint64_t offset);
bool file_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset);

/* Whether a file may have that size. Going past the limit would raise SIGXFSZ in the program. */
bool file_may_reach(uint32_t size);

/* Reads the start of a file and ends it with a NUL. Returns its length, 0 on failure. */
size_t file_read_start(const char *path, char *buffer, size_t size);

/* The number that follows the first `label` in such a text, or 0. */
uint64_t number_after(const char *text, const char *label);

/* Not for signal handlers: prints "oddrank: ..." as one line on stderr. */
void warn_user(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
