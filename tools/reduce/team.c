#include "tools/reduce/team.h"

#include <limits.h>
#include <mpi.h>

/* A nap is a small part of the wait so far. MPI counts in ints, so long posts go in slices. */
enum { NAP_SHARE = 16, LONGEST_NAP_US = 2000, SLICE_SIZE = 1 << 30 };

struct envelope {
    int64_t label;
    uint64_t size;
};

struct slice {
    MPI_Request request;
    GBytes *bytes;
};

/* What a process posts to itself is not copied. */
struct kept_post {
    int64_t label;
    GBytes *bytes;
};

static GQueue posted = G_QUEUE_INIT, kept = G_QUEUE_INIT;
static const volatile sig_atomic_t *interruption;

int team_place(void)
{
    int place;
    MPI_Comm_rank(MPI_COMM_WORLD, &place);
    return place;
}

int team_size(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

void team_heed(const volatile sig_atomic_t *is_interrupted)
{
    interruption = is_interrupted;
}

static bool await(MPI_Request *request)
{
    gint64 start_us = g_get_monotonic_time();
    for (int is_done = 0; MPI_Test(request, &is_done, MPI_STATUS_IGNORE), !is_done;) {
        if (interruption && *interruption)
            return false;
        gint64 nap_us = (g_get_monotonic_time() - start_us) / NAP_SHARE;
        g_usleep((gulong)MIN(nap_us, LONGEST_NAP_US));
    }
    return true;
}

/* ---- Collective ---- */

void team_await_all(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    await(&request);
}

static void combine(void *values, int count, MPI_Datatype type, MPI_Op how)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, type, how, MPI_COMM_WORLD, &request);
    await(&request);
}

int team_first_with(bool holds)
{
    int first = holds ? team_place() : INT_MAX;
    combine(&first, 1, MPI_INT, MPI_MIN);
    return first;
}

int64_t team_largest(int64_t own)
{
    combine(&own, 1, MPI_INT64_T, MPI_MAX);
    return own;
}

void team_unite(uint8_t *marks, int count)
{
    combine(marks, count, MPI_BYTE, MPI_BOR);
}

/* The blocking call has the algorithms for short messages among many, and all come to it at once.
 */
void team_swap(const int *told, int *heard)
{
    MPI_Alltoall(told, 1, MPI_INT, heard, 1, MPI_INT, MPI_COMM_WORLD);
}

gboolean team_is_well(GError **error)
{
    int first = team_first_with(*error != NULL);
    if (first != team_place())
        g_clear_error(error);
    return first == INT_MAX;
}

/* ---- Between two ---- */

static void post_slices(int to, GBytes *bytes)
{
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize at = 0; at < size; at += SLICE_SIZE) {
        struct slice *slice = g_new(struct slice, 1);
        slice->bytes = g_bytes_ref(bytes);
        MPI_Isend(data + at, (int)MIN(size - at, SLICE_SIZE), MPI_BYTE, to, 0, MPI_COMM_WORLD,
                  &slice->request);
        g_queue_push_tail(&posted, slice);
    }
}

void team_post(int to, int64_t label, GBytes *bytes)
{
    struct envelope envelope = {label, bytes ? g_bytes_get_size(bytes) : 0};
    if (to == team_place()) {
        struct kept_post *post = g_new(struct kept_post, 1);
        *post = (struct kept_post){label, envelope.size ? g_bytes_ref(bytes) : NULL};
        g_queue_push_tail(&kept, post);
        return;
    }
    g_autoptr(GBytes) head = g_bytes_new(&envelope, sizeof envelope);
    post_slices(to, head);
    if (bytes)
        post_slices(to, bytes);
}

void team_await_posts(void)
{
    for (struct slice *slice; (slice = g_queue_pop_head(&posted)) && await(&slice->request);) {
        g_bytes_unref(slice->bytes);
        g_free(slice);
    }
}

/* After an interruption, MPI keeps the buffer. */
static void *receive_slices(int from, size_t size)
{
    char *data = g_malloc(size);
    for (size_t at = 0; at < size; at += SLICE_SIZE) {
        MPI_Request request;
        MPI_Irecv(data + at, (int)MIN(size - at, SLICE_SIZE), MPI_BYTE, from, 0, MPI_COMM_WORLD,
                  &request);
        if (!await(&request))
            return NULL;
    }
    return data;
}

GBytes *team_receive(int from, int64_t *label)
{
    if (from == team_place()) {
        g_autofree struct kept_post *post = g_queue_pop_head(&kept);
        if (label)
            *label = post->label;
        return post->bytes;
    }
    g_autofree struct envelope *envelope = receive_slices(from, sizeof *envelope);
    if (label)
        *label = envelope ? envelope->label : 0;
    void *data = envelope ? receive_slices(from, envelope->size) : NULL;
    return data ? g_bytes_new_take(data, envelope->size) : NULL;
}
