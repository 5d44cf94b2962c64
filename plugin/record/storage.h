/* Where the record lives: in a mapped file, or in memory of which snapshots are written, by the
 * rank itself or together with the other ranks of its host. It chooses among those, and tells
 * the user what goes wrong; mapping.h, naming.h and joining.h do the work. */
#ifndef ODDRANK_RECORD_STORAGE_H
#define ODDRANK_RECORD_STORAGE_H

#include "plugin/record/job.h"
#include "plugin/record/region.h"

enum storage_mode {
    STORAGE_AUTOMATIC,
    STORAGE_MAPPED,
    STORAGE_SNAPSHOTS, /* the job's size chooses between the next two */
    STORAGE_RANK_SNAPSHOTS,
    STORAGE_HOST_SNAPSHOTS,
};

/* Creates the region, and `folder` if need be. No record is visible yet. False after a warning.
 * In a job whose size may call for host files, the folder is left to storage_join_host(). */
bool storage_open(const char *folder, enum storage_mode mode, uint32_t size_limit, int job_size);

bool storage_wants_host(int job_size);

/* Makes the record visible in its host's file, if the job is to have such files and that works.
 * Otherwise storage_name() must follow, unless it has failed, after a warning. `settings` is a
 * hash of what the ranks of one file must have in common. */
enum storage_joining { STORAGE_JOINED, STORAGE_ALONE, STORAGE_FAILED };
enum storage_joining storage_join_host(const char *job, struct job_place place,
                                       uint64_t interval_ns, uint64_t settings);

/* Roughly what storage_flush() writes. */
uint64_t storage_snapshot_size(void);

/* As naming_claim(), but false after a warning. */
bool storage_name(const char *job, int rank);

/* Takes the file away, and readies the record for storage_name() as storage_open() does. What other
 * threads add meanwhile may be lost. */
bool storage_renew(const char *folder, enum storage_mode mode, uint32_t size_limit);

/* FOLDER/JOB, absolute. */
const char *storage_job_folder(void);

/* A routine snapshot gives way to an urgent one that another thread starts meanwhile. */
enum storage_urgency { STORAGE_ROUTINE, STORAGE_URGENT };

/* Replaces the file with a snapshot, whole or not at all; a mapped one only gets the time.
 * Safe in signal handlers. False sets errno. */
bool storage_flush(enum storage_urgency urgency);

/* Says, once each, that the record is full or gone, and that a snapshot could not be written. */
void storage_warn_of_losses(void);

/* After SIGBUS. If `address` lies in a mapped record, puts zeroed memory in its place, which takes
 * what is written from now on. Safe in signal handlers. */
bool storage_abandon(uintptr_t address);

/* In a forked child: puts scratch memory in place of the parent's record. */
void storage_disown(void);

#endif
