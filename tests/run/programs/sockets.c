/* Prints what connect() and listen() give, and which descriptor comes next. Uses no MPI. */
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define SHOW(call)                                                                                 \
    do {                                                                                           \
        errno = EDOM;                                                                              \
        int result = call;                                                                         \
        printf("%s: %d, errno %d\n", #call, result, errno);                                        \
    } while (0)

int main(int argc, char **argv)
{
    if (argc > 1)
        return execv(argv[1], argv + 1);
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&place;
    socklen_t size = sizeof place;
    int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server, address, size) != 0 || getsockname(server, address, &size) != 0)
        return 1;
    SHOW(listen(-1, 1));
    SHOW(connect(-1, address, size));
    SHOW(connect(client, address, size));
    SHOW(listen(server, 1));
    SHOW(connect(client, address, size));
    SHOW(accept(server, NULL, NULL));
    return 0;
}
