#include "config.h"

#include "plugin/watch/watch.h"

#include "plugin/support/files.h"
#include "plugin/watch/availability.h"
#ifdef HAVE_WATCH
#include "plugin/watch/x86/instruction.h"
#endif

struct watch_settings watch_settings;

static const char *find_obstacle(void)
{
    const char *obstacle =
        sampler_event()->is_off ? "it needs samples; unset ODDRANK_SAMPLE" : watch_obstacle();
#ifdef HAVE_WATCH
    if (!obstacle)
        obstacle = instructions_start();
#endif
    return obstacle;
}

static void start(const struct options *options)
{
    (void)options;
    const char *text = option_text("ODDRANK_WATCH");
    struct watch_settings wanted = {.tolerance =
                                        option_number("ODDRANK_TOLERANCE", 0, 100, 1) / 100};
    if (!watch_kind_parse(text, &wanted.kind))
        warn_user("ODDRANK_WATCH=%s is ignored: it takes " WATCH_KIND_CHOICES, text);
    if (sampler_has_client()) {
        if (wanted.kind != watch_settings.kind || wanted.tolerance != watch_settings.tolerance)
            warn_user("a change of ODDRANK_WATCH or ODDRANK_TOLERANCE is ignored, since the "
                      "program was started with a watch");
        return;
    }
    watch_settings = wanted;
    const char *obstacle = watch_settings.kind == WATCH_NOTHING ? NULL : find_obstacle();
    if (obstacle) {
        warn_user("ODDRANK_WATCH is ignored: %s", obstacle);
        watch_settings.kind = WATCH_NOTHING;
    }
}

const struct collector watch_collector = {.start = start};
