/* together SCENARIO: rank N makes 10 * (N + 1) sends. What follows is in the table at the end. */
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <oddrank.h>

#include "../../recorder/programs/common.h"

enum { LATE_SENDS = 1000, RECORD_SIZE = 32 << 20 };

static int rank;

FRAME static void send_some(int count)
{
    for (int i = 0; i < count; i++)
        SEND_NOTHING();
}

FRAME static void stand_still(void)
{
    for (;;)
        pause();
}

static void leave_pid(void)
{
    char name[32];
    snprintf(name, sizeof name, "pid-%d", rank);
    FILE *file = fopen(name, "w");
    REQUIRE(file && fprintf(file, "%d\n", (int)getpid()) > 0 && fclose(file) == 0);
}

static void finish(void)
{
}

static void hang(void)
{
    if (rank == 2)
        stand_still();
    MPI_Barrier(MPI_COMM_WORLD);
}

static void crash(void)
{
    if (rank == 2)
        raise(SIGSEGV);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void give_up(void)
{
    if (rank == 2)
        MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The recorder sees the first way out, and not the second. */
static void leave(void)
{
    if (rank == 2 && getenv("QUICKLY"))
        _exit(5);
    if (rank == 2)
        syscall(SYS_exit_group, 5);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void leave_together(void)
{
    MPI_Finalize();
    syscall(SYS_exit_group, 3);
}

static volatile int signal_at_rename;

/* The recorder calls this as the last step of a write. It fails for one that was overtaken. */
int rename(const char *old, const char *new)
{
    const char *delay = getenv("RENAME_MS");
    if (delay)
        usleep(atoi(delay) * 1000);
    int number = signal_at_rename;
    signal_at_rename = 0;
    if (number)
        raise(number);
    int result = renameat(AT_FDCWD, old, AT_FDCWD, new);
    if (result != 0)
        mkdir("came-too-late", 0700);
    return result;
}

static void crash_writing(void)
{
    if (rank == 2) {
        signal_at_rename = SIGSEGV;
        MPI_Pcontrol(2);
    }
    hang();
}

/* The rank that made the file gets $SIGNAL while it writes. The others keep making calls, so that
 * no stall is a reason to write. */
static void lose_writer(void)
{
    char pattern[64];
    glob_t found;
    snprintf(pattern, sizeof pattern, "out/*/host-%d-*.rec", rank);
    if (glob(pattern, 0, NULL, &found) == 0) {
        send_some(LATE_SENDS);
        signal_at_rename = atoi(getenv("SIGNAL"));
        while (signal_at_rename)
            MPI_Pcontrol(2);
    }
    for (;; usleep(10000))
        MPI_Barrier(MPI_COMM_SELF);
}

/* Rank 3 works for longer than the timeout, while all others wait. */
static void work_alone(void)
{
    for (int i = 0; rank == 3 && i < 400; i++, usleep(10000))
        MPI_Barrier(MPI_COMM_SELF);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* This rank's record, or else the first of the other mappings of its segment. MPI has some too. */
static volatile char *find_shared(bool is_record)
{
    static unsigned long record_id;
    if (!is_record && !find_shared(true))
        return NULL;
    char line[512];
    unsigned long start, end, id;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "/SYSV") &&
            sscanf(line, "%lx-%lx %*s %*s %*s %lu", &start, &end, &id) == 3 &&
            (end - start == RECORD_SIZE) == is_record && (is_record || id == record_id)) {
            record_id = id;
            return (char *)start;
        }
    return NULL;
}

/* As if an array lay just below. */
static void overrun(bool is_record)
{
    volatile char *end_of_array = find_shared(is_record);
    for (int i = 0; rank == 2 && i < (is_record ? 256 : 1 << 20); i++)
        end_of_array[i] = 0;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void overrun_record(void)
{
    overrun(true);
}

static void overrun_roster(void)
{
    overrun(false);
}

static void load_plugin(void)
{
    REQUIRE(dlopen("./plugin.so", RTLD_NOW));
}

/* The child must not have the record, or keep the host's memory alive. */
static void make_child(void)
{
    pid_t child = fork();
    if (child == 0)
        exit(find_shared(true) != NULL);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void fill_disk(void)
{
    static const char block[4096];
    int file = rank == 0 ? creat("disk/filling", 0600) : -1;
    while (write(file, block, sizeof block) > 0)
        continue;
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"finish", finish},
                                                {"fill", fill_disk},
                                                {"hang", hang},
                                                {"crash", crash},
                                                {"leave", leave},
                                                {"leave-together", leave_together},
                                                {"crash-writing", crash_writing},
                                                {"abort", give_up},
                                                {"lose-writer", lose_writer},
                                                {"fork", make_child},
                                                {"work-alone", work_alone},
                                                {"plugin", load_plugin},
                                                {"overrun-record", overrun_record},
                                                {"overrun-roster", overrun_roster}};
    if (strcmp(argv[1], "mark") == 0) {
        if (getenv("LOCK") && mlockall(MCL_FUTURE) != 0)
            return 1;
        oddrank_mark("alone");
        return argc > 2 && shmget(IPC_PRIVATE, strtoul(argv[2], NULL, 10), 0600) < 0;
    }
    MPI_Init(&argc, &argv);
    rank = world_rank();
    leave_pid();
    send_some(10 * (rank + 1));
    MPI_Barrier(MPI_COMM_WORLD);
    play_scenario(scenarios, COUNT_OF(scenarios), argv[1]);
    MPI_Finalize();
    return 0;
}
