#include "pmpi/lifetime.h"

#include "plugin/runtime/endings.h"
#include "plugin/runtime/runtime.h"
#include "pmpi/communicators.h"
#include "pmpi/errors.h"
#include "pmpi/handles.h"
#include "pmpi/requests.h"
#include "pmpi/stage.h"
#include "pmpi/threading.h"

/* The program's uses of MPI: its sessions, and WORLD_MODEL from MPI_Init to MPI_Finalize. The first
 * one lends the world's group. Uses beyond the limit only count. */
enum { USE_LIMIT = 256, WORLD_MODEL = 0 };

static word uses[USE_LIMIT];
static size_t known_uses, use_count;
static pthread_mutex_t uses_lock = PTHREAD_MUTEX_INITIALIZER;

static word use_of(const struct call *call)
{
#ifdef MPI_SESSION_NULL
    if (call_has(call, ROLE_SESSION)) {
        const MPI_Session *session = call_pointer(call, ROLE_SESSION);
        return session && *session ? (word)*session : UINTPTR_MAX;
    }
#endif
    (void)call;
    return WORLD_MODEL;
}

bool lifetime_is_last_use(void)
{
    return LOAD(use_count) == 1;
}

static void note_library_version(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    if (mpi.Get_library_version(version, &length) == MPI_SUCCESS)
        STORE(record_header->mpi_library,
              region_add_text(version, strcspn(version, ",\n"), REGION_ESSENTIAL));
}

/* A rank of a job without MPI lasts until it exits. */
static void note_stage(enum record_flag stage)
{
    if (LOAD(record_header->flags) & RECORD_USES_MPI)
        SET_BITS(record_header->flags, stage);
}

static void start(word use)
{
    static bool has_had_session;
    note_stage(RECORD_INITIALIZED);
    if (use != WORLD_MODEL)
        library_start_session();
    else if (!library_start())
        return;
    has_had_session |= use != WORLD_MODEL;
    STORE(use_count, use_count + 1);
    if (known_uses < USE_LIMIT)
        uses[known_uses++] = use;
    if (known_uses == 1 && !library_take_world_group(use)) {
        known_uses = 0;
        return;
    }
    struct job_place place = {.size = mpi.world_size};
    mpi.Group_rank(mpi.world_group, &place.rank);
    if (!runtime_set_place(place))
        return;
    if (!record_header->mpi_library)
        note_library_version();
    library_lock();
    if (use == WORLD_MODEL)
        communicators_start();
    else
        communicators_start_session(place);
    library_unlock();
    threading_start(has_had_session);
    errors_listen();
    library_set_ready(true);
}

static void stop(word use)
{
    size_t index = 0;
    while (index < known_uses && uses[index] != use)
        index++;
    if (index == known_uses)
        return;
    uses[index] = uses[--known_uses];
    if (index > 0)
        return;
    library_lock();
    library_free_world_group();
    if (!known_uses || !library_take_world_group(uses[0])) {
        known_uses = 0;
        library_set_ready(false);
    }
    library_unlock();
}

static void finish(const struct call *call)
{
    if (use_count)
        STORE(use_count, use_count - 1);
    if (use_count)
        return;
    windows_check_left_open(call->site.path);
    note_stage(RECORD_FINALIZED);
}

void lifetime_begin(const struct call *call)
{
    if (!call_has(call, ROLE_SESSION))
        stage_change(call);
    switch (function_class(call->function)) {
    case RECORD_CALL_INIT:
        runtime_begin_mpi();
        /* Only a session lets MPI start again. */
        if (call_has(call, ROLE_SESSION) || mpi.world == NO_COMM)
            __atomic_and_fetch(&record_header->flags, ~(uint32_t)RECORD_FINALIZED,
                               __ATOMIC_RELAXED);
        break;
    case RECORD_CALL_FINALIZE:
        if (call->is_inspected && lifetime_is_last_use()) {
            library_lock();
            requests_count_remaining();
            library_unlock();
            handles_note_memory();
        }
        pthread_mutex_lock(&uses_lock);
        stop(use_of(call));
        pthread_mutex_unlock(&uses_lock);
        break;
    default:
        ending_record(&(struct record_ending){.kind = RECORD_ENDING_ABORT,
                                              .code = call_int(call, ROLE_CODE),
                                              .path = call->site.path},
                      NULL, WALK_FROM_CALL);
    }
}

void lifetime_end(const struct call *call, int result)
{
    pthread_mutex_lock(&uses_lock);
    if (result == MPI_SUCCESS && function_class(call->function) == RECORD_CALL_INIT)
        start(use_of(call));
    if (result == MPI_SUCCESS && function_class(call->function) == RECORD_CALL_FINALIZE)
        finish(call);
    pthread_mutex_unlock(&uses_lock);
    stage_pass();
    endings_note_survival();
}
