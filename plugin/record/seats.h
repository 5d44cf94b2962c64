/* What a rank tells the others of its host, and what they make of that. Safe in signal handlers. */
#ifndef ODDRANK_RECORD_SEATS_H
#define ODDRANK_RECORD_SEATS_H

#include "plugin/record/roster.h"

/* For the watchdog, as it starts and stops. If it dies in between, the kernel marks the seat. */
void seat_attend(void);
void seat_stop_attending(void);

/* At each heartbeat. */
void seat_beat(void);

/* Takes it from the record's header. True if it has risen. */
bool seat_note_stage(void);

bool seat_was_killed(const struct seat *seat);

/* Whether a rank with a heartbeat has not reached this stage yet. */
bool seats_lag_behind(enum seat_stage stage);

/* Whether this is the first rank that has a heartbeat, which acts for the host. Two may think so
 * for a moment. */
bool seat_leads(void);

struct host_survey seats_survey(void);

/* The same, one seat at a time, with the flags and the idle time that are given. */
struct host_survey survey_new(void);
void survey_add(struct host_survey *survey, const struct seat *seat, uint32_t flags,
                uint64_t idle_ns);

#endif
