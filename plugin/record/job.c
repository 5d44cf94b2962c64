#include "plugin/record/job.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "plugin/support/basics.h"
#include "plugin/support/files.h"

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : -1;
}

/* The last is torchrun's, and that of many scripts. */
static const char *const variables[JOB_LAUNCHER_KINDS][2] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"RANK", "WORLD_SIZE"}};
enum { PLAIN_KIND = JOB_LAUNCHER_KINDS - 1 };

const char *job_rank_variable(size_t kind)
{
    return variables[kind][0];
}

struct given {
    size_t kind;
    struct job_place place; /* its size is 0 without a known launcher */
};

static struct given read_place(size_t kind)
{
    struct job_place place = {number_in(variables[kind][0]), number_in(variables[kind][1])};
    return place.rank >= 0 && place.rank < place.size ? (struct given){kind, place}
                                                      : (struct given){0};
}

static struct process first_process(struct given given)
{
    return process_first_with(job_rank_variable(given.kind), given.place.rank);
}

static bool is_torchrun(void)
{
    return getenv("TORCHELASTIC_RUN_ID") != NULL;
}

/* RANK may be left over from further out, or be a wrapper's copy of the launcher's own. */
static bool is_launched_within(struct given plain, struct given outer)
{
    return (is_torchrun() || plain.place.size != outer.place.size) &&
           process_is_within(first_process(plain).parent, first_process(outer).pid);
}

/* Read once, since a program may set RANK itself. */
static struct given find_given(void)
{
    static LASTING struct given given;
    static LASTING bool is_known;
    if (LOAD(is_known))
        return given;
    int saved_errno = errno;
    struct given found = {0}, plain = read_place(PLAIN_KIND);
    for (size_t kind = 0; kind < PLAIN_KIND && !found.place.size; kind++)
        found = read_place(kind);
    given =
        !found.place.size || (plain.place.size && is_launched_within(plain, found)) ? plain : found;
    STORE(is_known, true);
    errno = saved_errno;
    return given;
}

bool job_is_launched(void)
{
    return find_given().place.size > 0;
}

bool job_is_plain(void)
{
    return find_given().kind == PLAIN_KIND && find_given().place.size > 1;
}

bool job_has_plain_launcher(void)
{
    return job_is_plain() && (is_torchrun() || getenv("LOCAL_RANK"));
}

struct job_place job_guess_place(void)
{
    return job_is_launched() ? find_given().place : (struct job_place){0, 1};
}

/* The most on any node, from a list such as 2(x3),1. 0 unless that step is our launch. */
static long find_slurm_local_size(int job_size)
{
    const char *list =
        number_in("SLURM_STEP_NUM_TASKS") == job_size ? getenv("SLURM_STEP_TASKS_PER_NODE") : NULL;
    long most = 0;
    for (; list; list = strchr(list, ',')) {
        list += *list == ',';
        long count = strtol(list, NULL, 10);
        most = MAXIMUM(most, count);
    }
    return most;
}

int job_guess_local_size(int job_size)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                        "PALS_LOCAL_SIZE"};
    long size = 0;
    for (size_t i = 0; i < COUNT_OF(names) && size < 1; i++)
        size = number_in(names[i]);
    if (size < 1)
        size = find_slurm_local_size(job_size);
    if (size < 1)
        size = sysconf(_SC_NPROCESSORS_CONF);
    return size < 1 || size > job_size ? job_size : (int)size;
}

struct process job_first_process(void)
{
    return first_process(find_given());
}

static bool is_named(int pid, const char *pattern)
{
    return fnmatch(pattern, process_look_at(pid).name, FNM_EXTMATCH) == 0;
}

bool job_is_launcher(void)
{
    return is_named(getpid(), "@(oddrank?(-*)|mpirun*|mpiexec*|orterun|prterun|srun|orted|prted|"
                              "hydra_*|torchrun)");
}

/* A rank's own children inherit the variables, so the parent must be what set them. */
static bool is_only_rank(void)
{
    static const char *const starters[][2] = {
        {"OMPI_COMM_WORLD_SIZE", "@(mpirun|mpiexec|orte|prte)*"},
        {"PMI_SIZE", "hydra_pmi_proxy"},
        {"SLURM_STEP_NUM_TASKS", "slurmstepd*"}};
    for (size_t i = 0; i < COUNT_OF(starters); i++)
        if (number_in(starters[i][0]) == 1 && is_named(getppid(), starters[i][1]))
            return !job_is_launcher();
    return false;
}

bool job_is_command(void)
{
    int saved_errno = errno;
    bool is_command =
        number_in("ODDRANK_COMMAND_PID") == getpid() || (getenv("ODDRANK_RUN") && is_only_rank());
    errno = saved_errno;
    return is_command;
}

static uint64_t hash_variables(const char *const *names)
{
    uint64_t hash = 0;
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value)
            hash = hash_add_bytes(hash, value, strlen(value));
    }
    return hash;
}

#define HASH_VARIABLES(...) hash_variables((const char *const[]){__VA_ARGS__, NULL})

/* The process that serves PMI to this host's ranks, or 0. */
static int find_server(void)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid
                                                                                       : 0;
}

struct proxy {
    uint64_t job; /* 0 if the process is none */
    uint64_t number;
};

/* MPICH's launcher exports no job id, but tells each of its proxies the same address. */
static struct proxy read_proxy(int pid)
{
    char path[64];
    char command[4096];
    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    const char *end = command + file_read_start(path, command, sizeof command);
    struct proxy proxy = {0};
    const char *option = "";
    for (const char *word = command; word < end; option = word, word += strlen(word) + 1) {
        if (strcmp(option, "--control-port") == 0 || (proxy.job && strcmp(option, "--pgid") == 0))
            proxy.job = hash_add_bytes(proxy.job, word, strlen(word));
        if (strcmp(option, "--proxy-id") == 0)
            proxy.number = strtoull(word, NULL, 10);
    }
    return proxy;
}

/* With -pmi-port there is no socket yet, and a wrapper may have closed it. Then the proxy is sought
 * among our ancestors. */
static struct proxy find_proxy(void)
{
    struct proxy proxy = read_proxy(find_server());
    int pid = getenv("PMI_PORT") || getenv("PMI_FD") ? getppid() : 0;
    for (int i = 0; !proxy.job && pid > 1 && i < ANCESTOR_LIMIT;
         i++, pid = process_look_at(pid).parent)
        proxy = read_proxy(pid);
    return proxy;
}

struct launch {
    uint64_t hash;
    bool is_unique;
};

static bool is_plain_launch(int job_size)
{
    return find_given().kind == PLAIN_KIND && find_given().place.size == job_size;
}

/* The innermost launcher counts: under mpirun, Slurm's step differs from host to host. */
static struct launch identify_launch(int job_size)
{
    /* The nodes of one launch may be started by a Slurm step each. */
    if (is_plain_launch(job_size))
        return (struct launch){HASH_VARIABLES("MASTER_ADDR", "MASTER_PORT", "TORCHELASTIC_RUN_ID",
                                              "TORCHELASTIC_RESTART_COUNT"),
                               false};
    uint64_t pmix = HASH_VARIABLES("OMPI_MCA_orte_precondition_transports", "PMIX_NAMESPACE");
    if (pmix && number_in("OMPI_COMM_WORLD_SIZE") == job_size)
        return (struct launch){pmix, true};
    uint64_t hash = find_proxy().job;
    /* Given a range of ports, each launch takes the lowest that is free. */
    if (hash)
        return (struct launch){hash,
                               !HASH_VARIABLES("MPIEXEC_PORT_RANGE", "MPIEXEC_PORTRANGE",
                                               "MPICH_PORT_RANGE", "MPIR_CVAR_CH3_PORT_RANGE")};
    /* The group tells a spawned job from its parent. A launch from within a rank keeps the id. */
    if (getenv("I_MPI_HYDRA_UUID"))
        return (struct launch){HASH_VARIABLES("I_MPI_HYDRA_UUID", "HYDRA_BSTRAP_PGID"), false};
    hash = pmix ? pmix : HASH_VARIABLES("PALS_APID", "FLUX_JOB_ID");
    if (hash)
        return (struct launch){hash, true};
    return (struct launch){HASH_VARIABLES("SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"),
                           number_in("SLURM_STEP_NUM_TASKS") == job_size};
}

/* The processes that inherit a launcher's only rank must agree too. */
static uint64_t identify_single(uint64_t start_unix_ns)
{
    if (find_given().place.size != 1)
        return hash_add(start_unix_ns, getpid());
    struct process first = job_first_process();
    return hash_add(first.start, first.pid);
}

void job_name(char *name, size_t name_size, int job_size, uint64_t start_unix_ns)
{
    uint64_t hash = job_size > 1 ? identify_launch(job_size).hash : identify_single(start_unix_ns);
    snprintf(name, name_size, "job-%08x", (unsigned)(hash_add(hash, job_size) >> 32));
}

bool job_find_badge(struct job_badge *badge, int job_size)
{
    if (job_size == 1 || identify_launch(job_size).is_unique)
        return false;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    bool is_plain = is_plain_launch(job_size);
    /* A script may start each rank from a subshell of its own, so only torchrun can be told. */
    int server = !is_plain ? find_server() : is_torchrun() ? job_first_process().parent : 0;
    /* A host that is listed under two names has two proxies. */
    uint64_t proxy = is_plain
                         ? HASH_VARIABLES("GROUP_RANK")
                         : hash_add(find_proxy().number, HASH_VARIABLES("HYDRA_BSTRAP_PROXY_ID"));
    badge->key = hash_add_bytes(proxy, host, strlen(host));
    badge->value =
        server ? hash_add(process_look_at(server).start, server) : HASH_VARIABLES("PMI_PORT");
    return badge->value != 0;
}
