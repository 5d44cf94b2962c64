/* process SCENARIO: prints what it sees of the loader, its descriptors and its threads. */
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <glob.h>
#include <grp.h>
#include <sched.h>

#include "observe.h"

static void show_error(const char *error)
{
    puts(error ? error : "no error");
}

static void read_errors_late(void)
{
    int flag;
    MPI_Init(NULL, NULL);
    SHOW(dlopen("libmissing.so", RTLD_NOW));
    SEND_NOTHING();
    MPI_Barrier(MPI_COMM_WORLD);
    const char *error = dlerror();
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    show_error(error);
    show_error(dlerror());

    SHOW(dlopen("libmissing.so", RTLD_NOW));
    MPI_Bcast(&flag, 1, MPI_INT, 0, MPI_COMM_WORLD);
    SHOW(dlsym(RTLD_DEFAULT, "puts") != NULL);
    show_error(dlerror());
    MPI_Finalize();
}

static volatile bool is_done;

static void compute_briefly(void)
{
    compute(1);
}

/* Each has a new stack, which a sample must look up. */
static void *use_new_stacks(void *unused)
{
    for (size_t i = 0; i < 150; i++) {
        run_fibre(compute_briefly, 16 * PAGE);
        new_pages(32 * PAGE, PROT_NONE);
    }
    is_done = true;
    return unused;
}

static void open_amid_samples(void)
{
    int lowest = dup(0), misses = 0;
    close(lowest);
    pthread_t other = start_thread(use_new_stacks);
    while (!is_done) {
        int descriptor = dup(0);
        misses += descriptor != lowest;
        close(descriptor);
    }
    pthread_join(other, NULL);
    SHOW(lowest);
    SHOW(misses);
    int ends[2];
    SHOW(pipe2(ends, O_CLOEXEC));
    SHOW(ends[1]);
}

WORKER(earlier, 1)
WORKER(afterwards, 50)

/* Whether or not this user may, the answer is the same. */
static void act_alone(void)
{
    pthread_join(start_thread(earlier), NULL);
    /* The kernel lists a thread for a moment after it was joined. */
    usleep(100000);
    uid_t user = getuid();
    gid_t group = getgid();
    SHOW(setuid(user) + seteuid(user) + setreuid(user, user) + setresuid(user, user, user));
    SHOW(setgid(group) + setegid(group) + setregid(group, group) + setresgid(group, group, group));
    SHOW(setgroups(1, &group));
    SHOW(initgroups("nobody", group));
    SHOW(unshare(CLONE_THREAD));
    SHOW(setns(open("/proc/self/ns/mnt", O_RDONLY), CLONE_NEWNS));
    SHOW(unshare(CLONE_NEWUSER));
    afterwards(NULL);
}

/* The watchdog starts anew, from a thread that traps. */
static void trap_all_exceptions(void)
{
    feenableexcept(FE_ALL_EXCEPT);
    SHOW(setuid(getuid()));
    fedisableexcept(FE_ALL_EXCEPT);
    usleep(300000);
}

static unsigned seed;

static void *truncate_record(void *unused)
{
    glob_t found;
    usleep(20000 + (unsigned)rand_r(&seed) % 20000);
    if (glob("out/job-*/rank-0.rec", 0, NULL, &found) == 0)
        REQUIRE(truncate(found.gl_pathv[0], seed % 2 ? 0 : rand_r(&seed) % 12000) == 0);
    is_done = true;
    return unused;
}

static int exchange(int value)
{
    MPI_Comm copy;
    MPI_Request requests[2];
    int got = 0, sum = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, copy, &requests[0]);
    MPI_Isend(&value, 1, MPI_INT, 0, 0, copy, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Allreduce(&got, &sum, 1, MPI_INT, MPI_SUM, copy);
    MPI_Comm_free(&copy);
    return sum;
}

static void lose_record(void)
{
    int level, wrong = 0;
    seed = (unsigned)strtoul(getenv("SEED"), NULL, 10);
    if (seed % 4 >= 2)
        block_all_signals();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    if (seed == 5)
        signal(SIGBUS, SIG_IGN);
    pthread_t other = start_thread(truncate_record);
    for (int i = 0, after = 0; after < 200; i++, after += is_done)
        wrong += exchange(i) != i;
    pthread_join(other, NULL);
    SHOW(wrong);
    MPI_Finalize();
}

/* The allocation is the first thing to touch the record after that. */
static void allocate_after_loss(void)
{
    glob_t found;
    MPI_Init(NULL, NULL);
    block_all_signals();
    REQUIRE(glob("out/job-*/rank-0.rec", 0, NULL, &found) == 0 &&
            truncate(found.gl_pathv[0], 0) == 0);
    void *volatile block = malloc(4096);
    int allocated = block != NULL;
    free(block);
    SHOW(allocated);
    MPI_Finalize();
}

static void load_plugin(void)
{
    MPI_Init(NULL, NULL);
    compute(30);
    SHOW(dlopen("./plugin.so", RTLD_NOW) != NULL);
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"dlerror", read_errors_late},      {"plugin", load_plugin},
        {"descriptors", open_amid_samples}, {"alone", act_alone},
        {"traps", trap_all_exceptions},     {"allocate", allocate_after_loss},
        {"truncate", lose_record}};
    return play_sampled(scenarios, COUNT_OF(scenarios), argv[argc - 1]);
}
