#include "pmpi/type_names.h"

#include <string.h>

#include "pmpi/envelopes.h"

/* More than any MPI has. It only grows, so MPI may rename a type with its own locks taken. */
static struct renamed {
    uint64_t key; /* 0 until the name is there */
    char name[32];
} renamed[128];
static uint32_t renamed_count;

static const struct renamed *find(MPI_Datatype type)
{
    for (size_t i = 0; i < MINIMUM(LOAD(renamed_count), COUNT_OF(renamed)); i++)
        if (LOAD(renamed[i].key) == HANDLE_KEY(type))
            return &renamed[i];
    return NULL;
}

void type_original_name(MPI_Datatype type, char name[MPI_MAX_OBJECT_NAME])
{
    const struct renamed *known = find(type);
    name[0] = '\0';
    if (known)
        memcpy(name, known->name, sizeof known->name);
    else
        mpi.Type_get_name(type, name, &(int){0});
}

static void remember(MPI_Datatype type)
{
    struct envelope has;
    if (find(type) || !read_envelope(type, &has) || has.combiner != MPI_COMBINER_NAMED)
        return;
    char name[MPI_MAX_OBJECT_NAME] = "";
    mpi.Type_get_name(type, name, &(int){0});
    uint32_t index = FETCH_ADD(renamed_count, 1);
    if (index >= COUNT_OF(renamed))
        return;
    memcpy(renamed[index].name, name, sizeof renamed[index].name - 1);
    STORE(renamed[index].key, HANDLE_KEY(type));
}

static int rename_type(intercepted_function *next, word type, word name)
{
    struct thread *thread = current_thread;
    if (LOAD(mpi.is_ready) && library_is_type((MPI_Datatype)type)) {
        bool was_querying = thread && EXCHANGE(thread->is_querying, true);
        remember((MPI_Datatype)type);
        if (thread)
            thread->is_querying = was_querying;
    }
    return next(type, name);
}

INTERCEPT(Type_set_name, rename_type)
