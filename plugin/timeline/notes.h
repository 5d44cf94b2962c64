/* Carries amounts on call paths from any thread to the watchdog, which puts them into a window. */
#ifndef ODDRANK_TIMELINE_NOTES_H
#define ODDRANK_TIMELINE_NOTES_H

#include "plugin/record/format_timeline.h"

enum note_kind { NOTE_SAMPLED, NOTE_GROWING, NOTE_KINDS };

/* `amount` is above 0, in the unit of the window's list. Safe in signal handlers. */
void notes_add(enum note_kind kind, record_ref path, float amount);

/* For the watchdog. Of thousands since the last time, only the latest are left. */
void notes_drain(enum note_kind kind, void (*take)(enum note_kind kind, struct record_share note));

#endif
