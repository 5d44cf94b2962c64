/* An error is made pending again by looking up a symbol that quotes it. So whatever would have
 * replaced or cleared the original does the same to the quotation. */
#include "plugin/support/loader.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/support/next.h"

DEFINE_NEXT(dlerror)

#define QUOTATION_MARK "oddrank kept this error: "

static LASTING pthread_once_t key_once = PTHREAD_ONCE_INIT;
static LASTING pthread_key_t copy_key;
static LASTING bool has_key;

static void make_key(void)
{
    has_key = pthread_key_create(&copy_key, free) == 0;
}

static char *pending_error(void)
{
    char *message = next_dlerror()();
    char *mark = message ? strstr(message, QUOTATION_MARK) : NULL;
    return mark ? mark + strlen(QUOTATION_MARK) : message;
}

/* Returns a copy, which our own look-ups do not free. */
EXPORTED char *dlerror(void)
{
    char *message = pending_error();
    if (!message)
        return NULL;
    int saved_errno = errno;
    pthread_once(&key_once, make_key);
    char *copy = has_key ? strdup(message) : NULL;
    char *earlier = copy ? pthread_getspecific(copy_key) : NULL;
    bool is_kept = copy && pthread_setspecific(copy_key, copy) == 0;
    free(is_kept ? earlier : copy);
    errno = saved_errno;
    return is_kept ? copy : message;
}

struct loader_error loader_take_error(void)
{
    int saved_errno = errno;
    struct loader_error error = {NULL};
    const char *message = pending_error();
    if (message && asprintf(&error.symbol, QUOTATION_MARK "%s", message) < 0)
        error.symbol = NULL;
    errno = saved_errno;
    return error;
}

void loader_return_error(struct loader_error error)
{
    int saved_errno = errno;
    if (error.symbol)
        (void)dlsym(RTLD_DEFAULT, error.symbol);
    else
        next_dlerror()();
    free(error.symbol);
    errno = saved_errno;
}
