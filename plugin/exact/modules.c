/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/modules.h"

#include <elf.h>

enum { SEGMENT_LIMIT = 64, NOTES_LIMIT = 4096 };

static struct module *loaded;

static bool read_at(int file, uint64_t offset, void *bytes, size_t size)
{
    return VG_(lseek)(file, (Off64T)offset, VKI_SEEK_SET) >= 0 &&
           VG_(read)(file, bytes, (Int)size) == (Int)size;
}

static void read_build_id(int file, const Elf64_Phdr *segment, struct record_module *identity)
{
    _Alignas(Elf64_Nhdr) char notes[NOTES_LIMIT];
    size_t end = VG_MIN(segment->p_filesz, sizeof notes);
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    if (!read_at(file, segment->p_offset, notes, end))
        return;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= end;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        size_t content = VG_ROUNDUP(at + sizeof *note + note->n_namesz, alignment);
        at = VG_ROUNDUP(content + note->n_descsz, alignment);
        if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            has_prefix((const char *)(note + 1), "GNU") && note->n_descsz <= RECORD_BUILD_ID_MAX) {
            identity->build_id_size = note->n_descsz;
            VG_(memcpy)(identity->build_id, notes + content, note->n_descsz);
        }
    }
}

/* `offset` is where in the file the code at `address` lies. */
static bool identify(int file, Addr address, uint64_t offset, struct record_module *identity)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[SEGMENT_LIMIT];
    struct vg_stat status;
    if (!read_at(file, 0, &header, sizeof header) ||
        VG_(memcmp)(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > SEGMENT_LIMIT ||
        !read_at(file, header.e_phoff, segments, header.e_phnum * sizeof *segments) ||
        VG_(fstat)(file, &status) != 0)
        return false;
    uint64_t lowest = UINT64_MAX, highest = 0;
    bool is_placed = false;
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_NOTE)
            read_build_id(file, segment, identity);
        if (segment->p_type != PT_LOAD)
            continue;
        lowest = VG_MIN(lowest, VG_PGROUNDDN(segment->p_vaddr));
        highest = VG_MAX(highest, segment->p_vaddr + segment->p_memsz);
        if (offset - segment->p_offset < segment->p_filesz) {
            identity->bias = address - (segment->p_vaddr + offset - segment->p_offset);
            is_placed = true;
        }
    }
    identity->start = identity->bias + lowest;
    identity->end = identity->bias + highest;
    if (!identity->build_id_size) {
        identity->file_size = (uint64_t)status.size;
        identity->modified_unix_ns = status.mtime * 1000000000 + status.mtime_nsec;
    }
    return is_placed;
}

static struct module *load(Addr address)
{
    const NSegment *mapping = VG_(am_find_nsegment)(address);
    const char *path = mapping && mapping->kind == SkFileC ? VG_(am_get_filename)(mapping) : NULL;
    int file = path ? VG_(fd_open)(path, VKI_O_RDONLY, 0) : -1;
    if (file < 0)
        return NULL;
    struct record_module identity = {0};
    bool is_known = identify(file, address, address - mapping->start + mapping->offset, &identity);
    VG_(close)(file);
    if (!is_known)
        return NULL;
    struct module *module = new_permanent(sizeof *module);
    *module = (struct module){.next = loaded,
                              .path = VG_(strdup)("oddrank", path),
                              .kind = library_kind_of(path),
                              .identity = identity};
    return loaded = module;
}

static bool holds(const struct module *module, Addr address)
{
    return !module->is_unloaded && address >= module->identity.start &&
           address < module->identity.end;
}

struct code code_at(Addr address)
{
    static struct module *latest;
    if (!latest || !holds(latest, address))
        for (latest = loaded; latest && !holds(latest, address);)
            latest = latest->next;
    if (!latest)
        latest = load(address);
    return (struct code){latest, address};
}

bool modules_unload(Addr start, size_t size)
{
    bool has_any = false;
    for (struct module **link = &loaded; *link;) {
        struct module *module = *link;
        if (module->identity.start - start < size) {
            has_any = module->is_unloaded = true;
            *link = module->next;
        } else {
            link = &module->next;
        }
    }
    return has_any;
}
