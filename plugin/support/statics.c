#include "plugin/support/statics.h"

#include <link.h>
#include <string.h>

#include "plugin/support/basics.h"

/* The linker defines these. */
#define HIDDEN __attribute__((visibility("hidden")))
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") HIDDEN;
extern char lasting_start[] __asm__("__start_lasting") HIDDEN;
extern char lasting_end[] __asm__("__stop_lasting") HIDDEN;

/* Those with a value come first, and the LASTING ones are among them. */
static LASTING struct variables {
    char *start, *zeros, *end;
    char *before_lasting, *after_lasting; /* copies */
} variables;

static struct variables find_variables(void)
{
    char *base = (char *)&own_header, *fixed_end = NULL;
    const ElfW(Phdr) *segments = (const void *)(base + own_header.e_phoff);
    struct variables found = {0};
    for (const ElfW(Phdr) *each = segments; each < segments + own_header.e_phnum; each++) {
        char *start = base + each->p_vaddr;
        if (each->p_type == PT_GNU_RELRO)
            fixed_end = start + each->p_memsz;
        if (each->p_type == PT_LOAD && lasting_start >= start &&
            lasting_end <= start + each->p_filesz)
            found = (struct variables){
                .start = start, .zeros = start + each->p_filesz, .end = start + each->p_memsz};
    }
    if (found.start && fixed_end > found.start)
        found.start = fixed_end;
    return found;
}

bool statics_save(void)
{
    struct variables found = find_variables();
    size_t before = (size_t)(lasting_start - found.start);
    size_t after = (size_t)(found.zeros - lasting_end);
    if (!found.start || !(found.before_lasting = pages_new(before + after)))
        return false;
    found.after_lasting = mempcpy(found.before_lasting, found.start, before);
    memcpy(found.after_lasting, lasting_end, after);
    variables = found;
    return true;
}

void statics_restore(void)
{
    memcpy(variables.start, variables.before_lasting, (size_t)(lasting_start - variables.start));
    memcpy(lasting_end, variables.after_lasting, (size_t)(variables.zeros - lasting_end));
    /* Most of the pages have never been touched, and stay so. */
    size_t size = (size_t)(variables.end - variables.zeros);
    size_t edge = MINIMUM(size, -(uintptr_t)variables.zeros % (size_t)getpagesize());
    bool are_dropped =
        syscall(SYS_madvise, variables.zeros + edge, size - edge, MADV_DONTNEED) == 0;
    memset(variables.zeros, 0, are_dropped ? edge : size);
}
