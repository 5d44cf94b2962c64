/* The collector of what a rank last printed. */
#include <dlfcn.h>
#include <string.h>

#include "plugin/output/transcript.h"
#include "plugin/output/writes.h"
#include "plugin/runtime/collector.h"
#include "plugin/support/files.h"

/* The C library leaves its reason here for debuggers, in pages of their own, before it aborts. */
static const struct abort_message {
    unsigned size;
    char text[];
} *const *abort_message;

static bool is_on;

static void start(const struct options *options)
{
    (void)options;
    /* A socket may be written to through a stream too. */
    if (record_header->flags & RECORD_LAUNCHED)
        writes_overhear_stdio();
    const char *setting = option_text("ODDRANK_OUTPUT");
    /* Whoever misspells it most likely wanted the text left out. */
    if (setting && strcmp(setting, "on") != 0) {
        if (strcmp(setting, "off") != 0)
            warn_user("ODDRANK_OUTPUT=%s is taken as off: it takes on or off", setting);
        STORE(is_on, false);
        transcript_erase();
        return;
    }
    if (is_on || !transcript_start())
        return;
    abort_message = dlsym(RTLD_DEFAULT, "__abort_msg");
    buffers_start();
    writes_overhear_stdio();
    STORE(is_on, true);
}

static void glance(void)
{
    if (!LOAD(is_on))
        return;
    transcript_hold(STDOUT_FILENO, buffers_find(STDOUT_FILENO));
    transcript_hold(STDERR_FILENO, buffers_find(STDERR_FILENO));
    if (abort_message && LOAD(*abort_message))
        transcript_note_abort((*abort_message)->text);
}

const struct collector output_collector = {.start = start, .glance = glance};
