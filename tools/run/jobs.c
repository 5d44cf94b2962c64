#include "tools/run/jobs.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"
#include "graphs/base/outputs.h"
#include "graphs/io/load.h"
#include "graphs/io/record/file.h"
#include "graphs/io/record/folders.h"
#include "graphs/report/text.h"
#include "plugin/record/raw_exits.h"
#include "tools/common/command.h"

void run_job_forget_verdict(struct run_job *job)
{
    g_clear_pointer(&job->verdict, verdict_free);
    g_clear_pointer(&job->records, profile_free);
    g_clear_pointer(&job->trouble, g_free);
}

static void free_job(void *item)
{
    struct run_job *job = item;
    run_job_forget_verdict(job);
    job_watch_free(job->watch);
    loop_watch_free(job->loops);
    g_free(job->folder);
    g_free(job);
}

const char *run_output_folder(void)
{
    return command_variable("ODDRANK_DIR", "oddrank-out");
}

char *run_absolute_folder(const char *folder)
{
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(folder) ? g_strdup(folder) : g_build_filename(here, folder, NULL);
}

gboolean run_jobs_init(struct run_jobs *jobs, const char *folder, uint64_t timeout_ns,
                       GError **error)
{
    *jobs =
        (struct run_jobs){.folder = g_strdup(folder),
                          .id = g_strdup_printf("%08x%08x", g_random_int(), g_random_int()),
                          .place = job_guess_place(),
                          .timeout_ns = timeout_ns,
                          .found = g_ptr_array_new_with_free_func(free_job),
                          .settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (g_mkdir_with_parents(folder, 0777) != 0 || g_access(folder, W_OK | X_OK) != 0)
        return graphs_fail_errno(error, folder, "keep records there");
    return TRUE;
}

void run_jobs_clear(struct run_jobs *jobs)
{
    g_clear_pointer(&jobs->folder, g_free);
    g_clear_pointer(&jobs->id, g_free);
    g_clear_pointer(&jobs->found, g_ptr_array_unref);
    g_clear_pointer(&jobs->settled, g_hash_table_unref);
}

uint64_t run_jobs_patience_ns(const struct run_jobs *jobs)
{
    return jobs->timeout_ns ? jobs->timeout_ns : VERDICT_PATIENCE_NS;
}

/* Inside a launcher, only our own rank's record carries our id. */
static bool read_telling_header(const struct run_jobs *jobs, const char *folder,
                                struct record_header *header)
{
    if (job_read_header(folder, jobs->place.rank, header, NULL))
        return true;
    g_autoptr(rankset) ranks = jobs->place.size > 1 ? NULL : folder_list_ranks(folder, NULL);
    return ranks && rankset_count(ranks) &&
           job_read_header(folder, rankset_first(ranks), header, NULL);
}

static int by_start(const void *a, const void *b)
{
    const struct run_job *left = *(void *const *)a, *right = *(void *const *)b;
    return (left->start_unix_ns > right->start_unix_ns) -
           (left->start_unix_ns < right->start_unix_ns);
}

/* A rank that learns its true place in MPI_Init moves its record, and a launcher loses its own. */
static void forget_vacated(struct run_jobs *jobs)
{
    for (guint i = jobs->found->len; i-- > 0;) {
        const struct run_job *job = jobs->found->pdata[i];
        if (g_file_test(job->folder, G_FILE_TEST_IS_DIR))
            continue;
        g_autofree char *name = g_path_get_basename(job->folder);
        g_hash_table_remove(jobs->settled, name);
        g_ptr_array_remove_index(jobs->found, i);
    }
}

void run_jobs_discover(struct run_jobs *jobs)
{
    forget_vacated(jobs);
    g_autoptr(GDir) listing = g_dir_open(jobs->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, "job-") || g_hash_table_contains(jobs->settled, name))
            continue;
        g_autofree char *folder = g_build_filename(jobs->folder, name, NULL);
        struct record_header header;
        if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ||
            !read_telling_header(jobs, folder, &header))
            continue;
        g_hash_table_add(jobs->settled, g_strdup(name));
        if (strncmp(header.run, jobs->id, sizeof header.run) != 0)
            continue;
        struct run_job *job = g_new0(struct run_job, 1);
        job->watch = job_watch_new(folder, header.world_size, run_jobs_patience_ns(jobs));
        job->loops = loop_watch_new(header.world_size);
        job->folder = g_steal_pointer(&folder);
        job->start_unix_ns = header.start_unix_ns;
        g_ptr_array_add(jobs->found, job);
    }
    g_ptr_array_sort(jobs->found, by_start);
}

static bool is_serial(const struct run_job *job)
{
    struct record_header header;
    return job_read_header(job->folder, 0, &header, NULL) && header.world_size == 1 &&
           !(header.flags & RECORD_USES_MPI);
}

void run_jobs_drop_starters(struct run_jobs *jobs)
{
    for (guint i = 0; i < jobs->found->len;) {
        const struct run_job *job = jobs->found->pdata[i];
        if (jobs->found->len > 1 && is_serial(job)) {
            g_autofree char *record = folder_record_path(job->folder, 0);
            g_unlink(record);
            g_rmdir(job->folder);
            g_ptr_array_remove_index(jobs->found, i);
        } else {
            i++;
        }
    }
}

void run_jobs_note_exit(const struct run_jobs *jobs, int pid, int status)
{
    for (guint i = 0; i < jobs->found->len; i++) {
        const struct run_job *job = jobs->found->pdata[i];
        g_autofree char *path = folder_record_path(job->folder, jobs->place.rank);
        struct record_file file;
        const struct record_header *header = &file.header;
        record_files_refresh();
        if (record_file_open(&file, path, NULL) && header->pid == pid &&
            header->ending.kind == RECORD_ENDING_NONE &&
            strncmp(header->host, g_get_host_name(), sizeof header->host) == 0)
            raw_exit_note(file.path, header, status);
        record_file_close(&file);
    }
}

bool run_job_is_ordered_to_end(const struct run_job *job)
{
    g_autofree char *path = folder_timeout_path(job->folder);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void run_job_order_end(const struct run_job *job)
{
    g_autofree char *path = folder_timeout_path(job->folder);
    const char *text =
        job->state == JOB_STALLED && job_watch_is_stopped(job->watch) ? FOLDER_ALL_STOPPED : "";
    inputs_allow_update(path);
    output_write(path, text, strlen(text), NULL);
}

void run_job_judge(struct run_job *job, uint64_t patience_ns)
{
    run_job_forget_verdict(job);
    g_autoptr(GError) error = NULL;
    uint64_t now_unix_ns = (uint64_t)g_get_real_time() * 1000;
    job->records = profile_load(job->folder, NULL, &error);
    if (job->records) {
        job->verdict = verdict_new(job->records, now_unix_ns, patience_ns);
        profile_save_names(job->records, &error);
    }
    job->trouble = error ? g_strdup(error->message) : NULL;
}

void run_job_print(const struct run_job *job)
{
    if (job->trouble)
        command_say("%s", job->trouble);
    if (!job->verdict)
        return;
    command_say_notes(job->records);
    g_autoptr(GString) text = g_string_new("oddrank: ");
    report_append_verdict(text, job->records, job->verdict, report_wants_colour(STDERR_FILENO));
    fputs(text->str, stderr);
    g_autofree char *quoted = g_shell_quote(job->folder);
    command_say("for more: oddrank report %s", quoted);
}
