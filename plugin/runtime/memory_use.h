/* How near the process is to being killed for its memory. */
#ifndef ODDRANK_RUNTIME_MEMORY_USE_H
#define ODDRANK_RUNTIME_MEMORY_USE_H

/* Finds the tightest limit: a control group's, or the host's. */
void memory_use_start(void);

/* Updates the header. */
void memory_use_note(void);

#endif
