/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/record.h"

#include "plugin/exact/options.h"

enum { NS_PER_SECOND = 1000000000, VALUE_LIMIT = 64, SPILL_SIZE = 1 << 18 };

struct record_header record_header;
static XArray *sections; /* the bytes that follow those in the draft */
static char draft[VKI_PATH_MAX + 32];
static size_t spilled;
static bool has_failed;
static Word last_section = -1;
static bool is_full;

record_ticks record_now(void)
{
    struct vki_timespec now;
    VG_(clock_gettime)(&now, VKI_CLOCK_REALTIME);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static record_ref used(void)
{
    return sizeof record_header + spilled + VG_(sizeXA)(sections);
}

static int open_draft(void)
{
    enum { NO_FOLLOW = 0400000 }; /* O_NOFOLLOW on x86-64, which Valgrind's headers lack */
    char target;
    if (VG_(readlink)(VG_(dirname)(options.record), &target, 1) >= 0)
        return -1;
    return VG_(fd_open)(draft, VKI_O_WRONLY | VKI_O_CREAT | NO_FOLLOW, options.permissions);
}

static void write_draft(size_t offset, const void *bytes, size_t size)
{
    int file = open_draft();
    has_failed |= file < 0 || VG_(lseek)(file, (Off64T)offset, VKI_SEEK_SET) < 0;
    for (size_t done = 0; done < size && !has_failed;) {
        Int written = VG_(write)(file, (const char *)bytes + done, (Int)(size - done));
        has_failed = written <= 0;
        done += written;
    }
    if (file >= 0)
        VG_(close)(file);
}

static void write_sections(void)
{
    write_draft(sizeof record_header + spilled, VG_(indexXA)(sections, 0), VG_(sizeXA)(sections));
}

/* Results can be as large as all else that the engine holds. A forked child must write nothing. */
static void spill(void)
{
    if (VG_(getpid)() == record_header.pid)
        write_sections();
    spilled += VG_(sizeXA)(sections);
    VG_(dropTailXA)(sections, VG_(sizeXA)(sections));
    last_section = -1;
}

static record_ref add_section(enum record_section_type type, size_t entry_size, const void *content,
                              size_t size)
{
    struct record_section section = {type, entry_size, sizeof section};
    is_full |= used() + sizeof section + size > RECORD_SIZE_LIMIT;
    if (is_full)
        return 0;
    if (VG_(sizeXA)(sections) > SPILL_SIZE)
        spill();
    struct record_section *last = last_section < 0 ? NULL : VG_(indexXA)(sections, last_section);
    if (!last || type == RECORD_TEXT || last->type != type || last->entry_size != entry_size)
        last_section = VG_(addBytesToXA)(sections, &section, sizeof section);
    ((struct record_section *)VG_(indexXA)(sections, last_section))->size += size;
    return sizeof record_header + spilled + VG_(addBytesToXA)(sections, content, (Word)size);
}

record_ref record_add(enum record_section_type type, const void *entry, size_t size)
{
    return add_section(type, size, entry, size);
}

record_ref record_text(const char *text)
{
    enum { LENGTH_LIMIT = 32768 };
    size_t length = VG_(strnlen)(text, LENGTH_LIMIT);
    size_t size = VG_ROUNDUP(sizeof(struct record_text) + length + 1, RECORD_ALIGNMENT);
    struct record_text *entry = new_zeroed(size);
    entry->size = length + 1;
    VG_(memcpy)(entry->bytes, text, length);
    record_ref reference = record_add(RECORD_TEXT, entry, size);
    VG_(free)(entry);
    return reference;
}

record_ref record_module(struct module *module)
{
    if (module && !module->written) {
        module->identity.path = record_text(module->path);
        module->written = record_add(RECORD_MODULES, &module->identity, sizeof module->identity);
    }
    return module ? module->written : 0;
}

static record_ref add_frame(struct record_frame frame)
{
    return record_add(RECORD_FRAMES, &frame, sizeof frame);
}

record_ref record_code(record_ref callers, enum record_frame_kind kind, struct code code)
{
    return add_frame((struct record_frame){
        .kind = kind,
        .parent = callers,
        .object = record_module(code.module),
        .address = code.module ? code.address - code.module->identity.bias : 0});
}

record_ref record_mark(const char *tag)
{
    return add_frame((struct record_frame){.kind = RECORD_FRAME_MARK, .object = record_text(tag)});
}

record_ref record_callers(struct path *path)
{
    if (path->origin == PATH_START || path->written)
        return path->written;
    record_ref outer = path->parent ? record_callers(path->parent)
                                    : add_frame((struct record_frame){.kind = RECORD_FRAME_CUT});
    enum record_frame_kind kind =
        path->origin == PATH_SIGNAL ? RECORD_FRAME_INSTRUCTION : RECORD_FRAME_RETURN;
    return path->written = record_code(outer, kind, path->site);
}

record_ref record_instruction(struct path *path, struct code instruction)
{
    return record_code(record_callers(path), RECORD_FRAME_INSTRUCTION, instruction);
}

record_ref record_entry(struct path *path)
{
    return record_code(record_callers(path), RECORD_FRAME_ENTRY, path->routine->entry);
}

record_ref record_call_frame(record_ref callers, const char *mpi_name)
{
    return add_frame((struct record_frame){
        .kind = RECORD_FRAME_CALL, .parent = callers, .object = record_text(mpi_name)});
}

record_ref record_mpi_call(struct path *path)
{
    return record_call_frame(record_callers(path), path->routine->mpi_name);
}

uint32_t record_metric(const char *name, enum record_unit unit, enum record_combine across_paths,
                       enum record_combine across_ranks)
{
    static uint32_t count;
    struct record_metric metric = {++count, unit, across_paths, across_ranks, false, ""};
    VG_(strlcpy)(metric.name, name, sizeof metric.name);
    record_add(RECORD_METRICS, &metric, sizeof metric);
    return count;
}

void record_values(uint32_t first_metric, record_ref path, record_ref second_path,
                   const int64_t *values, size_t count)
{
    struct {
        uint32_t first_metric;
        record_ref thread, path, second_path;
        int64_t values[VALUE_LIMIT];
    } row;
    _Static_assert(sizeof row - sizeof row.values == sizeof(struct record_values), "its head");
    tl_assert(count <= VALUE_LIMIT);
    row.first_metric = first_metric;
    row.thread = 0;
    row.path = path;
    row.second_path = second_path;
    VG_(memcpy)(row.values, values, count * sizeof *values);
    record_add(RECORD_VALUES, &row, sizeof(struct record_values) + count * sizeof *values);
}

void record_start(void)
{
    sections = VG_(newXA)(VG_(malloc), "oddrank", VG_(free), 1);
    VG_(snprintf)(draft, sizeof draft, "%s/.rank-%d", VG_(dirname)(options.record), options.rank);
    uint64_t now = record_now();
    record_header = (struct record_header){.byte_order = RECORD_BYTE_ORDER,
                                           .version = RECORD_VERSION,
                                           .header_size = sizeof record_header,
                                           .flags = RECORD_SNAPSHOT,
                                           .rank = options.rank,
                                           .world_size = options.ranks,
                                           .pid = VG_(getpid)(),
                                           .heartbeat_interval_ms = UINT32_MAX,
                                           .start_unix_ns = now,
                                           .start = now,
                                           .ticks_per_second = NS_PER_SECOND,
                                           .command = record_text(options.command)};
    VG_(memcpy)(record_header.magic, RECORD_MAGIC, RECORD_MAGIC_SIZE);
    VG_(strlcpy)(record_header.job, options.job, sizeof record_header.job);
    VG_(strlcpy)(record_header.host, options.host, sizeof record_header.host);
}

bool record_save(void)
{
    record_header.used = used();
    record_header.heartbeat = record_header.heartbeat_unix_ns = record_now();
    write_sections();
    write_draft(0, &record_header, sizeof record_header);
    if (has_failed || VG_(rename)(draft, options.record) != 0) {
        VG_(unlink)(draft);
        say("%s: cannot be written; check that its folder exists and has room", options.record);
        return false;
    }
    if (is_full)
        say("%s has reached 1 GiB, and lacks some of the results", options.record);
    return true;
}
