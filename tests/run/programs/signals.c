/* Prints the number of each signal that it gets, until that is SIGUSR2. */
#include <signal.h>
#include <stdio.h>

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (int number; sigwait(&all, &number) == 0 && number != SIGUSR2;)
        printf("%d\n", number);
    return 9;
}
