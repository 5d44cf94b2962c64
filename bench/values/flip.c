/* A preload, in front of the recorder, that flips one bit of the data that one rank sends or gives
 * to a collective. The bit stays flipped in the rank's memory.
 *
 *     FLIP="RANK CALL BIT"    in that rank's CALLth call that gives any; BIT wraps around
 *     FLIP_SUMS=PREFIX        writes a line with a hash of each such call's data to PREFIX.RANK
 *
 * Prints "flip: RANK FUNCTION BYTES BIT HASH" on stderr, with the hash from before. Fortran's
 * bindings call the PMPI_ names, so it stands in front of both. It lacks persistent requests, and
 * collectives on topologies and between groups.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Blocks of `count` items in a row, or of counts[i] items at places[i]. */
struct data {
    const void *buffer;
    MPI_Datatype type;
    int blocks, count;
    const int *counts, *places;
};

static long sends;
static _Thread_local int depth; /* MPI makes some calls out of others */

static int rank_in(MPI_Comm comm)
{
    int rank;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

static int size_of(MPI_Comm comm)
{
    int size;
    PMPI_Comm_size(comm, &size);
    return size;
}

static MPI_Aint extent_of(MPI_Datatype type)
{
    MPI_Aint lowest, extent;
    PMPI_Type_get_extent(type, &lowest, &extent);
    return extent;
}

/* Where an item has the byte that comes at `index` when it is packed. */
static MPI_Aint offset_of(MPI_Datatype type, int size, long index)
{
    MPI_Aint lowest, span, offset = 0;
    PMPI_Type_get_true_extent(type, &lowest, &span);
    char *packed = calloc(size, 1), *item = calloc(span, 1);
    if (!packed || !item)
        abort();
    packed[index] = 1;
    PMPI_Unpack(packed, size, &(int){0}, item - lowest, 1, type, MPI_COMM_SELF);
    while (!item[offset])
        offset++;
    free(packed);
    free(item);
    return lowest + offset;
}

/* Through the kernel, since programs send constants too. */
static void flip(const unsigned char *byte, int bit)
{
    unsigned char flipped = *byte ^ 1U << bit;
    int memory = open("/proc/self/mem", O_WRONLY);
    if (pwrite(memory, &flipped, 1, (off_t)byte) != 1)
        perror("cannot flip");
    close(memory);
}

static unsigned long hash_of(struct data data, int size)
{
    unsigned long hash = 0;
    for (int i = 0, place = 0; i < data.blocks; i++) {
        int count = data.counts ? data.counts[i] : data.count, length = 0;
        unsigned char *packed = malloc((size_t)count * size + 1);
        if (!packed)
            abort();
        place = data.places ? data.places[i] : place;
        PMPI_Pack((const char *)data.buffer + place * extent_of(data.type), count, data.type,
                  packed, count * size, &length, MPI_COMM_SELF);
        for (int at = 0; at < length; at++)
            hash = (hash + packed[at] + 1) * 0x9e3779b97f4a7c15 ^ hash >> 32;
        place += count;
        free(packed);
    }
    return hash;
}

static void write_sum(const char *prefix, unsigned long hash)
{
    static FILE *file;
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s.%d", prefix, rank_in(MPI_COMM_WORLD));
    if (file || (file = fopen(name, "w")))
        fprintf(file, "%lx\n", hash);
}

static void consider(const char *function, struct data data)
{
    long items = 0;
    for (int i = 0; i < data.blocks; i++)
        items += data.counts ? data.counts[i] : data.count;
    int size = 0;
    if (items > 0)
        PMPI_Type_size(data.type, &size);
    if (!size)
        return;
    sends++;
    if (getenv("FLIP_SUMS"))
        write_sum(getenv("FLIP_SUMS"), hash_of(data, size));
    char *plan = getenv("FLIP");
    if (!plan || strtol(plan, &plan, 10) != rank_in(MPI_COMM_WORLD) ||
        strtol(plan, &plan, 10) != sends)
        return;
    long bit = strtol(plan, NULL, 10) % (8 * items * size), item = bit / 8 / size;
    unsigned long hash = hash_of(data, size);
    int block = 0;
    while (data.places && item >= data.counts[block])
        item -= data.counts[block++];
    item += data.places ? data.places[block] : 0;
    flip((const unsigned char *)data.buffer + item * extent_of(data.type) +
             offset_of(data.type, size, bit / 8 % size),
         (int)(bit % 8));
    fprintf(stderr, "flip: %d %s %ld %ld %lx\n", rank_in(MPI_COMM_WORLD), function, items * size,
            bit, hash);
}

/* ---- What each kind of call gives ---- */

static struct data plain(bool gives, const void *buffer, int count, MPI_Datatype type)
{
    return (struct data){buffer, type, gives, count, NULL, NULL};
}

static struct data own_block(const void *all, int place, int count, MPI_Datatype type)
{
    return plain(true, (const char *)all + place * extent_of(type), count, type);
}

#define IS_IN_PLACE (out == MPI_IN_PLACE)
#define MESSAGE plain(peer != MPI_PROC_NULL, out, count, type)
#define BROADCAST plain(rank_in(comm) == root, out, count, type)
#define REDUCED plain(true, IS_IN_PLACE ? in : out, count, type)
#define REDUCED_PARTS ((struct data){IS_IN_PLACE ? in : out, type, size_of(comm), 0, counts, NULL})
#define GATHERED                                                                                   \
    (IS_IN_PLACE ? own_block(in, rank_in(comm) * in_count, in_count, in_type)                      \
                 : plain(true, out, count, type))
#define GATHERED_V                                                                                 \
    (IS_IN_PLACE ? own_block(in, in_places[rank_in(comm)], in_counts[rank_in(comm)], in_type)      \
                 : plain(true, out, count, type))
#define SCATTERED plain(rank_in(comm) == root, out, count * size_of(comm), type)
#define SCATTERED_V                                                                                \
    ((struct data){out, type, rank_in(comm) == root ? size_of(comm) : 0, 0, counts, places})
#define EXCHANGED                                                                                  \
    (IS_IN_PLACE ? plain(true, in, in_count * size_of(comm), in_type)                              \
                 : plain(true, out, count * size_of(comm), type))
#define EXCHANGED_V                                                                                \
    (IS_IN_PLACE ? (struct data){in, in_type, size_of(comm), 0, in_counts, in_places}              \
                 : (struct data){out, type, size_of(comm), 0, counts, places})

/* ---- The wrappers ---- */

#define LIST(...) __VA_ARGS__

#define ENTRY(entry, name, data, parameters, arguments)                                            \
    int entry##name(LIST parameters)                                                               \
    {                                                                                              \
        static __typeof__(&entry##name) next;                                                      \
        if (!next)                                                                                 \
            next = (__typeof__(next))dlsym(RTLD_NEXT, #entry #name);                               \
        if (depth++ == 0)                                                                          \
            consider("MPI_" #name, data);                                                          \
        int result = next(LIST arguments);                                                         \
        depth--;                                                                                   \
        return result;                                                                             \
    }

#define WRAP(name, data, parameters, arguments)                                                    \
    ENTRY(MPI_, name, (data), parameters, arguments)                                               \
    ENTRY(PMPI_, name, (data), parameters, arguments)

/* With its non-blocking form. Both end in a communicator. */
#define BOTH(name, other_name, data, parameters, arguments)                                        \
    WRAP(name, data, (LIST_OF parameters, MPI_Comm comm), (LIST_OF arguments, comm))               \
    WRAP(other_name, data, (LIST_OF parameters, MPI_Comm comm, MPI_Request * request),             \
         (LIST_OF arguments, comm, request))
#define LIST_OF(...) __VA_ARGS__

#define OUT const void *out, int count, MPI_Datatype type
#define OUT_V const void *out, const int counts[], const int places[], MPI_Datatype type
#define IN void *in, int in_count, MPI_Datatype in_type
#define IN_V void *in, const int in_counts[], const int in_places[], MPI_Datatype in_type
#define OPERANDS const void *out, void *in, int count, MPI_Datatype type, MPI_Op operation

// clang-format off
BOTH(Send, Isend, MESSAGE, (OUT, int peer, int tag), (out, count, type, peer, tag))
BOTH(Bsend, Ibsend, MESSAGE, (OUT, int peer, int tag), (out, count, type, peer, tag))
BOTH(Rsend, Irsend, MESSAGE, (OUT, int peer, int tag), (out, count, type, peer, tag))
BOTH(Ssend, Issend, MESSAGE, (OUT, int peer, int tag), (out, count, type, peer, tag))
WRAP(Sendrecv, MESSAGE,
     (OUT, int peer, int tag, IN, int source, int in_tag, MPI_Comm comm, MPI_Status *status),
     (out, count, type, peer, tag, in, in_count, in_type, source, in_tag, comm, status))
WRAP(Sendrecv_replace, MESSAGE,
     (void *out, int count, MPI_Datatype type, int peer, int tag, int source, int in_tag,
      MPI_Comm comm, MPI_Status *status),
     (out, count, type, peer, tag, source, in_tag, comm, status))
BOTH(Bcast, Ibcast, BROADCAST, (void *out, int count, MPI_Datatype type, int root),
     (out, count, type, root))
BOTH(Reduce, Ireduce, REDUCED, (OPERANDS, int root), (out, in, count, type, operation, root))
BOTH(Allreduce, Iallreduce, REDUCED, (OPERANDS), (out, in, count, type, operation))
BOTH(Scan, Iscan, REDUCED, (OPERANDS), (out, in, count, type, operation))
BOTH(Exscan, Iexscan, REDUCED, (OPERANDS), (out, in, count, type, operation))
BOTH(Reduce_scatter, Ireduce_scatter, REDUCED_PARTS,
     (const void *out, void *in, const int counts[], MPI_Datatype type, MPI_Op operation),
     (out, in, counts, type, operation))
BOTH(Gather, Igather, GATHERED, (OUT, IN, int root),
     (out, count, type, in, in_count, in_type, root))
BOTH(Allgather, Iallgather, GATHERED, (OUT, IN), (out, count, type, in, in_count, in_type))
BOTH(Gatherv, Igatherv, GATHERED_V, (OUT, IN_V, int root),
     (out, count, type, in, in_counts, in_places, in_type, root))
BOTH(Allgatherv, Iallgatherv, GATHERED_V, (OUT, IN_V),
     (out, count, type, in, in_counts, in_places, in_type))
BOTH(Scatter, Iscatter, SCATTERED, (OUT, IN, int root),
     (out, count, type, in, in_count, in_type, root))
BOTH(Scatterv, Iscatterv, SCATTERED_V, (OUT_V, IN, int root),
     (out, counts, places, type, in, in_count, in_type, root))
BOTH(Alltoall, Ialltoall, EXCHANGED, (OUT, IN), (out, count, type, in, in_count, in_type))
BOTH(Alltoallv, Ialltoallv, EXCHANGED_V, (OUT_V, IN_V),
     (out, counts, places, type, in, in_counts, in_places, in_type))
// clang-format on
