/* traffic KIND STEPS: the last rank takes that many steps without completing an MPI call, while
 * the others wait in a barrier. It exits with 1 if a function gives the wrong result. */
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BLOCK = 16384, STEP_US = 20000, LINE = 64, SPINS = 100 };

static char block[BLOCK];
static int steps, step, file, ends[2];
static FILE *stream;
static volatile int *shared;
static volatile size_t quarter = BLOCK / 4; /* with _FORTIFY_SOURCE, checked at run time */

static void require(int condition)
{
    if (!condition)
        exit(1);
}

/* ---- Progress ---- */

static void write_block(void)
{
    require(write(file, block, BLOCK) == BLOCK);
}

static void write_lines(void)
{
    for (int i = 0; i < BLOCK / LINE; i++)
        require(fprintf(stream, "%*d\n", LINE - 1, i) == LINE && fflush(stream) == 0);
}

static void read_stream(void)
{
    for (int i = 0; i < BLOCK; i++)
        require(getc(stream) == 0);
}

static void read_at(void)
{
    require(pread(file, block, 2 * quarter, (off_t)step * BLOCK) == BLOCK / 2);
    require(pread64(file, block, 2 * quarter, (off_t)step * BLOCK + BLOCK / 2) == BLOCK / 2);
}

static void store(void)
{
    char *mapped = mmap(NULL, BLOCK, PROT_WRITE, MAP_SHARED, file, (off_t)step * BLOCK);
    require(mapped != MAP_FAILED);
    memset(mapped, 1, BLOCK);
}

static void pass_block(void)
{
    struct iovec part = {block, quarter};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    require(send(ends[0], block, BLOCK, 0) == BLOCK);
    require(read(ends[1], block, quarter) == BLOCK / 4);
    require(recv(ends[1], block, quarter, 0) == BLOCK / 4);
    require(recvfrom(ends[1], block, quarter, 0, NULL, NULL) == BLOCK / 4);
    require(recvmsg(ends[1], &message, 0) == BLOCK / 4);
    require(recvmsg(ends[1], &message, MSG_DONTWAIT) == -1 && errno == EAGAIN);
    require(recvfrom(-1, block, 1, 0, NULL, NULL) == -1 && errno == EBADF);
}

/* The child writes a block for each line that it is given. */
static void have_child_write(void)
{
    static FILE *child;
    if (!child) // NOLINTNEXTLINE(cert-env33-c)
        child = popen("while read -r _; do head -c 16384 /dev/zero; done >/dev/null", "w");
    require(child && fputc('\n', child) > 0 && fflush(child) == 0);
}

static void read_small_file(void)
{
    char name[32];
    snprintf(name, sizeof name, "../part-%d", step);
    FILE *part = fopen(name, "r");
    require(part && fread(block, 1, BLOCK, part) == BLOCK && fclose(part) == 0);
}

static void count_in_window(void)
{
    *shared = step;
}

static void call_mpi(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

/* ---- No progress ---- */

static void log_line(void)
{
    require(fputs("still waiting\n", stream) >= 0 && fflush(stream) == 0);
}

static void spin_on_status(void)
{
    for (int i = 0; i < SPINS; i++) {
        int status = open("status.txt", O_RDWR | O_CREAT, 0600);
        require(write(status, block, 4 * LINE) > 0 && pread(status, block, BLOCK, 0) > 0);
        close(status);
    }
}

static void spin_on_proc(void)
{
    int maps = open("/proc/self/smaps", O_RDONLY);
    while (read(maps, block, BLOCK) > 0)
        continue;
    close(maps);
}

static void spin_on_socket(void)
{
    for (int i = 0; i < SPINS; i++)
        require(recv(ends[1], block, BLOCK, MSG_DONTWAIT) == -1);
}

static void stay_stuck(void)
{
    log_line();
    spin_on_status();
    spin_on_proc();
    spin_on_socket();
    *shared = 1;
    MPI_Pcontrol(2);
}

static void poll_mpi(void)
{
    int has_message;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, MPI_STATUS_IGNORE);
}

static void (*take_step)(void);

static int take_steps(MPI_Comm comm, int key, void *value, void *state)
{
    for (; step < steps; step++) {
        take_step();
        usleep(STEP_US);
    }
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*step)(void);
    } kinds[] = {{"write", write_block},
                 {"lines", write_lines},
                 {"read", read_stream},
                 {"pread", read_at},
                 {"mmap", store},
                 {"socket", pass_block},
                 {"stuck", stay_stuck},
                 {"final-calls", call_mpi},
                 {"final-polls", poll_mpi},
                 {"window", count_in_window},
                 {"child", have_child_write},
                 {"parts", read_small_file}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            take_step = kinds[i].step;
    steps = (int)strtol(argv[2], NULL, 10);

    int rank, ranks, key;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Win window;
    MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &window);
    if (rank == ranks - 1) {
        file = open("data", O_RDWR | O_CREAT, 0600);
        stream = fdopen(file, "r+");
        require(stream && ftruncate(file, (off_t)steps * BLOCK) == 0 && unlink("data") == 0);
        require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, take_steps, &key, NULL);
        if (strstr(argv[1], "final"))
            MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
        else
            take_steps(MPI_COMM_SELF, key, NULL, NULL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
