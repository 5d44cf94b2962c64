/* The ODDRANK_* variables. */
#ifndef ODDRANK_PLUGIN_OPTIONS_H
#define ODDRANK_PLUGIN_OPTIONS_H

#include "plugin/record/storage.h"
#include "plugin/sample/event.h"
#include "plugin/values/setting.h"
#include "plugin/watch/watch.h"

struct options {
    const char *folder;
    enum storage_mode storage;
    uint32_t size_limit;
    uint64_t snapshot_interval_ns;
    uint64_t timeout_ns; /* 0 for never */
    struct sample_event sample;
    struct watch_settings watch;
    struct values_setting values;
};

/* A bad value gets a warning and the default. ODDRANK_SHARE takes effect at once. */
struct options options_read(void);

#endif
