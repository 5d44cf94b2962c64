#include "plugin/record/rivals.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/record/job_folder.h"
#include "plugin/support/basics.h"

static enum claim claim_of(const struct record_header *header)
{
    if ((header->flags & (RECORD_LAUNCHED | RECORD_USES_MPI)) != RECORD_LAUNCHED)
        return CLAIM_MPI;
    return header->flags & RECORD_LISTENS ? CLAIM_LISTENS
           : header->flags & RECORD_TALKS ? CLAIM_TALKS
                                          : CLAIM_STARTED;
}

static bool is_of_this_host(const struct record_header *header)
{
    char host[sizeof header->host] = "";
    gethostname(host, sizeof host - 1);
    return strncmp(header->host, host, sizeof host) == 0;
}

static bool is_alive(const struct record_header *header)
{
    return process_look_at(header->pid).start == header->process_start &&
           header->ending.kind == RECORD_ENDING_NONE;
}

/* Whether it descends from the same child of the launcher. Of the dead, only the time tells. */
static bool is_rival(const struct record_header *header, const struct process *first)
{
    const char *run = getenv("ODDRANK_RUN");
    if (!is_of_this_host(header) ||
        strncmp(header->run, run ? run : "", sizeof header->run - 1) != 0)
        return false;
    if (is_alive(header))
        return process_is_within(header->pid, first->pid);
    return header->process_start > first->start ||
           (header->process_start == first->start && header->pid >= first->pid);
}

enum contest { CONTEST_LOST, CONTEST_WON, CONTEST_BOTH_STAY };

static enum contest contest(const struct record_header *rival, enum claim claim)
{
    enum claim other = claim_of(rival);
    /* What this process was before an exec. */
    if (rival->pid == getpid() && other != CLAIM_MPI)
        return CONTEST_WON;
    if (claim != other)
        return claim > other ? CONTEST_WON : CONTEST_LOST;
    if (claim == CLAIM_MPI)
        return CONTEST_BOTH_STAY;
    if (is_alive(rival))
        return process_is_within(rival->pid, getpid()) ? CONTEST_WON : CONTEST_LOST;
    /* A script runs one program after another, and each that listens is a job. One that came and
     * went while this process ran was its helper. */
    if (claim == CLAIM_LISTENS && rival->process_start < process_look_at(getpid()).start)
        return CONTEST_BOTH_STAY;
    bool has_succeeded = rival->ending.kind == RECORD_ENDING_EXIT && rival->ending.code == 0;
    return has_succeeded ? CONTEST_WON : CONTEST_LOST;
}

/* By the name of its watchdog. */
static bool is_recorded(const struct process *process)
{
    if (process->threads < 2 || strcmp(process->name, "oddrank") == 0)
        return false;
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", process->pid);
    DIR *listing = opendir(path);
    bool is_found = false;
    for (const struct dirent *entry; listing && !is_found && (entry = readdir(listing));)
        is_found =
            strcmp(process_look_at((int)strtol(entry->d_name, NULL, 10)).name, "oddrank") == 0;
    if (listing)
        closedir(listing);
    return is_found;
}

bool rivals_include_ancestor(void)
{
    int first = job_first_process().pid;
    struct process process = process_look_at(getpid());
    for (int i = 0; process.pid && process.pid != first && i < ANCESTOR_LIMIT; i++) {
        process = process_look_at(process.parent);
        if (is_recorded(&process))
            return true;
    }
    return false;
}

bool rivals_give_way(const char *output, struct job_place place, enum claim claim)
{
    if (!job_is_launched())
        return true;
    bool is_helper = claim != CLAIM_MPI && rivals_include_ancestor();
    if (is_helper && claim == CLAIM_STARTED)
        return false;
    char job[32];
    job_name(job, sizeof job, place.size, 0);
    struct job_folder folder;
    struct process first = {0};
    for (int number = 1; job_folder_find(&folder, output, job, number, place.rank); number++) {
        struct record_header header;
        if (!job_folder_read_header(folder.record, &header) ||
            (claim == CLAIM_MPI && claim_of(&header) == CLAIM_MPI))
            continue;
        if (!first.pid)
            first = job_first_process();
        enum contest result =
            is_rival(&header, &first) ? contest(&header, claim) : CONTEST_BOTH_STAY;
        if (result == CONTEST_LOST)
            return false;
        if (result == CONTEST_WON)
            unlink(folder.record);
    }
    /* A helper that finds no record has another output folder than its rank. */
    return !is_helper || first.pid;
}

void rivals_dismiss_wrapper(const char *output, struct job_place place)
{
    const char *origin = getenv("PWD");
    char there[PATH_MAX];
    if (*output != '/' && origin && job_is_launched() && rivals_include_ancestor() &&
        snprintf(there, sizeof there, "%s/%s", origin, output) < (int)sizeof there)
        rivals_give_way(there, place, CLAIM_MPI);
}

/* Its job's name came from variables that it has since replaced, so all folders are tried. */
static void dismiss(const char *output, const struct process *launcher, int rank)
{
    DIR *listing = opendir(output);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct job_folder folder;
        struct record_header header;
        if (strstr(entry->d_name, "job-") == entry->d_name &&
            job_folder_find(&folder, output, entry->d_name, 1, rank) &&
            job_folder_read_header(folder.record, &header) && header.pid == launcher->pid &&
            header.process_start == launcher->start && is_of_this_host(&header) &&
            claim_of(&header) != CLAIM_MPI) {
            unlink(folder.record);
            rmdir(folder.path);
        }
    }
    if (listing)
        closedir(listing);
}

void rivals_dismiss_launcher(const char *output)
{
    struct process above = job_is_launched() ? job_first_process() : (struct process){0};
    for (int i = 0; above.parent > 0 && i < ANCESTOR_LIMIT; i++) {
        above = process_look_at(above.parent);
        bool may_have_record = is_recorded(&above);
        for (size_t kind = 0; may_have_record && kind < JOB_LAUNCHER_KINDS; kind++) {
            const char *variable = job_rank_variable(kind);
            int rank = getenv(variable) ? process_variable(above.pid, variable) : -1;
            if (rank >= 0)
                dismiss(output, &above, rank);
        }
    }
}
