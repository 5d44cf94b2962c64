#include "tools/common/progress_line.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "graphs/base/progress.h"

/* Fewer ranks than that take no time worth showing. */
enum { RANKS_PER_UPDATE = 1000 };

static int width;

void progress_line_erase(void)
{
    if (width > 0)
        fprintf(stderr, "\r%*s\r", width, "");
    width = 0;
}

static void show(size_t ranks, double share)
{
    if (ranks == 0) {
        progress_line_erase();
    } else if (ranks % RANKS_PER_UPDATE == 0 && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
        width = fprintf(stderr, "\rRead %zu ranks (%3.0f%%)", ranks, 100 * share);
    }
}

void progress_line_enable(void)
{
    if (isatty(STDERR_FILENO))
        progress_listen(show);
}
