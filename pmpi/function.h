/* What the recorder knows about an MPI function. The entries come from functions.txt. */
#ifndef ODDRANK_PMPI_FUNCTION_H
#define ODDRANK_PMPI_FUNCTION_H

#include "plugin/runtime/sites.h"
#include "pmpi/target.h"

enum role {
    ROLE_COMM, /* these three point to the handle in a function that frees it */
    ROLE_WINDOW,
    ROLE_FILE,

    ROLE_BUFFER,     /* if it is MPI_IN_PLACE, the OTHER roles describe the data */
    ROLE_PARTITIONS, /* of ROLE_COUNT items each */
    ROLE_COUNT,
    ROLE_COUNTS,
    ROLE_TYPE,
    ROLE_TYPES,
    ROLE_OTHER_COUNT,
    ROLE_OTHER_COUNTS,
    ROLE_OTHER_TYPE,
    ROLE_OTHER_TYPES,

    ROLE_DESTINATION,
    ROLE_SEND_TAG,
    ROLE_SOURCE,
    ROLE_RECEIVE_TAG,
    ROLE_ROOT,
    ROLE_OPERATION,
    ROLE_STATUS,
    ROLE_FLAG,
    ROLE_MESSAGE, /* points to the handle */

    ROLE_REQUEST,
    ROLE_REQUESTS, /* an array; of one, without ROLE_REQUEST_COUNT */
    ROLE_REQUEST_COUNT,
    ROLE_INDEX, /* an array, with ROLE_DONE_COUNT */
    ROLE_DONE_COUNT,

    ROLE_NEW_REQUEST,
    ROLE_NEW_COMM,
    ROLE_NEW_WINDOW,
    ROLE_NEW_FILE,
    ROLE_MAKING_TAG,
    ROLE_SEGMENT, /* receives the address of memory that ranks share */
    ROLE_WINDOW_SIZE,
    ROLE_UNIT, /* of displacements */
    ROLE_DISPLACEMENT,
    ROLE_RESULT, /* receives what is read from a window */
    ROLE_LOCK_TYPE,
    ROLE_ASSERTION,
    ROLE_GROUP,
    ROLE_LEADER, /* of ROLE_GROUP */
    ROLE_REMOTE_GROUP,
    ROLE_REMOTE_LEADER,
    ROLE_PEER_COMM,
    ROLE_STRING_TAG,
    ROLE_SESSION, /* points to the handle */
    ROLE_FIRST_PARTITION,
    ROLE_LAST_PARTITION,
    ROLE_READY_COUNT,
    ROLE_PORT,
    ROLE_SOCKET,
    ROLE_FILE_NAME,
    ROLE_CODE,
    ROLE_LIMIT
};

#define ROLE_BIT(role) (UINT64_C(1) << (role))
_Static_assert(ROLE_LIMIT <= 64, "each role has a bit");

enum trait {
    TRAIT_LARGE = 1U << 0,    /* counts are MPI_Count */
    TRAIT_EACH = 1U << 1,     /* there is a block of data for each peer */
    TRAIT_AGREES = 1U << 2,   /* all members must name blocks of one size */
    TRAIT_PEEKS = 1U << 3,    /* leaves the message or request where it is */
    TRAIT_COPIES = 1U << 4,   /* what it makes has the parent's members */
    TRAIT_SUBGROUP = 1U << 5, /* only some of the parent's members call it */
    TRAIT_FREES = 1U << 6,
    TRAIT_CANCELS = 1U << 7,
    TRAIT_EXCLUSIVE = 1U << 8, /* the first rank gets no result */
    TRAIT_HOSTS = 1U << 9,     /* it spawns or accepts another job */
    TRAIT_DISCONNECTS = 1U << 10,
    TRAIT_REDUCES = 1U << 11, /* its numbers are kept, if they are few */
};

enum step {
    STEP_NONE,
    STEP_MAKE_WINDOW, /* for windows.h */
    STEP_FREE_WINDOW,
    STEP_ACCESS,
    STEP_FENCE,
    STEP_LOCK,
    STEP_UNLOCK,
    STEP_FLUSH,
    STEP_FLUSH_LOCAL,
    STEP_POST,
    STEP_START,
    STEP_COMPLETE,
    STEP_WAIT,
    STEP_JOIN,    /* for joins.h */
    STEP_PREPARE, /* for starts.h */
    STEP_USE,
    STEP_READY,
    STEP_LOOK, /* for looks.h alone */
};

struct function {
    struct callee callee;
    struct target target;
    uint64_t roles; /* the ROLE_BIT of each that it has */
    uint32_t traits;
    uint8_t step;
    uint8_t places[ROLE_LIMIT]; /* of the arguments, from 1; 0 if it has no such argument */
    uint64_t name_hash;         /* 0 until it is needed */
};

static inline enum record_call_class function_class(const struct function *function)
{
    return function->callee.call_class & RECORD_CALL_CLASS_MASK;
}

#endif
