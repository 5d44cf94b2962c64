/* Reads the x86-64 code of a binary. Addresses are the ELF file's. */
#ifndef ODDRANK_GRAPHS_SYMBOLS_MACHINE_CODE_H
#define ODDRANK_GRAPHS_SYMBOLS_MACHINE_CODE_H

#include <stdbool.h>

#include "graphs/symbols/binary.h"

#define KEY(address) GSIZE_TO_POINTER(address)

typedef struct machine_code machine_code;

/* Without one, every byte is a step that stops. */
bool machine_code_has_decoder(void);

/* Takes the descriptor of an ELF file, and its `names`, which may be NULL. */
machine_code *machine_code_new(int descriptor, binary *names);
void machine_code_free(machine_code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(machine_code, machine_code_free)

enum step_kind { STEP_PLAIN, STEP_PADDING, STEP_CALL, STEP_JUMP, STEP_BRANCH, STEP_STOP };

struct step {
    uint64_t address, next;
    enum step_kind kind;
    uint64_t target;   /* 0 unless it is direct */
    uint64_t slot;     /* from which an indirect one takes its target, if that place is fixed */
    uint64_t constant; /* that it loads, which may be an address; else 0 */
};

static inline bool step_falls_through(const struct step *step)
{
    return step->kind != STEP_JUMP && step->kind != STEP_STOP;
}

/* False outside the code. A byte that starts no instruction is a step of its own. `text` may be
 * NULL; otherwise the instruction is appended to it. */
bool machine_code_decode(const machine_code *code, uint64_t address, struct step *step,
                         GString *text);

/* The first address from there on that holds code other than stubs; 0 if there is none. */
uint64_t machine_code_seek(const machine_code *code, uint64_t address);

/* Where the function starts that holds the address; 0 if none does. Without symbols, a function's
 * cold part looks like a function of its own. */
uint64_t machine_code_function(const machine_code *code, uint64_t address);

/* Where a step leads, also through the linker's tables: an address, or else 0 and perhaps the
 * `symbol` of another binary. */
uint64_t machine_code_resolve(const machine_code *code, const struct step *step,
                              const char **symbol);

/* See place.h. The caller frees them. */
GArray *machine_code_describe(const machine_code *code, uint64_t address);

#endif
