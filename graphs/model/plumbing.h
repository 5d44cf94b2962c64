/* Tells the frames that carry a program from those that it is made of. */
#ifndef ODDRANK_MODEL_PLUMBING_H
#define ODDRANK_MODEL_PLUMBING_H

#include "graphs/model/frame.h"

struct namer_module;

/* Whether all of a module, or one function, only passes an MPI call or a mark on: a language
 * binding, or oddrank's own code. `target` is that call or mark. */
bool plumbing_module_forwards(const struct namer_module *module,
                              const struct profile_frame *target);
bool plumbing_function_forwards(const char *function, const struct profile_frame *target);

bool plumbing_module_is_ours(const char *name);

/* Whether `frame` is in an OpenMP runtime, where threads wait for each other. */
bool plumbing_is_openmp(const struct profile_frame *frame);

/* Whether `frame` is code that the user cannot change: MPI, a language's runtime or its headers. */
bool plumbing_is_system(const struct profile_frame *frame);

/* Whether `frame` is on the way to main or to a thread's function. `caller` is NULL if none. */
bool plumbing_is_startup(const struct profile_frame *frame, const struct profile_frame *caller);

#endif
