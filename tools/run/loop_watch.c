#include "tools/run/loop_watch.h"

#include <time.h>

#include "graphs/analysis/diagnosis/circling.h"
#include "graphs/analysis/diagnosis/spins.h"
#include "graphs/io/record/folders.h"
#include "tools/common/command.h"
#include "tools/run/jobs.h"

#define GLANCE_GAP_NS (SECOND_NS / 2)

/* So that one slow glance does not put off the next. */
#define GLANCE_CREDIT_NS (SECOND_NS / 50)

enum {
    /* Glances take at most this part of one core's time. */
    GLANCE_SHARE = 2500,
    /* Verdicts that find nothing new take a second, and then this part of the job's time, */
    VERDICT_SHARE = 5000,
    /* but never more than a fiftieth of our own. */
    MOST_RANKS = 100,
};

struct loop_watch {
    int world_size;
    int cursor; /* the rank that was last found active */
    int hint;   /* the same of the job's watch, which is slower to pass a rank */
    struct residual_low low;
    uint64_t glance_due_ns;
    uint64_t glanced_ns;
    uint64_t suspect_since_ns; /* 0 while nothing is suspect */
    uint64_t verdict_due_ns;
    uint64_t wasted_ns;
    GHashTable *told; /* the places of loops */
};

loop_watch *loop_watch_new(int world_size)
{
    loop_watch *watch = g_new(loop_watch, 1);
    *watch = (loop_watch){.world_size = world_size,
                          .told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return watch;
}

void loop_watch_free(loop_watch *watch)
{
    g_hash_table_unref(watch->told);
    g_free(watch);
}

static uint64_t cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec;
}

static bool is_suspect(loop_watch *watch, const char *folder)
{
    g_autofree char *path = folder_record_path(folder, watch->cursor);
    g_autoptr(record) stored = record_read(path, NULL);
    const struct profile_rank *view = stored ? evidence_as_rank(&stored->rank) : NULL;
    const struct record_epoch *spin = view ? spin_of(view) : NULL;
    if (spin)
        return spin->lasted_ns + SECOND_NS >= SPIN_ENDLESS_NS;
    return view && circling_is_active(view) && circling_is_suspect(stored, &watch->low);
}

/* Most ranks may be waiting for a few that are in a loop. */
static void skip_idle_ranks(loop_watch *watch, const char *folder, int hint)
{
    enum { MOST_HEADERS = 256 };
    if (hint != watch->hint)
        watch->cursor = watch->hint = hint;
    struct record_header header;
    for (int looked = 1; looked < MIN(watch->world_size, MOST_HEADERS) &&
                         job_read_next_header(folder, watch->cursor, &header, NULL) &&
                         (header.idle_ns >= 2 * SECOND_NS || header.flags & RECORD_FINALIZED);
         looked++)
        watch->cursor = (watch->cursor + 1) % watch->world_size;
}

/* False if it has been told before. A doubtful loop does not silence a sure one in its place. */
static bool tell_once(struct run_job *job, const struct finding *found, uint64_t timeout_ns)
{
    g_autofree char *place = words_call(job->records, found->path);
    bool is_doubtful = json_is_true(json_object_get(found->values, "may_be_healthy"));
    if (!g_hash_table_add(job->loops->told, g_strconcat(place, is_doubtful ? "?" : "", NULL)))
        return false;
    run_job_print(job);
    if (!timeout_ns)
        command_say(
            "the job goes on; with --loop-timeout, one that goes round in circles is ended");
    return true;
}

static bool judge(struct run_job *job, uint64_t timeout_ns, uint64_t now_ns)
{
    loop_watch *watch = job->loops;
    uint64_t before_ns = cpu_ns();
    run_job_judge(job, timeout_ns ? MIN(timeout_ns, VERDICT_PATIENCE_NS) : VERDICT_PATIENCE_NS);
    const struct finding *found = job->verdict ? job->verdict->loop : NULL;
    if (!found) {
        watch->wasted_ns += cpu_ns() - before_ns;
        /* A loop is then told at most a quarter late. */
        watch->verdict_due_ns = now_ns + (now_ns - watch->suspect_since_ns) / 4;
        return false;
    }
    uint64_t lasted_ns = (uint64_t)finding_get(found, "lasted_ns");
    if (timeout_ns && lasted_ns >= timeout_ns)
        return true;
    if (!tell_once(job, found, timeout_ns))
        watch->wasted_ns += cpu_ns() - before_ns;
    watch->verdict_due_ns = timeout_ns ? now_ns + timeout_ns - lasted_ns : UINT64_MAX;
    return false;
}

bool loop_watch_look(struct run_job *job, uint64_t timeout_ns, uint64_t now_ns)
{
    loop_watch *watch = job->loops;
    if (now_ns < watch->glance_due_ns ||
        watch->glanced_ns > GLANCE_CREDIT_NS + now_ns / GLANCE_SHARE)
        return false;
    uint64_t before_ns = cpu_ns();
    skip_idle_ranks(watch, job->folder, job_watch_active_rank(job->watch));
    bool is_amiss = is_suspect(watch, job->folder);
    watch->glance_due_ns = now_ns + GLANCE_GAP_NS;
    watch->glanced_ns += cpu_ns() - before_ns;
    if (!is_amiss) {
        watch->suspect_since_ns = 0;
        return false;
    }
    if (!watch->suspect_since_ns) {
        watch->suspect_since_ns = now_ns;
        watch->verdict_due_ns = now_ns;
    }
    uint64_t allowed_ns =
        SECOND_NS + now_ns / VERDICT_SHARE * (uint64_t)MIN(watch->world_size, MOST_RANKS);
    if (now_ns < watch->verdict_due_ns || watch->wasted_ns > allowed_ns)
        return false;
    if (judge(job, timeout_ns, now_ns))
        return true;
    run_job_forget_verdict(job);
    return false;
}
