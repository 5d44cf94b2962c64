/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/endings.h"

#include <pub_tool_stacktrace.h>

#include "plugin/exact/decode.h"
#include "plugin/exact/engine.h"
#include "plugin/exact/record.h"
#include "plugin/exact/threads.h"

enum { FRAME_LIMIT = 128, MAIN_THREAD = 1 };

struct event {
    struct record_ending ending;
    bool keeps_mpi; /* its frames may hold the cause */
    size_t frame_count;
    Addr frames[FRAME_LIMIT];
};

static struct event last_signal, last_fault;
static Addr undecodable;
static bool is_dying;

static void capture(struct event *event, ThreadId thread, enum record_ending_kind kind, int code)
{
    int tid = thread == MAIN_THREAD ? record_header.pid : VG_(gettid)();
    event->ending =
        (struct record_ending){.kind = kind, .code = code, .tid = tid, .when = record_now()};
    event->frame_count = VG_(get_StackTrace)(thread, event->frames, FRAME_LIMIT, NULL, NULL, 0);
}

/* The first ending counts. Valgrind gives a caller's address as that of its call's last byte. */
static void publish(const struct event *event)
{
    if (record_header.ending.kind)
        return;
    record_header.ending = event->ending;
    size_t count = VG_MIN(event->frame_count, 1);
    /* Past the outermost frame, Valgrind takes whatever lies on the stack. */
    while (count < event->frame_count && code_at(event->frames[count]).module)
        count++;
    record_ref *path = &record_header.ending.path;
    while (count--) {
        /* Ranks that wait in one call are then in one place. */
        const char *call = event->keeps_mpi ? NULL : routine_mpi_name_around(event->frames[count]);
        if (call) {
            *path = record_call_frame(*path, call);
            return;
        }
        *path = record_code(*path, RECORD_FRAME_INSTRUCTION, code_at(event->frames[count]));
    }
}

static void end_here(ThreadId thread, enum record_ending_kind kind, int code)
{
    struct event event;
    capture(&event, thread, kind, code);
    event.keeps_mpi = kind == RECORD_ENDING_EXIT;
    publish(&event);
}

void endings_on_exit(ThreadId thread, int status)
{
    end_here(thread, RECORD_ENDING_EXIT, status & 0xff);
}

void endings_on_thread_exit(ThreadId thread, int status)
{
    if (threads_alive() == 1)
        endings_on_exit(thread, status);
}

static void on_init(void)
{
    record_header.flags |= RECORD_USES_MPI | RECORD_INITIALIZED;
}

static void on_finalize(void)
{
    record_header.flags |= RECORD_FINALIZED;
}

static void on_abort(void)
{
    ThreadId thread = VG_(get_running_tid)();
    end_here(thread, RECORD_ENDING_ABORT, (int)register_argument(thread, 1));
    engine_finish(); /* the launcher may answer with SIGKILL */
}

endings_hook endings_hook_at(Addr address)
{
    const char *name = routine_mpi_name(address);
    if (!name)
        return NULL;
    if (VG_STREQ(name, "MPI_Init") || VG_STREQ(name, "MPI_Init_thread"))
        return on_init;
    if (VG_STREQ(name, "MPI_Finalize"))
        return on_finalize;
    return VG_STREQ(name, "MPI_Abort") ? on_abort : NULL;
}

/* Valgrind tells tools of no signal that kills, but it offers every signal to its debugger
 * interface. The linker routes that call through here. */
Bool __real_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId thread);
Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId thread);
const HChar *VG_(signame)(Int number);

static void note_signal(const vki_siginfo_t *info, ThreadId thread)
{
    int number = info->si_signo;
    struct record_ending *ending = &last_signal.ending;
    /* The kernel gives another process's signal to any thread that is idle, such as MPI's. */
    bool is_from_outside = info->si_code <= 0 && info->_sifields._kill._pid != record_header.pid;
    capture(&last_signal, is_from_outside && thread_is_alive(MAIN_THREAD) ? MAIN_THREAD : thread,
            RECORD_ENDING_SIGNAL, number);
    last_signal.keeps_mpi = !is_from_outside;
    ending->signal_code = info->si_code;
    VG_(strlcpy)(ending->text, VG_(signame)(number), sizeof ending->text);
    if (info->si_code <= 0) {
        ending->sender_pid = info->_sifields._kill._pid;
    } else if (number == VKI_SIGSEGV || number == VKI_SIGBUS || number == VKI_SIGFPE ||
               number == VKI_SIGILL) {
        ending->fault_address = (Addr)info->_sifields._sigfault._addr;
        last_fault = last_signal;
    }
}

Bool __wrap_vgPlain_gdbserver_report_signal(vki_siginfo_t *info, ThreadId thread)
{
    if (!is_dying)
        note_signal(info, thread);
    return __real_vgPlain_gdbserver_report_signal(info, thread);
}

/* More signals may come while a fatal one ends the threads. */
void __real_vgPlain_nuke_all_threads_except(ThreadId survivor, Int reason);
void __wrap_vgPlain_nuke_all_threads_except(ThreadId survivor, Int reason);

void __wrap_vgPlain_nuke_all_threads_except(ThreadId survivor, Int reason)
{
    is_dying = true;
    __real_vgPlain_nuke_all_threads_except(survivor, reason);
}

void endings_note_undecodable(Addr address)
{
    undecodable = address;
}

static void explain_illegal_instruction(Addr address)
{
    enum { EVEX_PREFIX = 0x62, SHOWN_BYTES = 4 };
    const uint8_t *bytes = (const uint8_t *)address;
    if (address != undecodable || !VG_(am_is_valid_for_client)(address, SHOWN_BYTES, VKI_PROT_READ))
        return;
    bool is_deliberate_trap = bytes[0] == 0x0f && bytes[1] == 0x0b;
    if (!is_deliberate_trap)
        say("Valgrind cannot run the %sinstruction %02x %02x %02x %02x... at %s. The results "
            "up to there are kept. Build that code with -march=x86-64-v3 in place of "
            "-march=native, "
            "or sample it as it is, with `oddrank run --watch` and dead-stores, silent-stores or "
            "silent-loads",
            bytes[0] == EVEX_PREFIX ? "AVX-512 " : "", bytes[0], bytes[1], bytes[2], bytes[3],
            VG_(describe_IP)(VG_(current_DiEpoch)(), address, NULL));
}

void endings_finish(void)
{
    if (record_header.ending.kind || !last_signal.ending.kind)
        return;
    /* A handler, such as MPI's, may print a backtrace and then raise the fault's signal again. */
    bool is_raised_again = last_signal.ending.sender_pid == record_header.pid &&
                           last_signal.ending.code == last_fault.ending.code;
    const struct event *cause = is_raised_again ? &last_fault : &last_signal;
    if (cause->ending.code == VKI_SIGILL)
        explain_illegal_instruction(cause->frames[0]);
    publish(cause);
}
