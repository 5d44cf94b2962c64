/* strain SCENARIO [NUMBER]: works the recorder hard, then prints a result, and what the scenario
 * added to its peak memory, in KB, into the file `growth`. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../../recorder/programs/common.h"

enum { MB = 1 << 20, BRANCHES = 12 };

static long number;
static long result;

FRAME static void branch(int depth)
{
    if (depth == 0) {
        result += SEND_NOTHING() == MPI_SUCCESS;
    } else {
        branch(depth - 1);
        NO_TAIL_CALL();
        branch(depth - 1);
    }
    NO_TAIL_CALL();
}

static void paths(void)
{
    branch((int)number);
}

FRAME static void recurse(long depth)
{
    if (depth < number)
        recurse(depth + 1);
    if (depth % 100 == 0)
        branch(0);
    NO_TAIL_CALL();
}

static void deep(void)
{
    recurse(1);
}

static void churn(void)
{
    MPI_Group everyone;
    MPI_Comm_group(MPI_COMM_WORLD, &everyone);
    for (long i = 0; i < number / 2; i++) {
        MPI_Comm copy, part;
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        MPI_Comm_create_group(copy, everyone, 0, &part);
        MPI_Barrier(part);
        MPI_Comm_free(&part);
        MPI_Comm_free(&copy);
        result += 2;
    }
}

static void hoard(void)
{
    for (MPI_Comm comm; result < number; result++) {
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Barrier(comm);
    }
}

static void *branch_in_thread(void *go)
{
    pthread_mutex_lock(go);
    branch(BRANCHES);
    pthread_mutex_unlock(go);
    return NULL;
}

/* Calls on new paths, in this thread and in a new one, after `squeeze`. */
static void work_after(void (*squeeze)(void))
{
    static pthread_mutex_t go = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    pthread_mutex_lock(&go);
    REQUIRE(pthread_create(&thread, NULL, branch_in_thread, &go) == 0);
    squeeze();
    branch(BRANCHES);
    pthread_mutex_unlock(&go);
    pthread_join(thread, NULL);
}

static void set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    REQUIRE(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = value;
    REQUIRE(setrlimit(resource, &limit) == 0);
}

static void use_up_descriptors(void)
{
    set_limit(RLIMIT_NOFILE, 64);
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
}

static void no_descriptors(void)
{
    work_after(use_up_descriptors);
    MPI_Pcontrol(2);
    /* MPI_Finalize needs some. */
    printf("result %ld\n", result);
    exit(7);
}

static void forbid_mappings(void)
{
    set_limit(RLIMIT_AS, MB);
}

static void no_memory(void)
{
    work_after(forbid_mappings);
    set_limit(RLIMIT_AS, RLIM_INFINITY);
}

static void run_meddler(void)
{
    REQUIRE(system(getenv("MEDDLER")) == 0); /* NOLINT(cert-env33-c): the test's own command */
}

static void meddled(void)
{
    work_after(run_meddler);
}

/* Makes progress for `number` seconds after the meddler, which does not hold it up. */
static void dawdle(void)
{
    FILE *meddler = popen(getenv("MEDDLER"), "w"); /* NOLINT(cert-env33-c): as above */
    for (long step = 0; step < 100 * number; step++) {
        SEND_NOTHING();
        usleep(10000);
    }
    REQUIRE(meddler && pclose(meddler) == 0);
    result = number;
}

static void break_stderr(void)
{
    int ends[2];
    signal(SIGPIPE, SIG_DFL);
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[0]) == 0);
}

static void broken_stderr(void)
{
    work_after(break_stderr);
}

static void fill_stderr(void)
{
    REQUIRE(freopen("errors", "a", stderr) && ftruncate(STDERR_FILENO, MB) == 0);
    set_limit(RLIMIT_FSIZE, MB);
}

static void full_stderr(void)
{
    work_after(fill_stderr);
}

static long peak_kb(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"paths", paths},
        {"deep", deep},
        {"churn", churn},
        {"hoard", hoard},
        {"meddled", meddled},
        {"no-descriptors", no_descriptors},
        {"no-memory", no_memory},
        {"dawdle", dawdle},
        {"broken-stderr", broken_stderr},
        {"full-stderr", full_stderr},
    };
    int provided;
    number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    long before = peak_kb();
    play_scenario(scenarios, COUNT_OF(scenarios), argv[1]);
    FILE *growth = fopen("growth", "w");
    REQUIRE(growth && fprintf(growth, "%ld\n", peak_kb() - before) > 0 && fclose(growth) == 0);
    MPI_Finalize();
    printf("result %ld\n", result);
    return 0;
}
