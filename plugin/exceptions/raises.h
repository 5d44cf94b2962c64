/* Keeps in the record the Python exception that ends the program or a thread, and those that
 * threads are handling. Raising one costs nothing: the recorder looks now and then. */
#ifndef ODDRANK_EXCEPTIONS_RAISES_H
#define ODDRANK_EXCEPTIONS_RAISES_H

#include <stdint.h>

/* All are for a thread of the program's, and keep errno. */

void raises_look(void);

/* sys.exit() was called, and has made no exception yet. `code` may be 0. */
void raises_note_exit_call(uintptr_t code);

/* A SystemExit is being made, or freed. */
void raises_note_exit_made(uintptr_t exception);
void raises_note_exit_freed(uintptr_t exception);

#endif
