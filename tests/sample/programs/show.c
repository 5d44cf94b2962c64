/* Prints a record's kind of samples, its threads' accounts and its settings. */
#include <inttypes.h>
#include <stdio.h>

#include "plugin/record/format.h"

static union {
    struct record_header header;
    char bytes[64 << 20];
} record;

static void print_task(const struct record_task *task)
{
    const uint64_t ms = 1000000;
    int processors = 0;
    for (size_t i = 0; i < sizeof task->affinity / sizeof *task->affinity; i++)
        processors += __builtin_popcountll(task->affinity[i]);
    uint64_t busy_ns = task->user_ns + task->kernel_ns + task->runnable_ns;
    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {{"threads", task->threads},
                  {"user", task->user_ns / ms},
                  {"kernel", task->kernel_ns / ms},
                  {"runnable", task->runnable_ns / ms},
                  {"blocked", task->wall_ns > busy_ns ? (task->wall_ns - busy_ns) / ms : 0},
                  {"mpi", task->mpi_ns / ms},
                  {"switches", task->involuntary_switches},
                  {"program-samples", task->samples[RECORD_IN_PROGRAM]},
                  {"mpi-samples", task->samples[RECORD_IN_MPI]},
                  {"openmp-samples", task->samples[RECORD_IN_OPENMP]},
                  {"spared-samples", task->spared_samples},
                  {"program-looks", task->blocked_looks[RECORD_IN_PROGRAM]},
                  {"openmp-looks", task->blocked_looks[RECORD_IN_OPENMP]},
                  {"processors", (uint64_t)processors}};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        printf("%.16s %s %" PRIu64 "\n", task->tid ? task->name : "ended", fields[i].name,
               fields[i].value);
}

int main(int argc, char **argv)
{
    static const char *const kinds[] = {"none", "clock", "timer", "event"};
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 1;
    size_t size = fread(&record, 1, sizeof record, file);
    fclose(file);
    if (size < record.header.used || record.header.sampling.kind > RECORD_SAMPLES_EVENT)
        return 1;
    printf("sampling %s %" PRIu64 "\n", kinds[record.header.sampling.kind],
           record.header.sampling.period);
    printf("weight %" PRIu32 "\n", record.header.sampling.weight);
    printf("used %" PRIu32 "\n", record.header.used);
    const struct record_section *section;
    for (uint32_t at = record.header.header_size; at < record.header.used; at += section->size) {
        section = (const void *)(record.bytes + at);
        for (size_t start = sizeof *section; start + section->entry_size <= section->size;
             start += section->entry_size) {
            const uint32_t *entry = (const void *)(record.bytes + at + start);
            if (*entry && section->type == RECORD_TASKS)
                print_task((const void *)entry);
            if (*entry && section->type == RECORD_SETTINGS)
                printf("setting %s\n", record.bytes + *entry + sizeof(struct record_text));
        }
    }
    return 0;
}
