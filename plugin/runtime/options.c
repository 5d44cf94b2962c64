#include "plugin/runtime/options.h"

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/support/files.h"

enum { DAY = 24 * 60 * 60, KB = 1024 };

const char *option_text(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

double option_number(const char *name, double least, double most, double usual)
{
    const char *text = option_text(name);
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
                                        [STORAGE_SNAPSHOTS] = "snapshots",
                                        [STORAGE_RANK_SNAPSHOTS] = "rank-snapshots",
                                        [STORAGE_HOST_SNAPSHOTS] = "host-snapshots"};
    const char *text = option_text("ODDRANK_STORAGE");
    for (size_t mode = 0; mode < COUNT_OF(names); mode++)
        if (!text || strcmp(text, names[mode]) == 0)
            return (enum storage_mode)mode;
    warn_user("ODDRANK_STORAGE=%s is ignored: it takes auto, mapped, snapshots, rank-snapshots or "
              "host-snapshots",
              text);
    return STORAGE_AUTOMATIC;
}

const char *option_folder(void)
{
    const char *folder = option_text("ODDRANK_DIR");
    return folder ? folder : "oddrank-out";
}

uint64_t options_hash(void)
{
    char here[PATH_MAX] = "";
    if (*option_folder() != '/' && !getcwd(here, sizeof here))
        *here = '\0';
    uint64_t hash = hash_add_bytes(0, here, strlen(here));
    for (char **variable = environ; variable && *variable; variable++)
        if (strstr(*variable, "ODDRANK_") == *variable)
            hash = hash_add_bytes(hash, *variable, strlen(*variable));
    return hash;
}

struct options options_read(void)
{
    if (!file_set_sharing(option_text("ODDRANK_SHARE")))
        warn_user("ODDRANK_SHARE=%s is ignored: it takes on or off", option_text("ODDRANK_SHARE"));
    const uint32_t most_kb = RECORD_SIZE_LIMIT / KB;
    double kilobytes = option_number("ODDRANK_MAX_KB", 128, most_kb, 32 * KB);
    double interval = option_number("ODDRANK_SNAPSHOT_INTERVAL", 0.1, DAY, 60);
    double timeout = option_number("ODDRANK_TIMEOUT", 0, 365 * DAY, 0);
    return (struct options){.folder = option_folder(),
                            .storage = storage_setting(),
                            .size_limit = (uint32_t)kilobytes * KB,
                            .snapshot_interval_ns = (uint64_t)(interval * NS_PER_SECOND),
                            .timeout_ns = (uint64_t)(timeout * NS_PER_SECOND)};
}
