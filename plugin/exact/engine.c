/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/engine.h"

#include "config.h"

#include "plugin/exact/analysis.h"
#include "plugin/exact/endings.h"
#include "plugin/exact/heap.h"
#include "plugin/exact/instrument.h"
#include "plugin/exact/record.h"

#include <pub_tool_options.h>
#include <pub_tool_vkiscnums.h>

enum { EXIT_ERROR = 2 };

static const struct analysis *const known[] = {
    &footprint_analysis,
    &functions_analysis,
    &waste_analysis,
    &arrays_analysis,
};

const struct analysis *analyses[COUNT_OF(known) + 1];
unsigned analyses_needs;
unsigned merge_span;

uint64_t trace_buffer[TRACE_SLOTS + TRACE_SPARE_SLOTS];
uint64_t *trace_cursor = trace_buffer;

static bool is_finished;

void say(const char *format, ...)
{
    char message[VKI_PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    VG_(vsnprintf)(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++)
        if ((uint8_t)*at < ' ' || *at == 0x7f || ((uint8_t)*at == 0xc2 && (uint8_t)at[1] < 0xa0))
            *at = '?';
    VG_(printf)("oddrank: %s\n", message);
}

void trace_flush(void)
{
    if (trace_cursor == trace_buffer)
        return;
    TELL_ANALYSES(consume, trace_buffer, trace_cursor);
    trace_cursor = trace_buffer;
}

static void stop_analyses(ThreadId thread)
{
    analyses[0] = NULL;
    is_finished = true;
}

void engine_finish(void)
{
    if (is_finished)
        return;
    trace_flush();
    threads_leave_all();
    TELL_ANALYSES(finish, );
    stop_analyses(VG_INVALID_THREADID);
    endings_finish();
    record_save();
}

/* ---- What Valgrind tells ---- */

static void on_resume(ThreadId thread, ULong blocks_run)
{
    threads_switch(thread);
}

static void on_pause(ThreadId thread, ULong blocks_run)
{
    trace_flush();
}

static void on_signal(ThreadId thread, Int number, Bool uses_signal_stack)
{
    trace_flush();
    threads_on_signal(thread, uses_signal_stack);
}

/* A search of PATH tries files that are not there, or cannot be run. */
static void on_exec(ThreadId thread, const char *path)
{
    struct vg_stat status;
    if (is_finished || sr_isError(VG_(stat)(path, &status)) || !VKI_S_ISREG(status.mode) ||
        !(status.mode & (VKI_S_IXUSR | VKI_S_IXGRP | VKI_S_IXOTH)))
        return;
    say("the program replaces itself with %s, which is not analysed; put `oddrank exact` directly "
        "before that one",
        path);
    endings_on_exit(thread, 0);
    engine_finish();
}

/* Valgrind would panic, and the results would be lost. */
static void on_new_thread(ThreadId parent)
{
    if (threads_alive() < VG_N_THREADS - 1)
        return;
    say("the program wants more than %u threads at once; raise --max-threads. The results up to "
        "here are kept",
        VG_N_THREADS - 1);
    endings_on_exit(parent, EXIT_ERROR);
    engine_finish();
    VG_(exit)(EXIT_ERROR);
}

static void before_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    TELL_ANALYSES(system_call, number);
    if (number == __NR_exit_group)
        endings_on_exit(thread, (int)arguments[0]);
    else if (number == __NR_exit)
        endings_on_thread_exit(thread, (int)arguments[0]);
    else if (number == __NR_clone && arguments[0] & VKI_CLONE_THREAD)
        on_new_thread(thread);
    else if (number == __NR_execve)
        on_exec(thread, (const char *)arguments[0]);
}

static void after_system_call(ThreadId thread, UInt number, UWord *arguments, UInt count,
                              SysRes result)
{
}

/* The program may pass any range, and be refused. */
static void on_kernel_read(CorePart part, ThreadId thread, const HChar *what, Addr address,
                           SizeT size)
{
    if (VG_(am_is_valid_for_client)(address, size, VKI_PROT_NONE))
        TELL_ANALYSES(kernel_read, address, size);
}

static void on_kernel_read_string(CorePart part, ThreadId thread, const HChar *what, Addr address)
{
    for (Addr end = address;; end++) {
        bool is_new_page = end == address || VG_IS_PAGE_ALIGNED(end);
        if (is_new_page && !VG_(am_is_valid_for_client)(end, 1, VKI_PROT_READ))
            return;
        if (!*(const char *)end) {
            TELL_ANALYSES(kernel_read, address, end + 1 - address);
            return;
        }
    }
}

static void on_kernel_write(CorePart part, ThreadId thread, Addr address, SizeT size)
{
    trace_flush();
    if (part == Vg_CoreSysCall) {
        threads_switch(thread); /* others may have run while it was blocked */
        TELL_ANALYSES(kernel_write, address, size);
    }
}

static void on_unmap(Addr address, SizeT size)
{
    if (modules_unload(address, size))
        routines_unload();
    TELL_ANALYSES(unmap, address, size);
}

static void on_map(Addr address, SizeT size, Bool reads, Bool writes, Bool runs, ULong debug_info)
{
    TELL_ANALYSES(unmap, address, size);
}

/* ---- The tool ---- */

static IRSB *on_translate(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                          const VexGuestExtents *extents, const VexArchInfo *host,
                          IRType guest_word, IRType host_word)
{
    return instrument(in, layout);
}

static void start(void)
{
    if (!options.record) {
        say("this is a part of `oddrank exact`; run that");
        VG_(exit)(EXIT_ERROR);
    }
    record_start();
    if (!record_save())
        VG_(exit)(EXIT_ERROR);
    analyses_needs = options.own_code ? NEED_PATHS : 0;
    for (size_t i = 0, count = 0; i < COUNT_OF(known); i++)
        if (known[i]->start(&analyses_needs))
            analyses[count++] = known[i];
    if (analyses[1])
        merge_span = 0;
    if (analyses_needs & NEED_PATHS)
        threads_follow();
    if (analyses_needs & NEED_HEAP)
        heap_follow();
}

static void on_end(Int status)
{
    engine_finish();
}

static void introduce(void)
{
    VG_(details_name)("oddrank");
    VG_(details_version)(PACKAGE_VERSION);
    VG_(details_description)("the exact engine");
    VG_(details_copyright_author)("Licensed under the GNU GPL, version 2 or later.");
    VG_(details_bug_reports_to)("the maintainers of oddrank");
    VG_(details_avg_translation_sizeB)(300);
    VG_(basic_tool_funcs)(start, on_translate, on_end);
    options_register();

    /* Then a superblock is consecutive code, and every call ends one. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;

    VG_(needs_syscall_wrapper)(before_system_call, after_system_call);
    VG_(track_start_client_code)(on_resume);
    VG_(track_stop_client_code)(on_pause);
    VG_(track_pre_deliver_signal)(on_signal);
    VG_(track_pre_mem_read)(on_kernel_read);
    VG_(track_pre_mem_read_asciiz)(on_kernel_read_string);
    VG_(track_post_mem_write)(on_kernel_write);
    VG_(track_new_mem_mmap)(on_map);
    VG_(track_die_mem_munmap)(on_unmap);
    VG_(track_die_mem_brk)(on_unmap);
    VG_(atfork)(NULL, NULL, stop_analyses); /* the record is the parent's */
}

VG_DETERMINE_INTERFACE_VERSION(introduce)
