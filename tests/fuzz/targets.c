#include "tests/fuzz/targets.h"

#include <fcntl.h>
#include <unistd.h>

const struct fuzz_target *fuzz_target_find(const char *name)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        if (g_strcmp0(target->name, name) == 0)
            return target;
    g_printerr("the targets are:");
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        g_printerr(" %s", target->name);
    g_printerr("\n");
    exit(2);
}

void fuzz_put(const char *path, const char *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    g_assert_true(write(file, bytes, size) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
    close(file);
}

bool fuzz_is_refused(const void *result, const GError *error)
{
    g_assert_true(result ? !error : error && *error->message);
    return !result;
}

void fuzz_check_text(const char *text, size_t length)
{
    g_assert_true(g_utf8_validate(text, (gssize)length, NULL));
    for (size_t i = 0; i < length; i++)
        g_assert_true(text[i] == '\n' || !g_ascii_iscntrl(text[i]));
}
