/* Two threads that allocate, grow and free blocks. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 2000, SIZE = 20000 };

static void *churn(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        volatile char *block = realloc(malloc(1), SIZE);
        if (!block)
            abort();
        for (int i = 0; i < SIZE; i++)
            block[i] = (char)round;
        free((void *)block);
    }
    return unused;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, churn, NULL);
    churn(NULL);
    pthread_join(other, NULL);
    puts("ok");
    return 0;
}
