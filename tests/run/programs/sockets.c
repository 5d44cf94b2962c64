/* Prints what the functions of sockets give, and which descriptor comes next. Uses no MPI. */
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define SHOW(call)                                                                                 \
    do {                                                                                           \
        errno = EDOM;                                                                              \
        int result = (int)(call);                                                                  \
        printf("%s: %d, errno %d\n", #call, result, errno);                                        \
    } while (0)

/* The recorder looks at messages only once a rank has been without MPI for a while. */
static void exchange(int from, int to)
{
    usleep(1200000);
    char bytes[8] = "message", *volatile nowhere = NULL;
    struct iovec parts[] = {{NULL, 0}, {bytes, 2}, {bytes + 2, 2}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};
    FILE *stream = fdopen(from, "w");
    SHOW(write(from, bytes, 4));
    SHOW(writev(from, parts, 3));
    SHOW(send(from, bytes, 4, 0));
    SHOW(sendto(from, bytes, 4, 0, NULL, 0));
    SHOW(sendmsg(from, &message, 0));
    SHOW(fputs("text", stream) + fflush(stream));
    SHOW(send(from, nowhere, 4, 0));
    SHOW(sendmsg(from, (struct msghdr *)nowhere, 0));
    SHOW(recv(to, bytes, 4, MSG_PEEK));
    SHOW(recv(to, nowhere, 4, MSG_TRUNC | MSG_WAITALL));
    SHOW(read(to, bytes, 1));
    SHOW(recvfrom(to, bytes, 7, MSG_WAITALL, NULL, NULL));
    SHOW(recvmsg(to, &message, MSG_WAITALL));
    SHOW(recv(to, bytes, 4, MSG_WAITALL));
    SHOW(readv(to, parts, 3));
    SHOW(recv(to, bytes, 4, MSG_DONTWAIT));
    puts(bytes);
}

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
    int accepted;
    SHOW(accepted = accept(server, NULL, NULL));
    exchange(client, accepted);
    return 0;
}
