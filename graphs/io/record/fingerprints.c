#include "graphs/io/record/fingerprints.h"

void fingerprints_read(struct profile_fingerprints *prints, struct entries *entries)
{
    *prints = (struct profile_fingerprints){.log = NULL};
    if (!entries_count(entries, RECORD_FINGERPRINTING))
        return;
    entries_copy(entries, RECORD_FINGERPRINTING, 0, &prints->state, sizeof prints->state);
    prints->non_finite = entries_copy_all(entries, RECORD_NON_FINITE, sizeof *prints->non_finite,
                                          &prints->non_finite_count);
    prints->log =
        entries_copy_all(entries, RECORD_FINGERPRINTS, sizeof *prints->log, &prints->log_count);
    prints->numbers =
        entries_copy_all(entries, RECORD_NUMBERS, sizeof *prints->numbers, &prints->numbers_count);
    prints->stretches = entries_copy_all(entries, RECORD_STRETCHES, sizeof *prints->stretches,
                                         &prints->stretch_count);
    /* The log grows while a snapshot is taken, so its last numbers may lie behind the copy. */
    size_t broken_references = entries->broken_references;
    for (size_t i = 0; i < prints->log_count; i++)
        prints->log[i].more_numbers =
            entries_follow(entries, RECORD_NUMBERS, prints->log[i].more_numbers);
    entries->broken_references = broken_references;
}

void fingerprints_drop_log(struct profile_fingerprints *prints)
{
    g_clear_pointer(&prints->log, g_free);
    g_clear_pointer(&prints->numbers, g_free);
    g_clear_pointer(&prints->stretches, g_free);
    prints->log_count = prints->numbers_count = prints->stretch_count = 0;
}

void fingerprints_clear(struct profile_fingerprints *prints)
{
    fingerprints_drop_log(prints);
    g_clear_pointer(&prints->non_finite, g_free);
}
