#include "plugin/options.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/support/files.h"

enum { DAY = 24 * 60 * 60, KB = 1024 };

static const char *setting(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

static double number_setting(const char *name, double least, double most, double usual)
{
    const char *text = setting(name);
    if (!text)
        return usual;
    /* The program's locale may write a comma for the point. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *end;
    double value = strtod_l(text, &end, plain);
    freelocale(plain);
    while (isspace((unsigned char)*end))
        end++;
    if (!*end && value >= least && value <= most)
        return value;
    warn_user("%s=%s is ignored: it takes a number from %.10g to %.10g", name, text, least, most);
    return usual;
}

static enum storage_mode storage_setting(void)
{
    static const char *const names[] = {[STORAGE_AUTOMATIC] = "auto",
                                        [STORAGE_MAPPED] = "mapped",
                                        [STORAGE_SNAPSHOTS] = "snapshots"};
    const char *text = setting("ODDRANK_STORAGE");
    for (size_t mode = 0; mode < COUNT_OF(names); mode++)
        if (!text || strcmp(text, names[mode]) == 0)
            return (enum storage_mode)mode;
    warn_user("ODDRANK_STORAGE=%s is ignored: it takes auto, mapped or snapshots", text);
    return STORAGE_AUTOMATIC;
}

static struct sample_event sample_setting(void)
{
    struct sample_event event;
    if (!sample_event_parse(&event, setting("ODDRANK_SAMPLE")))
        warn_user("ODDRANK_SAMPLE=%s is ignored: %s", setting("ODDRANK_SAMPLE"), event.problem);
    return event;
}

static struct watch_settings watch_setting(void)
{
    struct watch_settings watch = {.tolerance =
                                       number_setting("ODDRANK_TOLERANCE", 0, 100, 1) / 100};
    if (!watch_kind_parse(setting("ODDRANK_WATCH"), &watch.kind))
        warn_user("ODDRANK_WATCH=%s is ignored: it takes " WATCH_KIND_CHOICES,
                  setting("ODDRANK_WATCH"));
    return watch;
}

static struct values_setting values_setting(void)
{
    struct values_setting values;
    if (!values_setting_parse(setting("ODDRANK_VALUES"), &values))
        warn_user("ODDRANK_VALUES=%s is ignored: it takes " VALUES_CHOICES,
                  setting("ODDRANK_VALUES"));
    return values;
}

struct options options_read(void)
{
    if (!file_set_sharing(setting("ODDRANK_SHARE")))
        warn_user("ODDRANK_SHARE=%s is ignored: it takes on or off", setting("ODDRANK_SHARE"));
    const char *folder = setting("ODDRANK_DIR");
    const uint32_t most_kb = RECORD_SIZE_LIMIT / KB;
    double kilobytes = number_setting("ODDRANK_MAX_KB", 128, most_kb, 32 * KB);
    double interval = number_setting("ODDRANK_SNAPSHOT_INTERVAL", 0.1, DAY, 60);
    double timeout = number_setting("ODDRANK_TIMEOUT", 0, 365 * DAY, 0);
    return (struct options){.folder = folder ? folder : "oddrank-out",
                            .storage = storage_setting(),
                            .sample = sample_setting(),
                            .watch = watch_setting(),
                            .values = values_setting(),
                            .size_limit = (uint32_t)kilobytes * KB,
                            .snapshot_interval_ns = (uint64_t)(interval * NS_PER_SECOND),
                            .timeout_ns = (uint64_t)(timeout * NS_PER_SECOND)};
}
