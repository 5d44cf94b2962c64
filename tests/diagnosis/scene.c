#include "tests/diagnosis/scene.h"

enum { MESSAGE_BYTES = 80000, ERROR_CLASS = 15 };

scene *scene_new(int size)
{
    scene *job = g_new(scene, 1);
    *job = (scene){.stall_ns = SECONDS(70),
                   .absent = -1,
                   .locked = -1,
                   .job = synthetic_job_new(NULL, size),
                   .size = size};
    return job;
}

void scene_free(scene *job)
{
    verdict_free(job->verdict);
    profile_free(job->loaded);
    synthetic_job_free(job->job);
    g_free(job);
}

static void write_rank(scene *job)
{
    if (!job->header->ending.kind && !job->header->heartbeat) {
        synthetic_pass_time(job->rank, job->stall_ns);
        job->header->idle_ns = job->stall_ns;
    }
    synthetic_rank_write(job->rank);
}

bool scene_rank(scene *job, int number)
{
    if (job->rank)
        write_rank(job);
    job->rank = number < job->size ? synthetic_rank_new(job->job, number) : NULL;
    if (!job->rank)
        return false;
    job->header = synthetic_header(job->rank);
    job->communicator = synthetic_world(job->rank);
    return true;
}

const struct verdict *scene_judge(scene *job)
{
    if (job->verdict)
        return job->verdict;
    g_autofree char *absent =
        g_strdup_printf("%s/rank-%d.rec", synthetic_job_finish(job->job), job->absent);
    assert_true(job->absent < 0 || remove(absent) == 0);
    job->loaded = synthetic_job_load(job->job);
    if (job->locked >= 0)
        ((struct profile_rank *)profile_find_rank(job->loaded, job->locked))->locked = true;
    uint64_t read_ns = job->read_ns ? job->read_ns : job->stall_ns + SECONDS(0.1);
    job->verdict = verdict_new(job->loaded, SYNTHETIC_START_UNIX_NS + read_ns, VERDICT_PATIENCE_NS);
    return job->verdict;
}

void assert_verdict(scene *job, enum outcome outcome, const char *suspects, const char *summary)
{
    const struct verdict *verdict = scene_judge(job);
    g_autoptr(GString) named = g_string_new(NULL);
    for (guint i = 0; i < verdict->suspects->len; i++)
        g_string_append_printf(named, "%s%d", i ? "," : "",
                               g_array_index(verdict->suspects, struct suspect, i).rank);
    print_message("%s, %s: %s [%s]\n", outcome_name(verdict->outcome), verdict->headline,
                  verdict->summary, named->str);
    if (g_str_has_suffix(suspects, "...")) {
        size_t length = strlen(suspects) - strlen("...");
        if (named->len == length || (named->len > length && named->str[length] == ','))
            g_string_append(g_string_truncate(named, length), "...");
    }
    assert_string_equal(outcome_name(verdict->outcome), outcome_name(outcome));
    assert_string_equal(named->str, suspects);
    assert_contains(verdict->summary, summary);
}

void assert_verdict_note(scene *job, const char *part)
{
    const GPtrArray *notes = scene_judge(job)->notes;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < notes->len; i++)
        g_string_append(text, notes->pdata[i]);
    if (part)
        assert_contains(text->str, part);
    else
        assert_string_equal(text->str, "");
}

void stay(struct record_call *call)
{
    call->end = 0;
}

struct record_call *rooted(scene *job, const char *path, int root, uint64_t bytes)
{
    return synthetic_collective(job->rank, job->communicator, synthetic_path(job->rank, path),
                                (struct record_collective){.root = root, .agreed_bytes = bytes});
}

struct record_call *collective(scene *job, const char *path)
{
    return rooted(job, path, RECORD_NOBODY, sizeof(double));
}

static void count(const scene *job, struct record_traffic *traffic, record_ref path, int tag)
{
    traffic->messages++;
    traffic->last_communicator = job->communicator->id;
    traffic->last_tag = tag;
    traffic->last_path = path;
}

struct record_call *send_to(scene *job, const char *path, int peer, int tag)
{
    struct record_arguments arguments = synthetic_no_arguments;
    arguments.communicator = job->communicator->id;
    arguments.destination = peer;
    arguments.send_tag = tag;
    arguments.bytes = MESSAGE_BYTES;
    record_ref site = synthetic_path(job->rank, path);
    count(job, &synthetic_peer(job->rank, peer)->sent, site, tag);
    return synthetic_call(job->rank, site, arguments);
}

struct record_arguments receive_arguments(const scene *job, int peer, int tag)
{
    struct record_arguments arguments = synthetic_no_arguments;
    arguments.communicator = job->communicator->id;
    arguments.source = peer;
    arguments.receive_tag = tag;
    return arguments;
}

void receive_from(scene *job, const char *path, int peer, int tag)
{
    record_ref site = synthetic_path(job->rank, path);
    count(job, &synthetic_peer(job->rank, peer)->received, site, tag);
    synthetic_call(job->rank, site, receive_arguments(job, peer, tag));
}

void await(scene *job, const char *path, int peer, int tag)
{
    stay(synthetic_call(job->rank, synthetic_path(job->rank, path),
                        receive_arguments(job, peer, tag)));
}

void spin(scene *job, const char *path)
{
    synthetic_sighting(job->rank, synthetic_path(job->rank, path), RECORD_SIGHTING_RUNNING);
}

struct record_ending *end(scene *job, enum record_ending_kind kind, int code, const char *path)
{
    synthetic_pass_time(job->rank, SYNTHETIC_CALL_TICKS);
    struct record_ending *ending =
        synthetic_ending(job->rank, kind, code, synthetic_path(job->rank, path));
    if (kind == RECORD_ENDING_SIGNAL)
        g_snprintf(ending->text, sizeof ending->text, "SIG%s", sigabbrev_np(code));
    return ending;
}

void fail_by_truncation(scene *job)
{
    struct record_ending *ending = end(job, RECORD_ENDING_MPI_ERROR, ERROR_CLASS, "main");
    g_strlcpy(ending->text, "Message truncated", sizeof ending->text);
}
