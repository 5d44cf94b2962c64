/* replay TARGET FILE...: runs a target on each input, and prints whether it was read or refused. */
#include "tests/fuzz/targets.h"

int main(int argc, char **argv)
{
    const struct fuzz_target *target = fuzz_target_find(argv[1]);
    for (int i = 2; i < argc; i++) {
        g_autofree char *bytes = NULL;
        gsize size;
        if (!g_file_get_contents(argv[i], &bytes, &size, NULL))
            return 2;
        printf("%s: %s\n", argv[i], target->run(bytes, size) ? "read" : "refused");
    }
    return 0;
}
