/* The processes of oddrank-reduce, and how they talk. One that waits sleeps, where MPI would spin
 * on a core that the threads of another could use. */
#ifndef ODDRANK_TOOLS_REDUCE_TEAM_H
#define ODDRANK_TOOLS_REDUCE_TEAM_H

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

int team_place(void);
int team_size(void);

/* ---- Collective ---- */

void team_await_all(void);

/* The first process for which `holds` is true; INT_MAX if there is none. */
int team_first_with(bool holds);
int64_t team_largest(int64_t own);

/* Sets each byte that any process has set. */
void team_unite(uint8_t *marks, int count);

/* Both have a number for each process: what this one tells it, and what it tells this one. */
void team_swap(const int *told, int *heard);

/* Whether no process has an error. Of those that have one, only the first keeps it. */
gboolean team_is_well(GError **error);

/* ---- Between two ---- */

/* Returns at once. `bytes` may be NULL, which is the same as none. */
void team_post(int to, int64_t label, GBytes *bytes);

/* Until all that this process has posted is on its way. */
void team_await_posts(void);

/* The next post of that process, or NULL if it has no bytes. `label` may be NULL. */
GBytes *team_receive(int from, int64_t *label);

/* While this is not NULL, a wait ends once the flag is set, and receives nothing. After that, the
 * process can only end. */
void team_heed(const volatile sig_atomic_t *is_interrupted);

#endif
