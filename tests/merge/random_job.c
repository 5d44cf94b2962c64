#include "tests/merge/random_job.h"

#include <unistd.h>

#include "graphs/base/inputs.h"
#include "graphs/io/merge.h"
#include "graphs/io/record/folders.h"

#define PICK(limit) g_rand_int_range(random, 0, (limit))

static record_ref random_path(GRand *random, synthetic_rank *rank, const char *last)
{
    static const char *const frames[] = {"solve@heat.c:7;", "solve@heat.c:9;", "halo@halo.c:3;",
                                         "libfoo.so!;",     "libfoo.so!fft;",  "é \"x\";"};
    g_autoptr(GString) text = g_string_new(PICK(9) ? "main@heat.c:1;" : "?;");
    for (int depth = PICK(3); depth > 0; depth--)
        g_string_append(text, frames[PICK(G_N_ELEMENTS(frames))]);
    return synthetic_path(rank, g_string_append(text, last)->str);
}

static void add_calls(GRand *random, synthetic_rank *rank, int size)
{
    struct record_communicator *half = synthetic_communicator(rank, 7, PICK(2), 2, 0);
    g_strlcpy(half->name, "half", sizeof half->name);
    for (int calls = PICK(4) ? PICK(6) : 70; calls > 0; calls--)
        synthetic_collective(rank, PICK(4) ? synthetic_world(rank) : half,
                             random_path(random, rank, "MPI_Barrier"), synthetic_barrier);
    struct record_arguments receive = synthetic_no_arguments;
    receive.communicator = RECORD_WORLD_ID;
    receive.source = PICK(size);
    synthetic_request(rank, random_path(random, rank, "MPI_Irecv"), receive, true);
    synthetic_peer(rank, receive.source)->sent =
        (struct record_traffic){.messages = PICK(9),
                                .bytes = PICK(999),
                                .last_path = random_path(random, rank, "MPI_Send")};
    if (PICK(2))
        synthetic_failed_polls(rank, random_path(random, rank, "MPI_Test"), receive, 5, 900);
    else
        synthetic_call(rank, random_path(random, rank, "MPI_Wait"), receive)->end = 0;
    if (PICK(2))
        return;
    synthetic_new_thread(rank);
    synthetic_call(rank, random_path(random, rank, "#mark"), synthetic_no_arguments);
    synthetic_sighting(rank, random_path(random, rank, "spin"), RECORD_SIGHTING_RUNNING);
}

#define ADD(type, entry) ((struct entry *)synthetic_add(rank, type, sizeof(struct entry)))

static void add_measures(GRand *random, synthetic_rank *rank)
{
    uint32_t metric = synthetic_metric(
        rank, (struct record_metric){.across_ranks = RECORD_COMBINE_MAXIMUM, .name = "pairs"});
    record_ref first = random_path(random, rank, "store");
    synthetic_other_value(rank, metric, first, random_path(random, rank, "load"), PICK(99) - 9);
    synthetic_setting(rank, PICK(2) ? "OMP_NUM_THREADS=2" : "OMP_NUM_THREADS=4");
    *ADD(RECORD_TASKS, record_task) = (struct record_task){
        .state = RECORD_THREAD_LIVE, .tid = 9, .threads = 1, .wall_ns = PICK(999), .name = "main"};
    *ADD(RECORD_FOOTPRINTS, record_footprint) = (struct record_footprint){
        .span = RECORD_SPAN_RUN, .block_bits = 6, .page_bits = 12, .data_blocks = PICK(999)};

    struct record_function *function = ADD(RECORD_FUNCTIONS, record_function);
    *function = (struct record_function){
        .scope = RECORD_SCOPE_ALONE, .name = first, .work.instructions = PICK(999)};
    record_ref call_name = synthetic_text(rank, "write");
    *ADD(RECORD_FACTS, record_fact) =
        (struct record_fact){.kind = RECORD_FACT_SYSTEM_CALL,
                             .function = synthetic_reference(rank, function),
                             .object = call_name,
                             .count = PICK(9)};
}

static void add_fingerprints(GRand *random, synthetic_rank *rank)
{
    *ADD(RECORD_FINGERPRINTING, record_fingerprinting) =
        (struct record_fingerprinting){.capacity = 9, .first_call = 1, .last_call = 9, .calls = 1};
    struct record_numbers *numbers = ADD(RECORD_NUMBERS, record_numbers);
    *numbers = (struct record_numbers){.count = 3, .numbers = {1, 2, PICK(9)}};
    struct record_fingerprint print = {.role = RECORD_SENT,
                                       .flags = RECORD_HAS_NAN,
                                       .path = random_path(random, rank, "MPI_Isend"),
                                       .call = 1,
                                       .hash = PICK(999),
                                       .number_count = 3};
    *ADD(RECORD_NON_FINITE, record_fingerprint) = print;
    print.more_numbers = synthetic_reference(rank, numbers);
    *ADD(RECORD_FINGERPRINTS, record_fingerprint) = print;
    *ADD(RECORD_STRETCHES, record_stretch) = (struct record_stretch){1, 1, 1, PICK(999), 0};
}

static void add_sharing(GRand *random, synthetic_rank *rank)
{
    *ADD(RECORD_SHARERS, record_sharer) = (struct record_sharer){1, 9, "main"};
    *ADD(RECORD_SHARERS, record_sharer) = (struct record_sharer){2, 10, "worker"};
    *ADD(RECORD_EXCHANGES, record_exchange) = (struct record_exchange){1, 2, {PICK(999), 5}};
    struct record_conflict conflict = {.store = random_path(random, rank, "bump"),
                                       .volume_ns = PICK(999),
                                       .sightings = 40,
                                       .sharers = {3}};
    conflict.access = random_path(random, rank, "peek");
    conflict.stored = conflict.accessed =
        (struct record_datum){RECORD_MEMORY_HEAP, random_path(random, rank, "allocate"), 8, 64};
    *ADD(RECORD_CONFLICTS, record_conflict) = conflict;
}

static void write_rank(GRand *random, synthetic_job *job, int number, int size)
{
    synthetic_rank *rank = synthetic_rank_new(job, number);
    add_calls(random, rank, size);
    if (number == 0 || PICK(2)) {
        add_measures(random, rank);
        add_fingerprints(random, rank);
        add_sharing(random, rank);
    }
    if (PICK(3) == 0)
        synthetic_finalize(rank);
    else if (PICK(3) == 0)
        synthetic_ending(rank, RECORD_ENDING_ABORT, 1, random_path(random, rank, "MPI_Abort"));
    synthetic_rank_write(rank);
}

synthetic_job *random_job_new(GRand *random, int size, bool has_gaps)
{
    synthetic_job *job = synthetic_job_new(NULL, size);
    for (int number = 0; number < size; number++)
        write_rank(random, job, number, size);
    const char *folder = synthetic_job_finish(job);
    for (int number = 1; has_gaps && number < size; number++) {
        g_autofree char *path = folder_record_path(folder, number);
        int fate = PICK(8);
        if ((fate == 0 && unlink(path) != 0) || (fate == 1 && truncate(path, 600) != 0))
            g_error("%s: cannot change it", path);
    }
    return job;
}

GBytes *merge_sources(const char *path, const char *const *sources, const rankset *only)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(feed) ranks = feed_new(only, notes);
    GError *error = NULL;
    inputs_forget();
    for (; *sources && !error; sources++)
        feed_add_source(ranks, *sources, &error);
    struct merge merge = {.ranks = ranks, .only = only, .notes = notes, .now_unix_ns = UINT64_MAX};
    char *bytes = NULL;
    gsize size = 0;
    if (error || !merge_to_file(&merge, path, &error) ||
        !g_file_get_contents(path, &bytes, &size, &error))
        g_error("%s", error->message);
    return g_bytes_new_take(bytes, size);
}
