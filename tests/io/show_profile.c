/* Prints what profile_load() makes of a source, for the end-to-end tests.
 *
 *     show_profile [--save | --quiet] SOURCE
 *
 * Each path with calls is a line "FRAME;FRAME;... CALLS". A frame is "FUNCTION@FILE:LINE", and a
 * start-up frame has "^" in front. Notes go to stderr. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "graphs/io/load.h"
#include "graphs/model/profile.h"

static void print_path(const profile *job, profile_path_id id)
{
    const struct profile_path *path = profile_path_at(job, id);
    if (path->parent != PROFILE_ROOT) {
        print_path(job, path->parent);
        putchar(';');
    }
    printf("%s%s", path->frame->startup ? "^" : "", path->frame->function);
    if (path->frame->file)
        printf("@%s:%" PRIu32, path->frame->file, path->frame->line);
}

int main(int argc, char **argv)
{
    const char *option = argc > 2 ? argv[1] : "";
    g_autoptr(GError) error = NULL;
    g_autoptr(profile) job = profile_load(argv[argc - 1], NULL, &error);
    if (!job || (strcmp(option, "--save") == 0 && !profile_save_names(job, &error))) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    for (const char *const *note = profile_notes(job); *note; note++)
        fprintf(stderr, "%s\n", *note);
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    for (size_t i = 0; calls && strcmp(option, "--quiet") != 0 && i < profile_series_count(calls);
         i++) {
        const struct profile_series *series = profile_series_at(calls, i);
        print_path(job, series->path);
        printf(" %" PRId64 "\n", profile_series_total(calls, series));
    }
    return 0;
}
