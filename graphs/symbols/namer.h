/* Names the addresses of one job, each once, from its binaries and its saved names. */
#ifndef ODDRANK_GRAPHS_SYMBOLS_NAMER_H
#define ODDRANK_GRAPHS_SYMBOLS_NAMER_H

#include "graphs/base/notes.h"
#include "graphs/symbols/loops.h"
#include "graphs/symbols/name_table.h"
#include "plugin/record/libraries.h"

/* In a note, this and the job's folder follow the trouble. */
#define NAMER_ADVICE "; copy the build that ran into "

typedef struct namer namer;

/* One build of an executable or a library, whichever ranks loaded it and wherever. */
struct namer_module {
    const char *path; /* where it was first seen; any bytes */
    const char *name; /* without the folder; valid UTF-8 */
    enum library_kind kind;
};

/* Whatever keeps frames from being named is added to `notes`. */
namer *namer_new(const char *job_folder, GPtrArray *notes);
void namer_free(namer *names);

/* The results of these two live as long as the namer. */
struct namer_module *namer_add_module(namer *names, const struct record_module *module,
                                      const char *path);
const GArray *namer_describe(namer *names, struct namer_module *module, uint64_t address);

/* Where the function starts that holds an address with no name; the address itself if unknown. */
uint64_t namer_function_start(namer *names, struct namer_module *module, uint64_t address);

/* NULL if the module's code cannot be read. It lives as long as the namer. */
loop_finder *namer_loops(namer *names, struct namer_module *module);

/* Hands over all that was described. Only namer_free() may follow. */
name_table *namer_take_table(namer *names);

#endif
