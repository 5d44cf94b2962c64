/* The kernel refuses some calls to a process with several threads, and the C library aborts if a
 * change of user works in one thread and fails in another. So in a program that has no second
 * thread of its own, the watchdog is gone for these calls, and starts again with the caller's
 * rights. */
#include <errno.h>
#include <grp.h>
#include <sched.h>

#include "plugin/runtime/watchdog.h"
#include "plugin/support/next.h"
#include "plugin/support/side_stack.h"

static bool begin(void)
{
    int saved_errno = errno;
    bool is_paused = !side_stack_has_other_users() && watchdog_pause();
    errno = saved_errno;
    return is_paused;
}

static int end(bool is_paused, int result)
{
    int saved_errno = errno;
    if (is_paused)
        watchdog_resume();
    errno = saved_errno;
    return result;
}

#define ALONE(name, parameters, arguments)                                                         \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED int name parameters                                                                   \
    {                                                                                              \
        bool is_paused = begin();                                                                  \
        return end(is_paused, next_##name() arguments); /* NOLINT(bugprone-macro-parentheses) */   \
    }

ALONE(unshare, (int flags), (flags))
ALONE(setns, (int descriptor, int kind), (descriptor, kind))
ALONE(setuid, (uid_t user), (user))
ALONE(setgid, (gid_t group), (group))
ALONE(seteuid, (uid_t user), (user))
ALONE(setegid, (gid_t group), (group))
ALONE(setreuid, (uid_t real, uid_t effective), (real, effective))
ALONE(setregid, (gid_t real, gid_t effective), (real, effective))
ALONE(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved))
ALONE(setresgid, (gid_t real, gid_t effective, gid_t saved), (real, effective, saved))
ALONE(setgroups, (size_t count, const gid_t *groups), (count, groups))
ALONE(initgroups, (const char *user, gid_t group), (user, group))
