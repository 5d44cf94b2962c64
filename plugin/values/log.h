/* Keeps a rank's fingerprints in its record. Callers take turns. */
#ifndef ODDRANK_VALUES_LOG_H
#define ODDRANK_VALUES_LOG_H

#include "plugin/record/region.h"

/* NULL unless ODDRANK_VALUES is on; nothing else here may be used then. */
extern struct record_fingerprinting *fingerprinting __attribute__((visibility("hidden")));

/* Counts a call, whose number is then fingerprinting->calls. Returns its stretch, or NULL. */
struct record_stretch *log_begin_call(void);

/* Sets the position of a message or a shown value, from its role, communicator, peer and tag. */
void log_take_position(struct record_fingerprint *print);

/* For a receive that was cancelled. */
void log_return_position(const struct record_fingerprint *print);

/* `numbers` is what digest_end() returned. */
void log_add(const struct record_fingerprint *print, const double *numbers,
             struct record_stretch *stretch);

#endif
