/* Usage: show_values SOURCE
 * Prints "METRIC VALUE PATH SECOND_PATH" for all ranks together. A path is like /main/step. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "graphs/io/load.h"
#include "graphs/model/profile.h"

static void print_path(const profile *job, profile_path_id id)
{
    const struct profile_path *path = profile_path_at(job, id);
    if (!path->frame || path->frame->startup)
        return;
    print_path(job, path->parent);
    printf("/%.*s", (int)strcspn(path->frame->function, "( "), path->frame->function);
}

int main(int argc, char **argv)
{
    g_autoptr(profile) job = argc == 2 ? profile_load(argv[1], NULL, NULL) : NULL;
    for (size_t m = 0; job && m < profile_metric_count(job); m++) {
        const struct profile_metric *metric = profile_metric_at(job, m);
        for (size_t s = 0; s < profile_series_count(metric); s++) {
            const struct profile_series *series = profile_series_at(metric, s);
            printf("%s %" PRId64 " ", metric->name, profile_series_total(metric, series));
            print_path(job, series->path);
            putchar(' ');
            print_path(job, series->second_path);
            putchar('\n');
        }
    }
    return job ? 0 : 2;
}
