/* Opens a library for the recorder's own use. */
#ifndef ODDRANK_SUPPORT_PRIVATE_LIBRARY_H
#define ODDRANK_SUPPORT_PRIVATE_LIBRARY_H

/* As dlopen, with `flags` added to RTLD_NOW | RTLD_LOCAL. A program that later asks for a library
 * of the same name, or for one that this needs, still gets the one that its own search finds.
 * On a host that lacks the path, the file's name is searched for. */
void *private_library_open(const char *path, int flags);

#endif
