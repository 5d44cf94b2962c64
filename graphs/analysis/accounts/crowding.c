#include "graphs/analysis/accounts/crowding.h"

#include "graphs/analysis/accounts/accounts.h"
#include "graphs/render/words.h"

#include <string.h>

/* A rank is crowded if it waited for a core for LEAST_TIME_NS, and for LEAST_WAITING_SHARE of the
 * time in which it wanted one. Where the kernel keeps no run-queue time, involuntary switches per
 * CPU second count instead. Threads are the cause if they want LEAST_OVERLOAD times the cores that
 * they are confined to. */
#define BUSY_SHARE 0.05 /* of the rank's life */
#define LEAST_WAITING_SHARE 0.2
#define LEAST_TIME_NS 2e8
#define LEAST_SWITCHES_PER_SECOND 50
#define LEAST_OVERLOAD 1.15

enum { MOST_POOLS = 2048 }; /* sets of processors that are told apart in one place */

/* The busy threads that may run on the same processors. */
struct pool {
    const struct record_task *task; /* the first */
    size_t threads;
    double demand;                   /* in cores */
    const struct profile_rank *rank; /* of `task` */
};

static size_t count_cores(const struct record_task *task)
{
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(task->affinity); i++)
        count += task->affinity[i] ? (size_t)__builtin_popcountll(task->affinity[i]) : 0;
    return count;
}

size_t crowding_rank_cores(const struct profile_rank *rank)
{
    struct record_task all = {0};
    profile_rank_use(rank, RECORD_TASKS);
    for (size_t t = 0; t < rank->task_count; t++)
        for (size_t i = 0; i < G_N_ELEMENTS(all.affinity); i++)
            all.affinity[i] |= rank->tasks[t].affinity[i];
    return count_cores(&all);
}

static bool runs_within(const struct record_task *task, const struct record_task *other)
{
    for (size_t i = 0; i < G_N_ELEMENTS(task->affinity); i++)
        if (task->affinity[i] & ~other->affinity[i])
            return false;
    return true;
}

static double cpu_ns(const struct record_task *task)
{
    return (double)task->user_ns + (double)task->kernel_ns;
}

static void add_to_pool(GArray *pools, const struct profile_rank *rank,
                        const struct record_task *task, double demand)
{
    for (guint i = 0; i < pools->len; i++) {
        struct pool *pool = &g_array_index(pools, struct pool, i);
        if (memcmp(pool->task->affinity, task->affinity, sizeof task->affinity) == 0) {
            pool->threads++;
            pool->demand += demand;
            return;
        }
    }
    if (pools->len < MOST_POOLS)
        g_array_append_vals(pools, &(struct pool){task, 1, demand, rank}, 1);
}

static void add_rank(GArray *pools, const struct profile_rank *rank)
{
    double life = 1;
    profile_rank_use(rank, RECORD_TASKS);
    for (size_t i = 0; i < rank->task_count; i++)
        life = MAX(life, rank->tasks[i].tid ? (double)rank->tasks[i].wall_ns : 0);
    for (size_t i = 0; i < rank->task_count; i++) {
        const struct record_task *task = &rank->tasks[i];
        double demand = (cpu_ns(task) + (double)task->runnable_ns) / life;
        /* Some kernels keep no run-queue time. */
        if (demand >= BUSY_SHARE && count_cores(task))
            add_to_pool(pools, rank, task, task->runnable_ns ? demand : 1);
    }
}

/* Leaves the pools whose cores are too few for all the threads that are confined to them. */
static void keep_overloaded(GArray *pools)
{
    g_autoptr(GArray) all = g_array_copy(pools);
    g_array_set_size(pools, 0);
    for (guint i = 0; i < all->len; i++) {
        struct pool sum = g_array_index(all, struct pool, i);
        sum.threads = 0;
        sum.demand = 0;
        profile_rank_use(sum.rank, RECORD_TASKS);
        for (guint j = 0; j < all->len; j++) {
            const struct pool *part = &g_array_index(all, struct pool, j);
            if (runs_within(part->task, sum.task)) {
                sum.threads += part->threads;
                sum.demand += part->demand;
            }
        }
        if (sum.demand >= LEAST_OVERLOAD * (double)count_cores(sum.task))
            g_array_append_val(pools, sum);
    }
}

/* Takes the smallest of the pools that one of the rank's threads is confined to. */
static bool take_pool(struct crowding *crowd, const GArray *pools)
{
    for (guint i = 0; i < pools->len; i++) {
        const struct pool *pool = &g_array_index(pools, struct pool, i);
        size_t cores = count_cores(pool->task);
        for (size_t t = 0; t < crowd->worst->task_count; t++) {
            const struct record_task *task = &crowd->worst->tasks[t];
            if (task->tid && runs_within(task, pool->task) &&
                (!crowd->task || cores < crowd->cores)) {
                crowd->task = pool->task;
                crowd->cores = cores;
                crowd->threads = pool->threads;
            }
        }
    }
    return crowd->task != NULL;
}

static bool is_starved(struct crowding *crowd)
{
    double cpu = 0, runnable = 0, switches = 0;
    profile_rank_use(crowd->worst, RECORD_TASKS);
    for (size_t i = 0; i < crowd->worst->task_count; i++) {
        const struct record_task *task = &crowd->worst->tasks[i];
        cpu += cpu_ns(task);
        runnable += (double)task->runnable_ns;
        switches += (double)task->involuntary_switches;
    }
    crowd->waiting = runnable / MAX(cpu + runnable, 1);
    crowd->switches_per_second = switches * 1e9 / MAX(cpu, 1);
    if (runnable == 0)
        return cpu >= LEAST_TIME_NS && crowd->switches_per_second >= LEAST_SWITCHES_PER_SECOND;
    return runnable >= LEAST_TIME_NS && crowd->waiting >= LEAST_WAITING_SHARE;
}

static GArray *pools_new(void)
{
    return g_array_new(false, false, sizeof(struct pool));
}

/* A host's name -> its overloaded pools. */
static GHashTable *survey_hosts(const profile *job)
{
    GHashTable *hosts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        if (!g_hash_table_contains(hosts, rank->header.host))
            g_hash_table_insert(hosts, (char *)rank->header.host, pools_new());
        add_rank(g_hash_table_lookup(hosts, rank->header.host), rank);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, hosts);
    for (void *pools; g_hash_table_iter_next(&each, NULL, &pools);)
        keep_overloaded(pools);
    return hosts;
}

static enum crowding_cause find_cause(struct crowding *crowd, GHashTable *hosts)
{
    g_autoptr(GArray) own = pools_new();
    add_rank(own, crowd->worst);
    keep_overloaded(own);
    if (take_pool(crowd, own))
        return CROWDED_BY_THREADS;
    return take_pool(crowd, g_hash_table_lookup(hosts, crowd->worst->header.host))
               ? CROWDED_BY_RANKS
               : CROWDED_BY_OUTSIDERS;
}

void *crowding_find(const report *found)
{
    struct crowding *all = g_new0(struct crowding, CROWDING_CAUSES);
    for (size_t cause = 0; cause < CROWDING_CAUSES; cause++)
        all[cause].ranks = rankset_new();
    g_autoptr(GHashTable) hosts = survey_hosts(found->job);
    for (guint i = 0; i < found->records->len; i++) {
        struct crowding crowd = {.worst = found->records->pdata[i]};
        if (!is_starved(&crowd))
            continue;
        struct crowding *alike = &all[find_cause(&crowd, hosts)];
        crowd.ranks = alike->ranks;
        rankset_add(crowd.ranks, crowd.worst->header.rank);
        if (!alike->worst || crowd.waiting > alike->waiting)
            *alike = crowd;
    }
    return all;
}

void crowding_free(void *all)
{
    for (size_t cause = 0; all && cause < CROWDING_CAUSES; cause++)
        rankset_free(((struct crowding *)all)[cause].ranks);
    g_free(all);
}

char *crowding_describe(const struct crowding *crowd, enum crowding_cause cause, const char *ranks)
{
    const struct profile_header *worst = &crowd->worst->header;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Too few cores for %s: ", ranks);
    g_autofree char *who =
        rankset_count(crowd->ranks) == 1 ? g_strdup("it") : g_strdup_printf("rank %d", worst->rank);
    if (crowd->waiting > 0)
        g_string_append_printf(text, "%s waited for one %.0f%% of the time", who,
                               100 * crowd->waiting);
    else
        g_string_append_printf(text, "%s lost its core %.0f times a second", who,
                               crowd->switches_per_second);
    if (cause == CROWDED_BY_OUTSIDERS) {
        g_string_append_printf(
            text,
            ", although the job has enough. Look for other processes on %s, or for a CPU quota.",
            worst->host);
        return g_string_free(text, false);
    }
    g_autofree char *cores = account_format_cores(crowd->task);
    g_string_append_printf(text,
                           cause == CROWDED_BY_THREADS
                               ? ", as its %zu busy threads share core%s %s of %s. "
                               : ", as %zu busy threads of several ranks share core%s %s of %s. ",
                           crowd->threads, words_plural(crowd->cores), cores, worst->host);
    if (cause == CROWDED_BY_RANKS)
        g_string_append(text, "Start fewer ranks or threads on each host, or bind the ranks to "
                              "cores of their own (mpirun --bind-to core, srun --cpu-bind=cores).");
    else if (crowding_rank_cores(crowd->worst) >= crowd->threads)
        g_string_append(
            text,
            "Spread them over the rank's other cores (OMP_PLACES=cores OMP_PROC_BIND=spread).");
    else
        g_string_append_printf(text,
                               "Give each rank %zu cores (mpirun --map-by slot:PE=%zu, srun -c "
                               "%zu), or lower OMP_NUM_THREADS.",
                               crowd->threads, crowd->threads, crowd->threads);
    return g_string_free(text, false);
}
