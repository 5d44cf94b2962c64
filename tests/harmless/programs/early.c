/* A library whose constructor runs before the recorder's. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((constructor)) static void load_plugin(void)
{
    if (!dlopen("libmissing.so", RTLD_NOW) && write(STDOUT_FILENO, "early: ", 7) > 0)
        puts(dlerror());
}
