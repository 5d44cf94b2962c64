#include "config.h"

#include "tools/exact/program.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "graphs/base/error.h"
#include "tools/common/launchers.h"

/* Valgrind puts the program low in memory, and itself at a fixed address not far above. */
enum { MOST_STATIC_MEGABYTES = 1470 };

static gboolean check_image(Elf *elf, const char *program, GError **error)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return TRUE; /* a script */
    if (header.e_machine != EM_X86_64 || gelf_getclass(elf) != ELFCLASS64)
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: is not a 64-bit x86 program, which the exact engine needs",
                           program);
    uint64_t bytes = 0;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        bytes += segment.p_type == PT_LOAD ? segment.p_memsz : 0;
    return bytes / 1000000 < MOST_STATIC_MEGABYTES ||
           graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "%s: has %" G_GUINT64_FORMAT " MB of code and static data, and Valgrind "
                       "has room for %d; make its arrays smaller, or allocate them",
                       program, bytes / 1000000, MOST_STATIC_MEGABYTES);
}

gboolean exact_program_check(const char *program, GError **error)
{
    if (*EXACT_OBSTACLE)
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "this build has no exact engine (%s); configure and build again",
                           EXACT_OBSTACLE);
    if (launcher_is_known(program))
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "that would analyse the launcher; put it first: "
                           "%s -n 2 oddrank exact ./app",
                           program);
    g_autofree char *path = g_find_program_in_path(program);
    if (!path)
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: no such program, or it is not executable", program);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return graphs_fail_errno(error, program, "read");
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    gboolean can_run = check_image(elf, program, error);
    elf_end(elf);
    close(file);
    return can_run;
}
