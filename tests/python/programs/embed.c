/* Runs Python's code from its own, with the interpreter linked in or from the library argv[2]. */
#include <dlfcn.h>
#include <stddef.h>

static void *find(void *library, const char *name)
{
    return dlsym(library, name);
}

__attribute__((noinline)) static int run_script(void *library, const char *script)
{
    ((void (*)(void))find(library, "Py_Initialize"))();
    int status = ((int (*)(const char *))find(library, "PyRun_SimpleString"))(script);
    return ((int (*)(void))find(library, "Py_FinalizeEx"))() != 0 || status != 0;
}

int main(int argc, char **argv)
{
    void *library = dlopen(argc > 2 ? argv[2] : NULL, RTLD_NOW | RTLD_GLOBAL);
    return !library || run_script(library, "pass") || run_script(library, argv[1]);
}
