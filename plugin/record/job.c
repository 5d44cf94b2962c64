#include "plugin/record/job.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "plugin/support/basics.h"
#include "plugin/support/files.h"

enum { WRAPPER_LIMIT = 16 };

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : -1;
}

/* Its size is 0 without a known launcher. */
static struct job_place find_place(void)
{
    static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        struct job_place place = {number_in(variables[i][0]), number_in(variables[i][1])};
        if (place.rank >= 0 && place.rank < place.size)
            return place;
    }
    return (struct job_place){0, 0};
}

bool job_is_launched(void)
{
    return find_place().size > 0;
}

struct job_place job_guess_place(void)
{
    return job_is_launched() ? find_place() : (struct job_place){0, 1};
}

struct process {
    char name[16];
    int parent;
    unsigned long long start;
};

/* All zero if it cannot be seen. */
static struct process look_at(int pid)
{
    char path[64];
    char status[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    file_read_start(path, status, sizeof status);
    struct process process = {.name = ""};
    const char *name = strchr(status, '('), *field = strrchr(status, ')');
    if (!name || !field)
        return process;
    snprintf(process.name, sizeof process.name, "%.*s", (int)(field - name - 1), name + 1);
    enum { STATE = 3, PARENT = 4, START = 22 }; /* as proc(5) numbers them */
    for (int number = STATE; number <= START && (field = strchr(field + 1, ' ')); number++) {
        if (number == PARENT)
            process.parent = (int)strtol(field, NULL, 10);
        if (number == START)
            process.start = strtoull(field, NULL, 10);
    }
    return process;
}

static bool is_named(int pid, const char *pattern)
{
    return fnmatch(pattern, look_at(pid).name, FNM_EXTMATCH) == 0;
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
            return !is_named(getpid(), "@(oddrank?(-*)|mpirun*|mpiexec*|srun|orted|prted|hydra_*)");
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

/* With -pmi-port there is no socket yet, and the proxy is sought among our ancestors. */
static struct proxy find_proxy(void)
{
    struct proxy proxy = read_proxy(find_server());
    int pid = getenv("PMI_PORT") ? getppid() : 0;
    for (int i = 0; !proxy.job && pid > 1 && i < WRAPPER_LIMIT; i++, pid = look_at(pid).parent)
        proxy = read_proxy(pid);
    return proxy;
}

struct launch {
    uint64_t hash;
    bool is_unique;
};

/* The innermost launcher counts: under mpirun, Slurm's step differs from host to host. */
static struct launch identify_launch(int job_size)
{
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

void job_name(char *name, size_t name_size, int job_size, uint64_t start_unix_ns)
{
    uint64_t hash =
        job_size > 1 ? identify_launch(job_size).hash : hash_add(start_unix_ns, getpid());
    snprintf(name, name_size, "job-%08x", (unsigned)(hash_add(hash, job_size) >> 32));
}

bool job_find_badge(struct job_badge *badge, int job_size)
{
    if (job_size == 1 || identify_launch(job_size).is_unique)
        return false;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    int server = find_server();
    /* A host that is listed under two names has two proxies. */
    uint64_t proxy = hash_add(find_proxy().number, HASH_VARIABLES("HYDRA_BSTRAP_PROXY_ID"));
    badge->key = hash_add_bytes(proxy, host, strlen(host));
    badge->value = server ? hash_add(look_at(server).start, server) : HASH_VARIABLES("PMI_PORT");
    return badge->value != 0;
}
