/* What two ranks' records say about the messages between them. */
#ifndef ODDRANK_DIAGNOSIS_MESSAGES_H
#define ODDRANK_DIAGNOSIS_MESSAGES_H

#include "graphs/analysis/diagnosis/facts.h"

/* The sends to `to` that `from` has started, less the receives that `to` has completed. */
uint64_t messages_unreceived(const struct rank_state *from, const struct rank_state *to);

/* The last of them; NULL if there is none. */
const struct record_traffic *messages_last_unreceived(const struct rank_state *from,
                                                      const struct rank_state *to);

enum supply {
    SUPPLY_NONE,    /* nothing has been sent */
    SUPPLY_OTHER,   /* only messages with another tag or communicator */
    SUPPLY_UNKNOWN, /* messages that may or may not fit */
    SUPPLY_FITS,
};

/* What `from` has sent for a receive that `to` has posted. */
enum supply messages_supply(const struct facts *facts, const struct rank_state *from,
                            const struct rank_state *to, const struct record_arguments *receive);

/* For a receive from any source: the rank whose unreceived messages come nearest to fitting it, or
 * NULL. In a large communicator, only the first few of the ranks that `to` has dealt with are
 * asked. */
const struct rank_state *messages_find_supplier(const struct facts *facts,
                                                const struct rank_state *to,
                                                const struct record_arguments *receive,
                                                enum supply *supply);

/* How many receives `to` has posted, and not completed, that name `from` as their source. */
uint64_t messages_expected(const struct facts *facts, const struct rank_state *from,
                           const struct rank_state *to);

/* Whether `to` has taken a send of `from`'s, or has posted a receive that fits it. */
bool messages_is_wanted(const struct facts *facts, const struct rank_state *from,
                        const struct rank_state *to, const struct record_arguments *send);

#endif
