/* Once a rank asks its launcher to abort the job, an `oddrank run` inside that launcher is killed
 * with the ranks. So the rank first lets it print the verdict. */
#ifndef ODDRANK_RUNTIME_SUPERVISOR_H
#define ODDRANK_RUNTIME_SUPERVISOR_H

/* Returns at once without such an `oddrank run`, and otherwise within seconds. */
void supervisor_await_verdict(void);

#endif
