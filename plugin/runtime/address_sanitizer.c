/* AddressSanitizer refuses to start unless it is the first library that the loader lists. Its
 * option against that is the program's to set, so the recorder is listed last instead. */
#include <link.h>

#include "plugin/support/next.h"

DEFINE_NEXT(dl_iterate_phdr)

extern void address_sanitizer(void) __asm__("__asan_init") __attribute__((weak));
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

typedef int visitor(struct dl_phdr_info *object, size_t size, void *argument);

struct pass {
    visitor *visit;
    void *argument;
    bool is_for_recorder;
};

static int visit_some(struct dl_phdr_info *object, size_t size, void *argument)
{
    const struct pass *pass = argument;
    bool is_recorder = object->dlpi_addr == (uintptr_t)&own_header;
    return is_recorder == pass->is_for_recorder ? pass->visit(object, size, pass->argument) : 0;
}

EXPORTED int dl_iterate_phdr(visitor *visit, void *argument)
{
    if (!address_sanitizer)
        return next_dl_iterate_phdr()(visit, argument);
    int result = next_dl_iterate_phdr()(visit_some, &(struct pass){visit, argument, false});
    return result ? result
                  : next_dl_iterate_phdr()(visit_some, &(struct pass){visit, argument, true});
}
