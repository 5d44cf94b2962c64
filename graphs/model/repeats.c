#include "graphs/model/repeats.h"

#include <glib.h>
#include <string.h>

#define SHARE(own, other, are_equal, free_own)                                                     \
    do {                                                                                           \
        if (is_forgetting && (own) == (other)) {                                                   \
            (own) = NULL;                                                                          \
        } else if (!is_forgetting && (own) && (other) && (are_equal)) {                            \
            free_own((void *)(own));                                                               \
            (own) = (other);                                                                       \
        }                                                                                          \
    } while (0)
#define SHARE_TEXT(own, other) SHARE(own, other, g_str_equal(own, other), g_free)
#define SHARE_TEXTS(own, other)                                                                    \
    SHARE(own, other, g_strv_equal((const void *)(own), (const void *)(other)), g_strfreev)
#define SHARE_ARRAY(own, other, array, count)                                                      \
    SHARE((own)->array, (other)->array,                                                            \
          (own)->count == (other)->count &&                                                        \
              memcmp((own)->array, (other)->array, (own)->count * sizeof *(own)->array) == 0,      \
          g_free)

static void visit(struct profile_rank *rank, const struct profile_rank *before, bool is_forgetting)
{
    SHARE_TEXT(rank->file, before->file);
    SHARE_TEXT(rank->command, before->command);
    SHARE_TEXT(rank->mpi_library, before->mpi_library);
    SHARE_TEXTS(rank->settings, before->settings);
    SHARE_TEXTS(rank->builds, before->builds);
    for (size_t i = 0; i < MIN(rank->communicator_count, before->communicator_count); i++) {
        struct profile_communicator *own = &rank->communicators[i];
        const struct profile_communicator *other = &before->communicators[i];
        SHARE_TEXT(own->name, other->name);
        SHARE_ARRAY(own, other, recent, recent_count);
        SHARE_ARRAY(own, other, checkpoints, checkpoint_count);
    }
}

void repeats_share(struct profile_rank *rank, const struct profile_rank *before)
{
    visit(rank, before, false);
}

void repeats_forget(struct profile_rank *rank, const struct profile_rank *before)
{
    visit(rank, before, true);
}
