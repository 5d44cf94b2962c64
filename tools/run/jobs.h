/* The jobs that one `oddrank run` has started, among whatever else its folder holds. */
#ifndef ODDRANK_TOOLS_RUN_JOBS_H
#define ODDRANK_TOOLS_RUN_JOBS_H

#include "graphs/analysis/diagnosis/verdict.h"
#include "plugin/record/job.h"
#include "tools/run/loop_watch.h"
#include "tools/run/watch.h"

struct run_job {
    char *folder;
    uint64_t start_unix_ns;
    job_watch *watch;
    loop_watch *loops;
    enum job_state state;
    uint64_t state_since_ns;
    uint64_t look_due_ns;
    bool is_timed_out;
    bool is_ended_for_loop;
    bool was_called_hung;
    profile *records; /* with `verdict`, NULL until run_job_judge() */
    struct verdict *verdict;
    char *trouble; /* what went wrong in it, if anything */
};

struct run_jobs {
    char *folder;
    char *id;                 /* ODDRANK_RUN */
    struct job_place place;   /* ours, inside a launcher */
    uint64_t timeout_ns;      /* 0 for none */
    uint64_t loop_timeout_ns; /* likewise */
    GPtrArray *found;         /* of struct run_job, earliest first */
    GHashTable *settled;      /* the names of folders whose owner is known */
};

/* ODDRANK_DIR, or its default. */
const char *run_output_folder(void);

/* For scripts and ranks, which may work in other folders. The caller frees it. */
char *run_absolute_folder(const char *folder);

/* Makes the folder. */
gboolean run_jobs_init(struct run_jobs *jobs, const char *folder, uint64_t timeout_ns,
                       GError **error);
void run_jobs_clear(struct run_jobs *jobs);
typedef struct run_jobs run_job_list;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_job_list, run_jobs_clear)

uint64_t run_jobs_patience_ns(const struct run_jobs *jobs);

void run_jobs_discover(struct run_jobs *jobs);

/* Deletes the records of a command that turned out only to start the real program. */
void run_jobs_drop_starters(struct run_jobs *jobs);

/* Completes the record of a command that left by a bare system call, as a Go program does. */
void run_jobs_note_exit(const struct run_jobs *jobs, int pid, int status);

/* Whether a watchdog, or run_job_order_end(), has told the ranks to end. */
bool run_job_is_ordered_to_end(const struct run_job *job);
void run_job_order_end(const struct run_job *job);

/* Reads the records as they are now, and saves the names of their frames. */
void run_job_judge(struct run_job *job, uint64_t patience_ns);
void run_job_forget_verdict(struct run_job *job);

/* On stderr. */
void run_job_print(const struct run_job *job);

#endif
