/* Tries what sampling needs of perf. */
#ifndef ODDRANK_TOOLS_DOCTOR_PERF_H
#define ODDRANK_TOOLS_DOCTOR_PERF_H

/* Each returns NULL if it works here; else the cause and the way out. */
const char *perf_clock_obstacle(void);
const char *perf_counter_obstacle(void);

/* Sets `event` to the ODDRANK_SAMPLE that gives precise addresses. */
const char *perf_precise_obstacle(const char **event);

#endif
