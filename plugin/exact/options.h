/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `oddrank exact` asks for. It has checked the values. */
#ifndef ODDRANK_EXACT_OPTIONS_H
#define ODDRANK_EXACT_OPTIONS_H

#include "plugin/exact/core.h"

extern struct options {
    const char *analyses; /* names, each between commas */
    const char *record;
    const char *job;
    const char *host;
    const char *command; /* with its secrets hidden */
    int32_t permissions; /* of the record */
    int32_t rank;
    int32_t ranks;
    int64_t interval;   /* in instructions; 0 for none */
    int32_t block_bits; /* log2 of the size */
    int32_t page_bits;
    double tolerance; /* in percent */
    Bool own_code;
} options;

void options_register(void);

/* Whether `name` is in the list of analyses. */
bool options_ask_for(const char *name);

#endif
