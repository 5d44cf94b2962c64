#include "config.h"

#include "plugin/sample/event.h"

#include <ctype.h>
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "plugin/support/basics.h"
#include "plugin/support/private_library.h"

/* A sample takes tens of microseconds, so that a faster clock would leave the program no time. */
enum { USUAL_RATE = 100, HIGHEST_RATE = 10000, SHORTEST_HARDWARE_PERIOD = 1000, TEXT_LIMIT = 160 };

static void set_clock(struct sample_event *event, uint64_t period_ns)
{
    event->is_clock = true;
    event->attributes = (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .sample_period = period_ns};
}

static bool refuse(struct sample_event *event, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
static bool refuse(struct sample_event *event, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(event->problem, sizeof event->problem, format, arguments);
    va_end(arguments);
    set_clock(event, NS_PER_SECOND / USUAL_RATE);
    event->is_default = true;
    return false;
}

/* 0 if it is none. A count may end in K, M or G. */
static uint64_t parse_count(const char *text)
{
    char *end;
    uint64_t count = *text == '-' ? 0 : strtoull(text, &end, 10);
    if (count == 0 || count > UINT64_C(1000) * NS_PER_SECOND)
        return 0;
    static const char units[] = "KMG";
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit && count >= NS_PER_SECOND)
        return 0;
    for (const char *step = units; unit && step <= unit; step++)
        count *= 1000;
    return end[unit != NULL] ? 0 : count;
}

/* Intel renamed its precise events for loads and stores with Skylake. False for any other event. */
static bool find_other_name(const char *name, char other[TEXT_LIMIT])
{
    static const char *const twins[] = {"MEM_UOPS_RETIRED", "MEM_INST_RETIRED"};
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        const char *at = strcasestr(name, twins[i]);
        if (at)
            return snprintf(other, TEXT_LIMIT, "%.*s%s%s", (int)(at - name), name, twins[!i],
                            at + strlen(twins[i])) < TEXT_LIMIT;
    }
    return false;
}

/* libpfm4 is large, and is loaded only when an event is named. */
static bool encode(struct sample_event *event, const char *name)
{
    void *library = private_library_open(PFM_LIBRARY, 0);
    if (!library)
        return refuse(event, "named events need libpfm4: %s", dlerror());
#define PFM(function) ((__typeof__(&(function)))dlsym(library, #function))
    pfm_perf_encode_arg_t encoding = {.attr = &event->attributes};
    event->attributes = (struct perf_event_attr){.size = sizeof event->attributes};
    int result = PFM(pfm_initialize)();
    if (result == PFM_SUCCESS)
        result = PFM(pfm_get_os_event_encoding)(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding);
    char other[TEXT_LIMIT];
    if (result == PFM_ERR_NOTFOUND && find_other_name(name, other))
        result = PFM(pfm_get_os_event_encoding)(other, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding);
    if (result != PFM_SUCCESS)
        return refuse(event,
                      "libpfm4 has no event \"%s\" for this processor (%s); its showevtinfo "
                      "lists those there are",
                      name, PFM(pfm_strerror)(result));
    event->attributes.freq = 0;
    event->is_clock = event->attributes.type == PERF_TYPE_SOFTWARE &&
                      event->attributes.config <= PERF_COUNT_SW_TASK_CLOCK;
    return true;
}

static bool parse_named(struct sample_event *event, char *name, char *at)
{
    uint64_t period = parse_count(at + 1);
    while (at > name && isspace((unsigned char)at[-1]))
        at--;
    *at = '\0';
    if (!period)
        return refuse(event,
                      "the period after @ must be a whole number above 0, such as 5000000 or 5M");
    if (!encode(event, name))
        return false;
    uint64_t shortest = event->is_clock ? NS_PER_SECOND / HIGHEST_RATE
                        : event->attributes.type == PERF_TYPE_SOFTWARE ? 1
                                                                       : SHORTEST_HARDWARE_PERIOD;
    if (period < shortest)
        return refuse(event, "the period of %s must be at least %llu", name,
                      (unsigned long long)shortest);
    event->attributes.sample_period = period;
    return true;
}

bool sample_event_parse(struct sample_event *event, const char *text)
{
    *event = (struct sample_event){0};
    set_clock(event, NS_PER_SECOND / USUAL_RATE);
    char trimmed[TEXT_LIMIT];
    size_t length =
        (size_t)snprintf(trimmed, sizeof trimmed, "%s", text ? text + strspn(text, " \t") : "");
    if (length >= sizeof trimmed)
        return refuse(event, "it is longer than %d characters", TEXT_LIMIT - 1);
    while (length && isspace((unsigned char)trimmed[length - 1]))
        trimmed[--length] = '\0';
    event->is_off = strcasecmp(trimmed, "off") == 0;
    event->is_default = !length;
    if (!length || event->is_off)
        return true;
    if (strchr(trimmed, '@'))
        return parse_named(event, trimmed, strrchr(trimmed, '@'));
    uint64_t rate = parse_count(trimmed);
    if (rate == 0 || rate > HIGHEST_RATE)
        return refuse(event, "it takes off, a rate from 1 to %d (Hz), or EVENT@PERIOD",
                      HIGHEST_RATE);
    set_clock(event, NS_PER_SECOND / rate);
    return true;
}
