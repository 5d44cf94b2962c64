/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/routines.h"

#include "plugin/exact/decode.h"

static VgHashTable *by_address;

static const char *symbol_at(Addr address)
{
    const char *name;
    return VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name) ? name : NULL;
}

static const char *mpi_name_of(const char *symbol)
{
    symbol += *symbol == 'P';
    return has_prefix(symbol, "MPI_") ? symbol : NULL;
}

const char *routine_mpi_name(Addr address)
{
    const char *symbol = symbol_at(address);
    return symbol ? mpi_name_of(symbol) : NULL;
}

const char *routine_mpi_name_around(Addr address)
{
    const char *symbol;
    return VG_(get_fnname)(VG_(current_DiEpoch)(), address, &symbol) ? mpi_name_of(symbol) : NULL;
}

static enum routine_role role_of(const char *symbol)
{
    static const struct {
        const char *name;
        enum routine_role role;
    } known[] = {{"malloc", ROUTINE_MALLOC},
                 {"valloc", ROUTINE_MALLOC},
                 {"calloc", ROUTINE_CALLOC},
                 {"realloc", ROUTINE_REALLOC},
                 {"memalign", ROUTINE_MEMALIGN},
                 {"aligned_alloc", ROUTINE_MEMALIGN},
                 {"posix_memalign", ROUTINE_POSIX_MEMALIGN},
                 {"free", ROUTINE_FREE},
                 {"cfree", ROUTINE_FREE}};
    size_t length = VG_(strcspn)(symbol, "@"); /* a version may follow */
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (VG_(strlen)(known[i].name) == length && has_prefix(symbol, known[i].name))
            return known[i].role;
    return mpi_name_of(symbol) ? ROUTINE_MPI : ROUTINE_ORDINARY;
}

static uint8_t body_argument_of(const char *symbol)
{
    if (has_prefix(symbol, "__kmpc_fork_"))
        return 3;
    if (has_prefix(symbol, "GOMP_parallel"))
        return !has_prefix(symbol, "GOMP_parallel_end");
    return has_prefix(symbol, "GOMP_taskloop") || has_prefix(symbol, "GOMP_teams_reg") ||
           (has_prefix(symbol, "GOMP_task") && VG_(strcspn)(symbol, "@") == sizeof "GOMP_task" - 1);
}

static struct routine *find(Addr address, bool is_called)
{
    if (!by_address)
        by_address = VG_(HT_construct)("routines");
    struct routine *routine = VG_(HT_lookup)(by_address, address);
    if (routine)
        return routine;
    const char *symbol = symbol_at(address);
    bool is_stub = !symbol && decode_is_stub(address);
    /* The compiler moves a function's rare branches to a symbol of their own. */
    if (!is_called && !is_stub && (!symbol || VG_(strstr)(symbol, ".cold")))
        return NULL;
    routine = new_permanent(sizeof *routine);
    routine->node.key = address;
    routine->role = symbol ? role_of(symbol) : is_stub ? ROUTINE_STUB : ROUTINE_ORDINARY;
    if (routine->role == ROUTINE_MPI)
        routine->mpi_name = VG_(strdup)("oddrank", mpi_name_of(symbol));
    routine->is_of_c_library =
        symbol && (has_prefix(symbol, "__mem") || has_prefix(symbol, "__str"));
    routine->body_argument = symbol ? body_argument_of(symbol) : 0;
    routine->entry = code_at(address);
    routine->is_of_c_library |= code_library(routine->entry) == LIBRARY_C;
    VG_(HT_add_node)(by_address, routine);
    return routine;
}

struct routine *routine_called(Addr address)
{
    return find(address, true);
}

struct routine *routine_starting_at(Addr address)
{
    return find(address, false);
}

void routines_unload(void)
{
    if (!by_address)
        return;
    VG_(HT_ResetIter)(by_address);
    for (struct routine *routine; (routine = VG_(HT_Next)(by_address));) {
        if (routine->entry.module && routine->entry.module->is_unloaded) {
            VG_(HT_remove_at_Iter)(by_address);
            routine->node.key = 0;
        }
    }
}
