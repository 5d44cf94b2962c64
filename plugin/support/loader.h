/* Every call of dlopen or dlsym wipes what dlerror() was about to say, and frees what it last said.
 * So the recorder makes its own between these two. Both keep errno. */
#ifndef ODDRANK_SUPPORT_LOADER_H
#define ODDRANK_SUPPORT_LOADER_H

struct loader_error {
    char *symbol; /* NULL if no error was pending */
};

struct loader_error loader_take_error(void);
void loader_return_error(struct loader_error error);

#endif
