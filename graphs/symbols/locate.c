#include "graphs/symbols/locate.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "graphs/base/inputs.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct {
    char *path;
    int descriptor;
    struct stat status;
    Elf *elf;
} candidate;

static void candidate_free(candidate *file)
{
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->path);
    g_free(file);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(candidate, candidate_free)

/* NULL unless it is an ELF file. A record may name anything, and opening a device can act on it. */
static candidate *candidate_open(const char *folder, const char *name)
{
    g_autoptr(candidate) file = g_new0(candidate, 1);
    file->path = g_build_filename(folder, name, NULL);
    file->descriptor = -1;
    if (stat(file->path, &file->status) != 0 || !S_ISREG(file->status.st_mode) ||
        (file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC)) < 0)
        return NULL;
    inputs_note(file->path);
    file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP, NULL);
    return elf_kind(file->elf) == ELF_K_ELF ? g_steal_pointer(&file) : NULL;
}

static bool has_section(Elf *elf, const char *wanted)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), wanted) == 0)
            return true;
    return false;
}

static bool has_dwarf(Elf *elf)
{
    return has_section(elf, ".debug_info") || has_section(elf, ".zdebug_info");
}

static bool has_names(Elf *elf)
{
    return has_dwarf(elf) || has_section(elf, ".symtab");
}

static bool is_build(const candidate *file, const struct record_module *module)
{
    const void *id;
    if (module->build_id_size)
        return dwelf_elf_gnu_build_id(file->elf, &id) == module->build_id_size &&
               memcmp(id, module->build_id, module->build_id_size) == 0;
    const struct timespec *time = &file->status.st_mtim;
    return (uint64_t)file->status.st_size == module->file_size &&
           time->tv_sec * UINT64_C(1000000000) + time->tv_nsec == module->modified_unix_ns;
}

/* The CRC-32 that .gnu_debuglink holds. */
static uint32_t checksum(Elf *elf)
{
    uint32_t table[256];
    for (uint32_t byte = 0; byte < G_N_ELEMENTS(table); byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < size; i++)
        sum = sum >> 8 ^ table[(uint8_t)(sum ^ (uint8_t)bytes[i])];
    return ~sum;
}

char *format_build_id(const struct record_module *module)
{
    static const char digits[] = "0123456789abcdef";
    char *text = g_malloc0(2 * (size_t)module->build_id_size + 1);
    for (size_t i = 0; i < module->build_id_size; i++) {
        text[2 * i] = digits[module->build_id[i] >> 4];
        text[2 * i + 1] = digits[module->build_id[i] & 15];
    }
    return text;
}

static GPtrArray *list_folders(const char *path, const char *job_folder)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    const char *setting = g_getenv("ODDRANK_SYMBOL_PATH");
    g_auto(GStrv) chosen = g_strsplit(setting ? setting : "", ":", -1);
    for (char **folder = chosen; *folder; folder++)
        if (**folder)
            g_ptr_array_add(folders, g_strdup(*folder));
    g_ptr_array_add(folders, g_strdup(job_folder));
    char *home = g_path_get_dirname(path);
    g_ptr_array_add(folders, home);
    g_ptr_array_add(folders, g_build_filename(home, ".debug", NULL));
    g_ptr_array_add(folders, g_build_filename(SYSTEM_DEBUG_FOLDER, home, NULL));
    g_ptr_array_add(folders, g_strdup(SYSTEM_DEBUG_FOLDER));
    return folders;
}

static int count_detail(const candidate *file)
{
    return has_dwarf(file->elf) + has_names(file->elf);
}

/* Keeps in *best the first file of this build with DWARF, or failing that the first with a symbol
 * table. */
static void search(const GPtrArray *folders, const char *name, const struct record_module *module,
                   candidate **best)
{
    for (guint i = 0; i < folders->len && !(*best && has_dwarf((*best)->elf)); i++) {
        g_autoptr(candidate) file = candidate_open(folders->pdata[i], name);
        if (file && is_build(file, module) &&
            (!*best || count_detail(file) > count_detail(*best))) {
            g_clear_pointer(best, candidate_free);
            *best = g_steal_pointer(&file);
        }
    }
}

/* For a binary with no build id, only a debug file with the link's checksum counts. */
static char *search_by_checksum(const GPtrArray *folders, const char *name, uint32_t wanted)
{
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(candidate) file = candidate_open(folders->pdata[i], name);
        if (file && has_names(file->elf) && checksum(file->elf) == wanted)
            return g_strdup(file->path);
    }
    return NULL;
}

char *locate_names(const struct record_module *module, const char *path, const char *job_folder)
{
    elf_version(EV_CURRENT);
    g_autoptr(GPtrArray) folders = list_folders(path, job_folder);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(candidate) best = NULL;
    search(folders, name, module, &best);

    GElf_Word sum = 0;
    g_autofree char *link = best ? g_strdup(dwelf_elf_gnu_debuglink(best->elf, &sum)) : NULL;
    if (module->build_id_size) {
        g_autofree char *id = format_build_id(module);
        g_autofree char *by_id = g_strdup_printf(".build-id/%.2s/%s.debug", id, id + 2);
        g_autofree char *by_name = g_strconcat(name, ".debug", NULL);
        search(folders, by_id, module, &best);
        search(folders, link ? link : by_name, module, &best);
    } else if (link && !has_dwarf(best->elf)) {
        char *found = search_by_checksum(folders, link, sum);
        if (found)
            return found;
    }
    return best ? g_strdup(best->path) : NULL;
}

char *locate_code(const struct record_module *module, const char *path, const char *job_folder)
{
    elf_version(EV_CURRENT);
    g_autoptr(GPtrArray) folders = list_folders(path, job_folder);
    g_autofree char *name = g_path_get_basename(path);
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(candidate) file = candidate_open(folders->pdata[i], name);
        if (file && is_build(file, module) && has_section(file->elf, ".text"))
            return g_strdup(file->path);
    }
    return NULL;
}
