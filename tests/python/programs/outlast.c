/* Threads of C that go on after Python's have gone. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

void outlast(void (*arrive)(void));
void run_threads(void (*function)(void));

static sem_t asked, done;

static void ask(void)
{
    sem_post(&asked);
    sem_wait(&done);
}

/* Makes a mark once the interpreter has ended. */
void outlast(void (*arrive)(void))
{
    void (*mark)(const char *, size_t) = dlsym(RTLD_DEFAULT, "oddrank_record_mark");
    sem_init(&asked, 0, 0);
    sem_init(&done, 0, 0);
    atexit(ask);
    arrive();
    sem_wait(&asked);
    mark("late", 4);
    sem_post(&done);
    sem_wait(&asked);
}

static void *leave_state(void *unused)
{
    ((int (*)(void))dlsym(RTLD_DEFAULT, "PyGILState_Ensure"))();
    ((void *(*)(void))dlsym(RTLD_DEFAULT, "PyEval_SaveThread"))();
    return unused;
}

static void *call(void *function)
{
    ((void (*)(void))function)();
    return NULL;
}

/* The first leaves its Python state behind, and the second gets its id. */
void run_threads(void (*function)(void))
{
    pthread_t thread;
    pthread_create(&thread, NULL, leave_state, NULL);
    pthread_join(thread, NULL);
    pthread_create(&thread, NULL, call, (void *)function);
    pthread_join(thread, NULL);
}
