#include "pmpi/library.h"

#include <sched.h>

#include "plugin/runtime/runtime.h"
#include "plugin/support/files.h"
#include "plugin/values/log.h"
#include "plugin/watch/handover.h"
#include "pmpi/target.h"

HOT bool library_is_plain;
HOT uint64_t library_epoch = 1;
struct library mpi = {.world = NO_COMM, .lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_served;

/* Another library may stand in front of this family's, and translate its own handles. */
static bool is_of_family(void)
{
#ifdef OPEN_MPI
    if (!target_lookup("ompi_mpi_comm_world"))
        return false;
#endif
    return target_shares_library(target_lookup("PMPI_Comm_size"), LIBRARY_MARK);
}

static const char *first_missing;

static void *require(const char *symbol)
{
    void *function = target_lookup(symbol);
    if (!function && !first_missing)
        first_missing = symbol;
    return function;
}

static void check_library(void)
{
#define REQUIRE(name) mpi.name = (__typeof__(mpi.name))require("PMPI_" #name);
#define FIND(name) mpi.name = (__typeof__(mpi.name))target_lookup("PMPI_" #name);
    LIBRARY_FUNCTIONS(REQUIRE)
    OPTIONAL_FUNCTIONS(FIND)
    SESSION_FUNCTIONS(FIND)
    if (!is_of_family())
        warn_user("built for " LIBRARY_FAMILY "'s own binary interface, but this program uses "
                  "another, so nothing is recorded; build oddrank with the program's mpicc");
    else if (first_missing)
        warn_user("this MPI has no %s, so nothing is recorded", first_missing);
    else
        is_served = true;
    if (!is_served)
        runtime_forbid();
}

bool library_is_served(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, check_library);
    return LOAD(is_served);
}

/* A predefined handle; Open MPI gives it out for its fixed Fortran number. */
#ifdef OPEN_MPI
#define PREDEFINED(kind, name, number) mpi.kind##_f2c(number)
#else
#define PREDEFINED(kind, name, number) (name)
#endif

static void find_handles(void)
{
    mpi.null_group = PREDEFINED(Group, MPI_GROUP_NULL, 0);
    mpi.null_comm = PREDEFINED(Comm, MPI_COMM_NULL, 2);
    mpi.null_type = PREDEFINED(Type, MPI_DATATYPE_NULL, 0);
    mpi.byte_type = PREDEFINED(Type, MPI_BYTE, 1);
    mpi.null_request = PREDEFINED(Request, MPI_REQUEST_NULL, 0);
#define OPERATION(name, number)                                                                    \
    mpi.operations[RECORD_OP_##name] = PREDEFINED(Op, MPI_##name, number)
    OPERATION(MAX, 1);
    OPERATION(MIN, 2);
    OPERATION(SUM, 3);
    OPERATION(PROD, 4);
    OPERATION(LAND, 5);
    OPERATION(BAND, 6);
    OPERATION(LOR, 7);
    OPERATION(BOR, 8);
    OPERATION(LXOR, 9);
    OPERATION(BXOR, 10);
    OPERATION(MAXLOC, 11);
    OPERATION(MINLOC, 12);
    OPERATION(REPLACE, 13);
}

bool library_start(void)
{
    int is_initialized = false;
    mpi.Initialized(&is_initialized);
    if (!is_initialized) {
        warn_user(
            "a stub has answered MPI_Init in place of the MPI library, so nothing is recorded");
        STORE(is_served, false);
        runtime_forbid();
        return false;
    }
    mpi.world = PREDEFINED(Comm, MPI_COMM_WORLD, 0);
    mpi.self = PREDEFINED(Comm, MPI_COMM_SELF, 1);
    find_handles();
    int level = MPI_THREAD_MULTIPLE;
    mpi.Query_thread(&level);
    mpi.is_threaded |= level == MPI_THREAD_MULTIPLE || fingerprinting;
    return true;
}

/* Each session has its own level, and different threads may use different sessions. */
void library_start_session(void)
{
    find_handles();
    STORE(library_is_plain, false);
    STORE(mpi.is_threaded, true);
}

void library_set_ready(bool is_ready)
{
    library_end_epoch();
    STORE(mpi.is_ready, is_ready);
    STORE(library_is_plain, is_ready && !mpi.is_threaded && !handover_interest);
}

bool library_take_world_group(word session)
{
    int result = session ? MPI_ERR_OTHER : mpi.Comm_group(mpi.world, &mpi.world_group);
#ifdef MPI_SESSION_NULL
    if (session && mpi.Group_from_session_pset)
        result = mpi.Group_from_session_pset((MPI_Session)session, "mpi://WORLD", &mpi.world_group);
#endif
    return result == MPI_SUCCESS && mpi.Group_size(mpi.world_group, &mpi.world_size) == MPI_SUCCESS;
}

MPI_Datatype library_type_of_fortran(MPI_Fint number)
{
#ifdef OPEN_MPI
    return mpi.Type_f2c(number);
#else
    return (MPI_Datatype)number;
#endif
}

void library_free_world_group(void)
{
    mpi.Group_free(&mpi.world_group);
}

bool library_try_lock(void)
{
    enum { ATTEMPTS = 100 };
    for (int i = 0; mpi.is_threaded && pthread_mutex_trylock(&mpi.lock) != 0; i++) {
        if (i == ATTEMPTS)
            return false;
        sched_yield();
    }
    return true;
}
