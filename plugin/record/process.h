/* The fields of /proc/PID/stat, by which writers and readers know a record's process. */
#ifndef ODDRANK_RECORD_PROCESS_H
#define ODDRANK_RECORD_PROCESS_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { PROCESS_LINE_SIZE = 1024 };

/* As proc(5) numbers them. */
enum process_field {
    PROCESS_NAME = 2,
    PROCESS_STATE = 3,
    PROCESS_PARENT = 4,
    PROCESS_THREADS = 20,
    PROCESS_START = 22,
    PROCESS_MEMORY = 23,
};

/* Empty if the line is too short. The name before it may hold spaces and brackets. */
static inline const char *process_field(const char *line, enum process_field field)
{
    const char *at = strrchr(line, ')');
    for (int number = PROCESS_NAME; at && number < (int)field; number++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

static inline uint64_t process_number(const char *line, enum process_field field)
{
    return strtoull(process_field(line, field), NULL, 10);
}

#endif
