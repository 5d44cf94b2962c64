/* Sums up any number of amounts on call paths in a few entries, and keeps their total. */
#ifndef ODDRANK_TIMELINE_SHARES_H
#define ODDRANK_TIMELINE_SHARES_H

#include "plugin/record/format_timeline.h"
#include "plugin/support/basics.h"

enum { SHARES_ROOM = 48 };

struct share {
    record_ref path;
    double amount;
    double calls;
};

/* A zeroed struct is empty. */
struct shares {
    size_t count;
    struct share entries[SHARES_ROOM];
};

void shares_add(struct shares *all, struct share share);

/* From and to a window's list. `calls` may be NULL. */
void shares_add_list(struct shares *all, const struct record_share *list, const float *calls,
                     size_t count);
void shares_to_list(const struct shares *all, struct record_share *list, float *calls, size_t room);

#endif
