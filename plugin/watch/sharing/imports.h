/* Redirects the calls that the loaded binaries make to a library function, by changing their
 * offset tables. Unlike standing in front of the function, it costs nothing until it is asked for.
 */
#ifndef ODDRANK_WATCH_SHARING_IMPORTS_H
#define ODDRANK_WATCH_SHARING_IMPORTS_H

#include <stddef.h>

struct redirection {
    const char *name;
    void *function; /* what the name means to the recorder */
    void *replacement;
};

/* Leaves out the recorder itself, what is loaded later, and a binary that takes the function's
 * address or has bound the name to another. It lasts for the rest of the process. */
void imports_redirect(const struct redirection *redirections, size_t count);

#endif
