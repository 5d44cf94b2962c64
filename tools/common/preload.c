#include "tools/common/preload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/watch/kind.h"

void variable_prepend(const char *name, const char *item, char separator)
{
    const char *rest = getenv(name);
    char *joined;
    if (!rest || !*rest) {
        setenv(name, item, 1);
    } else if (asprintf(&joined, "%s%c%s", item, separator, rest) >= 0) {
        setenv(name, joined, 1);
        free(joined);
    }
}

/* Of two values for one tunable the later holds, so the user's own win. */
static void tune_for_watching(void)
{
    const char *tunables = getenv("GLIBC_TUNABLES");
    enum watch_kind kind;
    watch_kind_parse(getenv("ODDRANK_WATCH"), &kind);
    if (kind != WATCH_NOTHING && !(tunables && strstr(tunables, WATCH_TUNABLES)))
        variable_prepend("GLIBC_TUNABLES", WATCH_TUNABLES, ':');
}

void preload_add(const char *recorder)
{
    tune_for_watching();
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "liboddrank.so"))
        return;
    /* First, since another PMPI tool would not pass its calls on to the recorder. */
    variable_prepend("LD_PRELOAD", recorder, ':');
    /* AddressSanitizer would refuse to start behind another library. */
    variable_prepend("ASAN_OPTIONS", "verify_asan_link_order=0", ':');
}
