/* What the recorder itself asks of the MPI library. None of it sends a message. */
#ifndef ODDRANK_PMPI_LIBRARY_H
#define ODDRANK_PMPI_LIBRARY_H

#include <mpi.h>
#include <pthread.h>

#include "plugin/runtime/threads.h"
#include "pmpi/target.h"

/* A function that only this family's own binary interface has, and the standard one does not. */
#ifdef OPEN_MPI
#define LIBRARY_FAMILY "Open MPI"
#define LIBRARY_MARK "PMPI_Comm_f2c"
#else
#define LIBRARY_FAMILY "MPICH"
#define LIBRARY_MARK "MPIR_Dup_fn"
#endif

// clang-format off
#ifdef OPEN_MPI
#define FAMILY_FUNCTIONS(X) X(Comm_f2c) X(Group_f2c) X(Op_f2c) X(Request_f2c) X(Type_f2c)
#else
#define FAMILY_FUNCTIONS(X)
#endif

/* An older library with the same binary interface lacks these. */
#if MPI_VERSION >= 4
#define OPTIONAL_FUNCTIONS(X) X(Type_get_contents_c) X(Type_get_envelope_c)
#else
#define OPTIONAL_FUNCTIONS(X)
#endif

/* Open MPI 5 has sessions, and still calls itself MPI 3.1. */
#ifdef MPI_SESSION_NULL
#define SESSION_FUNCTIONS(X) X(Group_from_session_pset)
#else
#define SESSION_FUNCTIONS(X)
#endif

#define LIBRARY_FUNCTIONS(X)                                                                       \
    X(Cart_shift) X(Cartdim_get) X(Comm_group) X(Comm_rank) X(Comm_remote_group)                   \
    X(Comm_remote_size) X(Comm_size) X(Comm_test_inter) X(Dist_graph_neighbors_count)              \
    X(Error_class) X(Error_string) X(Finalized) X(Get_elements_x) X(Get_library_version)           \
    X(Graph_neighbors_count) X(Group_free) X(Group_translate_ranks) X(Initialized) X(Query_thread) \
    X(Test_cancelled) X(Topo_test) X(Type_free) X(Type_get_contents) X(Type_get_envelope)          \
    X(Type_get_extent_x) X(Type_get_name) X(Type_get_true_extent_x) X(Type_size_x)                 \
    X(Comm_get_parent) X(Group_rank) X(Group_size) X(Win_get_group) FAMILY_FUNCTIONS(X)
// clang-format on

#define NO_COMM ((MPI_Comm)-1)

/* The names of predefined handles must not be used: in Open MPI they are data symbols, which a
 * process without MPI lacks and a C program has its own copies of. */
extern struct library {
    bool is_ready;    /* from MPI_Init to MPI_Finalize, and while a session is open */
    bool is_threaded; /* MPI_THREAD_MULTIPLE, or any thread may call oddrank_value */
    MPI_Comm world;   /* NO_COMM before MPI_Init */
    MPI_Comm self;
    MPI_Comm null_comm;
    MPI_Datatype null_type;
    MPI_Datatype byte_type;
    MPI_Request null_request;
    MPI_Op operations[RECORD_OP_OTHER]; /* by enum record_operation */
    MPI_Group null_group;
    MPI_Group world_group;
    int world_size;
    pthread_mutex_t lock;
#define MEMBER(name) __typeof__(PMPI_##name) *(name);
    LIBRARY_FUNCTIONS(MEMBER)
    OPTIONAL_FUNCTIONS(MEMBER)
    SESSION_FUNCTIONS(MEMBER)
#undef MEMBER
} mpi;

/* It is ready, calls from one thread need no lock, and no option looks at their data. */
extern bool library_is_plain;

/* Never 0. It changes whenever a handle or a place in a table may come to stand for another. */
extern uint64_t library_epoch;

static inline void library_end_epoch(void)
{
    FETCH_ADD(library_epoch, 1);
}

void library_set_ready(bool is_ready);

/* Whether the process has the kind of MPI whose mpi.h this was built with, and all the functions
 * above. If not, it warns once and ends the recording. */
bool library_is_served(void);

/* After MPI_Init. False if that has not started the library. */
bool library_start(void);

/* After MPI_Session_init. */
void library_start_session(void);

/* Takes `world_group` from the session, or for 0 from MPI_COMM_WORLD. MPI wants it back before
 * that one ends. */
bool library_take_world_group(word session);
void library_free_world_group(void);

MPI_Datatype library_type_of_fortran(MPI_Fint number);

/* Whether MPI can be asked about it. A query that fails is an error that the program never made. */
static inline bool library_is_type(MPI_Datatype type)
{
#ifdef OPEN_MPI
    return type && type != mpi.null_type;
#else
    /* The top two bits say where the object is kept, if anywhere, and the next four its kind. */
    const uint32_t bits = (uint32_t)type, kind_bits = 0x3c000000;
    return bits >> 30 && (bits & kind_bits) == ((uint32_t)MPI_BYTE & kind_bits);
#endif
}

/* Guards the communicators, requests and peers, which all threads share. */
static inline void library_lock(void)
{
    if (UNLIKELY(mpi.is_threaded))
        pthread_mutex_lock(&mpi.lock);
}

/* From within MPI, which may hold a lock of its own that the holder of ours is waiting for. */
bool library_try_lock(void);

static inline void library_unlock(void)
{
    if (UNLIKELY(mpi.is_threaded))
        pthread_mutex_unlock(&mpi.lock);
}

/* Handles are integers in MPICH and pointers in Open MPI. */
#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))

#endif
