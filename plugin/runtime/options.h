/* The ODDRANK_* variables. */
#ifndef ODDRANK_RUNTIME_OPTIONS_H
#define ODDRANK_RUNTIME_OPTIONS_H

#include "plugin/record/storage.h"

struct options {
    const char *folder;
    enum storage_mode storage;
    uint32_t size_limit;
    uint64_t snapshot_interval_ns;
    uint64_t timeout_ns; /* 0 for never */
};

/* After how long without progress a job is called hung. */
static inline uint64_t option_patience_ns(uint64_t timeout_ns)
{
    return timeout_ns ? timeout_ns : 60 * NS_PER_SECOND;
}

/* A bad value gets a warning and the default. ODDRANK_SHARE takes effect at once. */
struct options options_read(void);

/* NULL if the variable is not set, or empty. */
const char *option_text(const char *name);

const char *option_folder(void);

/* It changes with any setting, and with the place of a relative folder. */
uint64_t options_hash(void);

double option_number(const char *name, double least, double most, double usual);

#endif
