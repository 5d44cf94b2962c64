#include "plugin/runtime/sockets.h"

#include <errno.h>
#include <sys/socket.h>

#include "plugin/runtime/runtime.h"
#include "plugin/runtime/threads.h"
#include "plugin/support/next.h"

DEFINE_NEXT(connect)
DEFINE_NEXT(listen)

/* -1 if it is no socket. */
static int option_of(int descriptor, int name)
{
    int value;
    socklen_t size = sizeof value;
    return getsockopt(descriptor, SOL_SOCKET, name, &value, &size) == 0 ? value : -1;
}

static bool is_network(int domain)
{
    return domain == AF_INET || domain == AF_INET6;
}

/* Unix sockets also join a process with itself, its workers and the system's daemons. */
bool socket_may_reach_rank(int descriptor)
{
    int domain = option_of(descriptor, SO_DOMAIN);
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (domain != AF_UNIX)
        return is_network(domain);
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid() && peer.pid != getpid();
}

static bool is_programs_stream(int descriptor)
{
    return !(current_thread && current_thread->call_sp) && runtime_may_claim() &&
           option_of(descriptor, SO_TYPE) == SOCK_STREAM;
}

EXPORTED int connect(int descriptor, __CONST_SOCKADDR_ARG address, socklen_t size)
{
    int result = next_connect()(descriptor, address, size), saved_errno = errno;
    if (is_programs_stream(descriptor) && socket_may_reach_rank(descriptor))
        runtime_claim(RECORD_TALKS);
    errno = saved_errno;
    return result;
}

EXPORTED int listen(int descriptor, int backlog)
{
    int result = next_listen()(descriptor, backlog), saved_errno = errno;
    if (result == 0 && is_programs_stream(descriptor))
        runtime_claim(RECORD_TALKS | RECORD_ACCEPTS |
                      (is_network(option_of(descriptor, SO_DOMAIN)) ? RECORD_LISTENS : 0));
    errno = saved_errno;
    return result;
}
