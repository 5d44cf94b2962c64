#include "tools/doctor/probe.h"

#include <errno.h>
#include <ftw.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "graphs/io/load.h"
#include "graphs/model/profile.h"

enum { GLANCE_US = 100000, PATIENCE_US = 5000000, OPEN_FOLDERS = 4 };

static const char *const scripts[] = {[PROBE_ENDS] = "exec cat /dev/null",
                                      [PROBE_BLOCKS] = "exec cat",
                                      [PROBE_SPINS] = "while :; do :; done"};

static void die_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static GSubprocess *start(const char *recorder, const char *folder, const char *script,
                          GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL, NULL);
    g_subprocess_launcher_setenv(launcher, "ODDRANK_DIR", folder, TRUE);
    g_subprocess_launcher_setenv(launcher, "ODDRANK_SNAPSHOT_INTERVAL", "0.1", TRUE);
    /* Only the process with this id is recorded without MPI. */
    return g_subprocess_launcher_spawn(
        launcher, error, "/bin/sh", "-c",
        "ODDRANK_COMMAND_PID=$$ LD_PRELOAD=$0 exec /bin/sh -c \"$1\"", recorder, script, NULL);
}

/* True if there is no more to wait for. */
static bool read_record(const char *folder, struct probe *found)
{
    g_autoptr(profile) job = profile_load(folder, NULL, NULL);
    if (!job)
        return false;
    const struct profile_rank *rank = profile_rank_at(job, 0);
    profile_path_id path = rank->sighting_count ? rank->sightings->path : rank->header.ending.path;
    found->is_recorded = true;
    found->is_snapshot = rank->header.flags & RECORD_SNAPSHOT;
    found->was_seen_blocked =
        rank->sighting_count && rank->sightings->state == RECORD_SIGHTING_BLOCKED;
    found->stack_depth = 0;
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent)
        found->stack_depth += profile_path_at(job, path)->frame->module != NULL;
    return rank->sighting_count > 0;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

char *probe_exact_engine(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *oddrank = g_file_read_link("/proc/self/exe", &error);
    g_autofree char *scratch = oddrank ? g_dir_make_tmp(".oddrank-doctor-XXXXXX", &error) : NULL;
    if (!scratch)
        return g_strdup(error->message);
    g_autofree char *complaint = NULL;
    g_spawn_sync(scratch, (char *[]){oddrank, "exact", "-o", "out", "true", NULL}, NULL,
                 G_SPAWN_STDOUT_TO_DEV_NULL, die_with_parent, NULL, NULL, &complaint, NULL, &error);
    g_autofree char *out = g_build_filename(scratch, "out", NULL);
    g_autoptr(profile) job = profile_load(out, NULL, NULL);
    const struct profile_rank *rank = job ? profile_rank_at(job, 0) : NULL;
    bool works =
        rank && rank->common->footprint_count && rank->header.ending.kind == RECORD_ENDING_EXIT;
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (works)
        return NULL;
    const char *cause = error ? error->message : g_strstrip(complaint);
    return *cause ? g_strndup(cause, strcspn(cause, "\n")) : g_strdup("it gave no cause");
}

struct probe probe_run(const char *recorder, const char *folder, enum probe_behaviour behaviour)
{
    struct probe found = {0};
    g_autofree char *scratch = g_build_filename(folder, ".oddrank-doctor-XXXXXX", NULL);
    if (!g_mkdtemp(scratch)) {
        g_snprintf(found.complaint, sizeof found.complaint, "%s: %s", folder, g_strerror(errno));
        return found;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocess) process = start(recorder, scratch, scripts[behaviour], &error);
    if (process) {
        for (gint64 deadline = g_get_monotonic_time() + PATIENCE_US;;) {
            g_usleep(GLANCE_US);
            bool has_ended = !g_subprocess_get_identifier(process);
            if (read_record(scratch, &found) || has_ended || g_get_monotonic_time() > deadline)
                break;
        }
        g_subprocess_force_exit(process);
        g_subprocess_wait(process, NULL, NULL);
        g_input_stream_read_all(g_subprocess_get_stderr_pipe(process), found.complaint,
                                sizeof found.complaint - 1, NULL, NULL, NULL);
        found.complaint[strcspn(found.complaint, "\n")] = '\0';
    } else {
        g_strlcpy(found.complaint, error->message, sizeof found.complaint);
    }
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return found;
}
