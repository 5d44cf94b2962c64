/* Released fields never move. A failure here means that old records could no longer be read. */
#include "plugin/record/format_blockers.h"
#include "tests/io/unit.h"

#include "plugin/record/format_epochs.h"
#include "plugin/record/format_exceptions.h"
#include "plugin/record/format_handles.h"
#include "plugin/record/format_limits.h"
#include "plugin/record/format_messages.h"
#include "plugin/record/format_misuses.h"
#include "plugin/record/format_output.h"
#include "plugin/record/format_reductions.h"

struct field {
    const char *name;
    size_t offset;
    size_t size;
    size_t released_offset;
    size_t released_size;
};

#define FIELD(type, member, offset, size)                                                          \
    {                                                                                              \
#type "." #member, offsetof(struct record_##type, member),                                 \
            sizeof((struct record_##type *)0)->member, offset, size                                \
    }
#define WHOLE(type, size)                                                                          \
    {                                                                                              \
#type, 0, sizeof(struct record_##type), 0, size                                            \
    }

static const struct field fields[] = {
    WHOLE(stamp, 24),
    FIELD(stamp, end, 0, 8),
    FIELD(stamp, progress, 8, 8),
    FIELD(stamp, when, 16, 8),

    WHOLE(output, 3032),
    FIELD(output, stream, 0, 4),
    FIELD(output, abort_message, 4, 4),
    FIELD(output, size, 8, 8),
    FIELD(output, burst, 16, 8),
    FIELD(output, held_at, 24, 8),
    FIELD(output, held_size, 32, 4),
    FIELD(output, stamp_count, 36, 4),
    FIELD(output, stamps, 40, 240),
    FIELD(output, tail, 280, 1536),
    FIELD(output, opening, 1816, 608),
    FIELD(output, held, 2424, 608),

    WHOLE(ending, 168),
    FIELD(ending, kind, 0, 4),
    FIELD(ending, code, 4, 4),
    FIELD(ending, signal_code, 8, 4),
    FIELD(ending, sender_pid, 12, 4),
    FIELD(ending, tid, 16, 4),
    FIELD(ending, path, 20, 4),
    FIELD(ending, when, 24, 8),
    FIELD(ending, fault_address, 32, 8),
    FIELD(ending, text, 40, 128),
    WHOLE(handles, 48),
    FIELD(handles, kind, 0, 4),
    FIELD(handles, path, 4, 4),
    FIELD(handles, count, 8, 8),
    FIELD(handles, rounds, 16, 8),
    FIELD(handles, grown_at, 24, 8),
    FIELD(handles, is_short, 32, 4),
    FIELD(handles, overwriter, 36, 4),
    FIELD(handles, rival, 40, 4),
    WHOLE(misuse, 168),
    FIELD(misuse, kind, 0, 4),
    FIELD(misuse, path, 4, 4),
    FIELD(misuse, other_path, 8, 4),
    FIELD(misuse, count, 16, 8),
    FIELD(misuse, last, 24, 8),
    FIELD(misuse, values, 32, 24),
    FIELD(misuse, text, 56, 112),
    WHOLE(reduction, 128),
    FIELD(reduction, path, 0, 4),
    FIELD(reduction, operation, 4, 1),
    FIELD(reduction, count, 5, 1),
    FIELD(reduction, flags, 6, 2),
    FIELD(reduction, communicator, 8, 8),
    FIELD(reduction, position, 16, 8),
    FIELD(reduction, same_inputs, 24, 4),
    FIELD(reduction, same_results, 28, 4),
    FIELD(reduction, inputs, 32, 32),
    FIELD(reduction, results, 64, 32),
    FIELD(reduction, bad_position, 96, 8),
    FIELD(reduction, bad_when, 104, 8),
    FIELD(reduction, bad_number, 112, 8),
    FIELD(reduction, inputs_since, 120, 8),
    WHOLE(losses, 32),
    FIELD(losses, calls, 0, 8),
    FIELD(losses, requests, 8, 8),
    FIELD(losses, communicators, 16, 8),
    FIELD(losses, messages, 24, 8),
    WHOLE(sampling, 16),
    FIELD(sampling, kind, 0, 4),
    FIELD(sampling, reserved, 4, 4),
    FIELD(sampling, period, 8, 8),
    WHOLE(header, 528),
    FIELD(header, magic, 0, 8),
    FIELD(header, byte_order, 8, 4),
    FIELD(header, version, 12, 4),
    FIELD(header, header_size, 16, 4),
    FIELD(header, flags, 20, 4),
    FIELD(header, used, 24, 4),
    FIELD(header, changes, 28, 4),
    FIELD(header, rank, 32, 4),
    FIELD(header, world_size, 36, 4),
    FIELD(header, pid, 40, 4),
    FIELD(header, heartbeat_interval_ms, 44, 4),
    FIELD(header, start_unix_ns, 48, 8),
    FIELD(header, start, 56, 8),
    FIELD(header, ticks_per_second, 64, 8),
    FIELD(header, heartbeat_unix_ns, 72, 8),
    FIELD(header, heartbeat, 80, 8),
    FIELD(header, progress, 88, 8),
    FIELD(header, idle_ns, 96, 8),
    FIELD(header, resident_bytes, 104, 8),
    FIELD(header, memory_used_bytes, 112, 8),
    FIELD(header, memory_limit_bytes, 120, 8),
    FIELD(header, lost, 128, 32),
    FIELD(header, ending, 160, 168),
    FIELD(header, command, 328, 4),
    FIELD(header, mpi_library, 332, 4),
    FIELD(header, job, 336, 64),
    FIELD(header, host, 400, 72),
    FIELD(header, run, 472, 32),
    FIELD(header, sampling, 504, 16),
    FIELD(header, process_start, 520, 8),
    WHOLE(section, 8),
    FIELD(section, type, 0, 2),
    FIELD(section, entry_size, 2, 2),
    FIELD(section, size, 4, 4),
    WHOLE(text, 4),
    FIELD(text, size, 0, 4),
    WHOLE(module, 80),
    FIELD(module, path, 0, 4),
    FIELD(module, build_id_size, 4, 4),
    FIELD(module, build_id, 8, 32),
    FIELD(module, bias, 40, 8),
    FIELD(module, start, 48, 8),
    FIELD(module, end, 56, 8),
    FIELD(module, file_size, 64, 8),
    FIELD(module, modified_unix_ns, 72, 8),
    WHOLE(frame, 32),
    FIELD(frame, kind, 0, 4),
    FIELD(frame, parent, 4, 4),
    FIELD(frame, object, 8, 4),
    FIELD(frame, call_class, 12, 4),
    FIELD(frame, address, 16, 8),
    FIELD(frame, writer_only, 24, 8),
    WHOLE(metric, 40),
    FIELD(metric, number, 0, 4),
    FIELD(metric, unit, 4, 1),
    FIELD(metric, across_paths, 5, 1),
    FIELD(metric, across_ranks, 6, 1),
    FIELD(metric, depends_on_timing, 7, 1),
    FIELD(metric, name, 8, 32),
    WHOLE(values, 16),
    FIELD(values, first_metric, 0, 4),
    FIELD(values, thread, 4, 4),
    FIELD(values, path, 8, 4),
    FIELD(values, second_path, 12, 4),
    WHOLE(arguments, 40),
    FIELD(arguments, communicator, 0, 8),
    FIELD(arguments, position, 8, 8),
    FIELD(arguments, bytes, 16, 8),
    FIELD(arguments, destination, 24, 4),
    FIELD(arguments, send_tag, 28, 4),
    FIELD(arguments, source, 32, 4),
    FIELD(arguments, receive_tag, 36, 4),
    WHOLE(call, 64),
    FIELD(call, path, 0, 4),
    FIELD(call, failed_poll, 4, 4),
    FIELD(call, start, 8, 8),
    FIELD(call, end, 16, 8),
    FIELD(call, arguments, 24, 40),
    WHOLE(thread, 2096),
    FIELD(thread, state, 0, 4),
    FIELD(thread, tid, 4, 4),
    FIELD(thread, call_count, 8, 8),
    FIELD(thread, progress, 16, 8),
    FIELD(thread, failed_polls, 24, 8),
    FIELD(thread, polling_since, 32, 8),
    FIELD(thread, polled_at, 40, 8),
    FIELD(thread, recent, 48, 2048),
    WHOLE(collective, 32),
    FIELD(collective, path, 0, 4),
    FIELD(collective, root, 4, 4),
    FIELD(collective, operation, 8, 4),
    FIELD(collective, reserved, 12, 4),
    FIELD(collective, agreed_bytes, 16, 8),
    FIELD(collective, hash, 24, 8),
    WHOLE(checkpoint, 16),
    FIELD(checkpoint, position, 0, 8),
    FIELD(checkpoint, hash, 8, 8),
    WHOLE(communicator, 2680),
    FIELD(communicator, kind, 0, 4),
    FIELD(communicator, freed, 4, 4),
    FIELD(communicator, id, 8, 8),
    FIELD(communicator, parent, 16, 8),
    FIELD(communicator, rank, 24, 4),
    FIELD(communicator, size, 28, 4),
    FIELD(communicator, first_member, 32, 4),
    FIELD(communicator, remote_size, 36, 4),
    FIELD(communicator, remote_first_member, 40, 4),
    FIELD(communicator, made_at, 44, 4),
    FIELD(communicator, name, 48, 64),
    FIELD(communicator, entered, 112, 8),
    FIELD(communicator, recent, 120, 2048),
    FIELD(communicator, checkpoints, 2168, 512),
    WHOLE(request, 72),
    FIELD(request, state, 0, 4),
    FIELD(request, path, 4, 4),
    FIELD(request, waiter, 8, 4),
    FIELD(request, reserved, 12, 4),
    FIELD(request, waiter_progress, 16, 8),
    FIELD(request, start, 24, 8),
    FIELD(request, arguments, 32, 40),
    WHOLE(traffic, 40),
    FIELD(traffic, messages, 0, 8),
    FIELD(traffic, bytes, 8, 8),
    FIELD(traffic, last_communicator, 16, 8),
    FIELD(traffic, last_bytes, 24, 8),
    FIELD(traffic, last_tag, 32, 4),
    FIELD(traffic, last_path, 36, 4),
    WHOLE(peer, 88),
    FIELD(peer, thread, 0, 4),
    FIELD(peer, world_rank, 4, 4),
    FIELD(peer, sent, 8, 40),
    FIELD(peer, received, 48, 40),
    WHOLE(blocker, 200),
    FIELD(blocker, kind, 0, 4),
    FIELD(blocker, tid, 4, 4),
    FIELD(blocker, path, 8, 4),
    FIELD(blocker, flags, 12, 4),
    FIELD(blocker, object, 16, 4),
    FIELD(blocker, holder, 20, 4),
    FIELD(blocker, amount, 24, 8),
    FIELD(blocker, holder_name, 32, 16),
    FIELD(blocker, name, 48, 152),

    WHOLE(run, 4),
    FIELD(run, element, 0, 1),
    FIELD(run, size, 1, 1),
    FIELD(run, count, 2, 2),
    WHOLE(channel, 72),
    FIELD(channel, flags, 0, 4),
    FIELD(channel, path, 4, 4),
    FIELD(channel, communicator, 8, 8),
    FIELD(channel, messages, 16, 8),
    FIELD(channel, first, 24, 8),
    FIELD(channel, last, 32, 8),
    FIELD(channel, world_rank, 40, 4),
    FIELD(channel, tag, 44, 4),
    FIELD(channel, tag_sum, 48, 4),
    FIELD(channel, ordinal, 52, 4),
    FIELD(channel, least_bytes, 56, 4),
    FIELD(channel, signature, 60, 12),
    WHOLE(side, 64),
    FIELD(side, flags, 0, 4),
    FIELD(side, path, 4, 4),
    FIELD(side, communicator, 8, 8),
    FIELD(side, first, 16, 8),
    FIELD(side, last, 24, 8),
    FIELD(side, bytes, 32, 8),
    FIELD(side, moments, 40, 8),
    FIELD(side, reserved, 48, 4),
    FIELD(side, signature, 52, 12),
    WHOLE(sighting, 48),
    FIELD(sighting, state, 0, 4),
    FIELD(sighting, tid, 4, 4),
    FIELD(sighting, path, 8, 4),
    FIELD(sighting, reserved, 12, 4),
    FIELD(sighting, when, 16, 8),
    FIELD(sighting, progress, 24, 8),
    FIELD(sighting, thread_name, 32, 16),
    WHOLE(task, 256),
    FIELD(task, state, 0, 4),
    FIELD(task, tid, 4, 4),
    FIELD(task, threads, 8, 8),
    FIELD(task, wall_ns, 16, 8),
    FIELD(task, user_ns, 24, 8),
    FIELD(task, kernel_ns, 32, 8),
    FIELD(task, runnable_ns, 40, 8),
    FIELD(task, mpi_ns, 48, 8),
    FIELD(task, involuntary_switches, 56, 8),
    FIELD(task, samples, 64, 24),
    FIELD(task, blocked_looks, 88, 24),
    FIELD(task, affinity, 112, 128),
    FIELD(task, name, 240, 16),
    WHOLE(setting, 8),
    FIELD(setting, text, 0, 4),
    FIELD(setting, reserved, 4, 4),
    WHOLE(work, 240),
    FIELD(work, calls, 0, 8),
    FIELD(work, instructions, 8, 8),
    FIELD(work, branches, 16, 8),
    FIELD(work, vector_instructions, 24, 8),
    FIELD(work, loads, 32, 8),
    FIELD(work, stores, 40, 8),
    FIELD(work, heap_bytes, 48, 8),
    FIELD(work, system_calls, 56, 8),
    FIELD(work, strides, 64, 96),
    FIELD(work, reuses, 160, 80),
    WHOLE(function, 312),
    FIELD(function, scope, 0, 4),
    FIELD(function, name, 4, 4),
    FIELD(function, module, 8, 4),
    FIELD(function, parent, 12, 4),
    FIELD(function, entry, 16, 8),
    FIELD(function, block_bits, 24, 1),
    FIELD(function, own_code, 25, 1),
    FIELD(function, reserved, 26, 6),
    FIELD(function, code_bytes, 32, 8),
    FIELD(function, code_ran_bytes, 40, 8),
    FIELD(function, stack_bytes, 48, 8),
    FIELD(function, heap_peak_bytes, 56, 8),
    FIELD(function, data_bytes, 64, 8),
    FIELD(function, work, 72, 240),
    WHOLE(fact, 48),
    FIELD(fact, kind, 0, 4),
    FIELD(fact, function, 4, 4),
    FIELD(fact, object, 8, 4),
    FIELD(fact, memory, 12, 4),
    FIELD(fact, start, 16, 8),
    FIELD(fact, end, 24, 8),
    FIELD(fact, from, 32, 8),
    FIELD(fact, count, 40, 8),
    WHOLE(sharer, 24),
    FIELD(sharer, number, 0, 4),
    FIELD(sharer, tid, 4, 4),
    FIELD(sharer, name, 8, 16),
    WHOLE(exchange, 40),
    FIELD(exchange, writer, 0, 4),
    FIELD(exchange, accessor, 4, 4),
    FIELD(exchange, volumes_ns, 8, 32),
    WHOLE(datum, 24),
    FIELD(datum, memory, 0, 4),
    FIELD(datum, path, 4, 4),
    FIELD(datum, offset, 8, 8),
    FIELD(datum, size, 16, 8),
    WHOLE(conflict, 144),
    FIELD(conflict, store, 0, 4),
    FIELD(conflict, access, 4, 4),
    FIELD(conflict, kind, 8, 4),
    FIELD(conflict, in_two_blocks, 12, 4),
    FIELD(conflict, stored, 16, 24),
    FIELD(conflict, accessed, 40, 24),
    FIELD(conflict, volume_ns, 64, 8),
    FIELD(conflict, sightings, 72, 8),
    FIELD(conflict, sharers, 80, 64),
    WHOLE(throw, 488),
    FIELD(throw, path, 0, 4),
    FIELD(throw, times, 4, 4),
    FIELD(throw, type, 8, 136),
    FIELD(throw, message, 144, 344),
    WHOLE(exception, 1016),
    FIELD(exception, state, 0, 4),
    FIELD(exception, tid, 4, 4),
    FIELD(exception, catch_path, 8, 4),
    FIELD(exception, flags, 12, 4),
    FIELD(exception, thrown, 16, 8),
    FIELD(exception, caught, 24, 8),
    FIELD(exception, call_count, 32, 8),
    FIELD(exception, latest, 40, 488),
    FIELD(exception, cause, 528, 488),
    WHOLE(use, 16),
    FIELD(use, used, 0, 8),
    FIELD(use, limit, 8, 8),
    WHOLE(limits, 96),
    FIELD(limits, moment, 0, 4),
    FIELD(limits, flags, 4, 4),
    FIELD(limits, resident, 8, 8),
    FIELD(limits, memory, 16, 16),
    FIELD(limits, address_space, 32, 16),
    FIELD(limits, data, 48, 16),
    FIELD(limits, stack, 64, 16),
    FIELD(limits, descriptors, 80, 16),
    WHOLE(fingerprinting, 48),
    FIELD(fingerprinting, capacity, 0, 4),
    FIELD(fingerprinting, is_full, 4, 4),
    FIELD(fingerprinting, first_call, 8, 8),
    FIELD(fingerprinting, last_call, 16, 8),
    FIELD(fingerprinting, calls, 24, 8),
    FIELD(fingerprinting, unreadable, 32, 8),
    FIELD(fingerprinting, unfollowed, 40, 8),
    WHOLE(fingerprint, 88),
    FIELD(fingerprint, role, 0, 2),
    FIELD(fingerprint, flags, 2, 2),
    FIELD(fingerprint, path, 4, 4),
    FIELD(fingerprint, call, 8, 8),
    FIELD(fingerprint, communicator, 16, 8),
    FIELD(fingerprint, position, 24, 8),
    FIELD(fingerprint, peer, 32, 4),
    FIELD(fingerprint, tag, 36, 4),
    FIELD(fingerprint, bytes, 40, 8),
    FIELD(fingerprint, hash, 48, 8),
    FIELD(fingerprint, other_hash, 56, 4),
    FIELD(fingerprint, epoch, 60, 4),
    FIELD(fingerprint, number_count, 64, 4),
    FIELD(fingerprint, more_numbers, 68, 4),
    FIELD(fingerprint, numbers, 72, 16),
    WHOLE(numbers, 136),
    FIELD(numbers, count, 0, 4),
    FIELD(numbers, reserved, 4, 4),
    FIELD(numbers, numbers, 8, 128),
    WHOLE(epoch, 48),
    FIELD(epoch, kind, 0, 4),
    FIELD(epoch, flags, 4, 4),
    FIELD(epoch, communicator, 8, 8),
    FIELD(epoch, peer, 16, 4),
    FIELD(epoch, tag, 20, 4),
    FIELD(epoch, path, 24, 4),
    FIELD(epoch, reserved, 28, 4),
    FIELD(epoch, begun, 32, 8),
    FIELD(epoch, ended, 40, 8),
    WHOLE(join, 56),
    FIELD(join, kind, 0, 4),
    FIELD(join, tid, 4, 4),
    FIELD(join, through, 8, 8),
    FIELD(join, name, 16, 8),
    FIELD(join, tag, 24, 4),
    FIELD(join, leader, 28, 4),
    FIELD(join, remote_leader, 32, 4),
    FIELD(join, group_size, 36, 4),
    FIELD(join, group, 40, 8),
    FIELD(join, previous, 48, 4),
    FIELD(join, next, 52, 4),
    WHOLE(stretch, 32),
    FIELD(stretch, length, 0, 4),
    FIELD(stretch, fingerprints, 4, 4),
    FIELD(stretch, first_call, 8, 8),
    FIELD(stretch, given, 16, 8),
    FIELD(stretch, received, 24, 8),
};

TEST(fields_stay_in_place)
{
    for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++)
        if (field->offset != field->released_offset || field->size != field->released_size)
            fail_msg("%s has %zu bytes at %zu, and was released with %zu at %zu", field->name,
                     field->size, field->offset, field->released_size, field->released_offset);
    assert_int_equal(offsetof(struct record_text, bytes), 4);
    assert_int_equal(offsetof(struct record_values, values), 16);
}

static void assert_counting(unsigned first, const unsigned *constants, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_int_equal(constants[i], first + i);
}

#define ASSERT_COUNTING(first, ...)                                                                \
    assert_counting(first, (unsigned[]){__VA_ARGS__}, G_N_ELEMENTS(((unsigned[]){__VA_ARGS__})))

TEST(constants_keep_their_values)
{
    assert_string_equal(RECORD_MAGIC, "\x89ODDREC\n");
    assert_int_equal(RECORD_BYTE_ORDER, 0x01020304);
    assert_int_equal(RECORD_WORLD_ID, 1);
    assert_int_equal(RECORD_SIZES_DIFFER, UINT64_MAX);
    assert_int_equal(RECORD_SNAPSHOT, 0x1);
    assert_int_equal(RECORD_INITIALIZED, 0x2);
    assert_int_equal(RECORD_FINALIZED, 0x4);
    assert_int_equal(RECORD_USES_MPI, 0x8);
    ASSERT_COUNTING(0, RECORD_ENDING_NONE, RECORD_ENDING_EXIT, RECORD_ENDING_SIGNAL,
                    RECORD_ENDING_ABORT, RECORD_ENDING_MPI_ERROR, RECORD_ENDING_TIMEOUT);
    ASSERT_COUNTING(1, RECORD_TEXT, RECORD_MODULES, RECORD_FRAMES, RECORD_METRICS, RECORD_VALUES,
                    RECORD_THREADS, RECORD_COMMUNICATORS, RECORD_REQUESTS, RECORD_PEERS,
                    RECORD_SIGHTINGS, RECORD_TASKS, RECORD_SETTINGS);
    ASSERT_COUNTING(1, RECORD_FRAME_RETURN, RECORD_FRAME_INSTRUCTION, RECORD_FRAME_CALL,
                    RECORD_FRAME_MARK, RECORD_FRAME_CUT, RECORD_FRAME_ENTRY, RECORD_FRAME_DATA);
    assert_int_equal(RECORD_CALL_CLASS_MASK, 0xff);
    assert_int_equal(RECORD_CALL_POLLS, 0x100);
    assert_int_equal(RECORD_CALL_NONBLOCKING, 0x200);
    assert_int_equal(RECORD_CALL_PERSISTENT, 0x400);
    assert_int_equal(RECORD_CALL_NEIGHBOURS, 0x800);
    ASSERT_COUNTING(0, RECORD_CALL_OTHER, RECORD_CALL_INIT, RECORD_CALL_FINALIZE, RECORD_CALL_ABORT,
                    RECORD_CALL_SEND, RECORD_CALL_RECEIVE, RECORD_CALL_SEND_RECEIVE,
                    RECORD_CALL_PROBE, RECORD_CALL_COLLECTIVE, RECORD_CALL_WAIT_ALL,
                    RECORD_CALL_WAIT_ANY, RECORD_CALL_START, RECORD_CALL_ONE_SIDED,
                    RECORD_CALL_FILE);
    ASSERT_COUNTING(0, RECORD_UNIT_COUNT, RECORD_UNIT_BYTES, RECORD_UNIT_DURATION,
                    RECORD_UNIT_MOMENT);
    ASSERT_COUNTING(0, RECORD_COMBINE_SUM, RECORD_COMBINE_MINIMUM, RECORD_COMBINE_MAXIMUM,
                    RECORD_COMBINE_NEVER);
    assert_int_equal(RECORD_NOBODY, -1);
    assert_int_equal(RECORD_ANY, -2);
    ASSERT_COUNTING(0, RECORD_OP_NONE, RECORD_OP_SUM, RECORD_OP_MAX, RECORD_OP_MIN, RECORD_OP_PROD,
                    RECORD_OP_LAND, RECORD_OP_BAND, RECORD_OP_LOR, RECORD_OP_BOR, RECORD_OP_LXOR,
                    RECORD_OP_BXOR, RECORD_OP_MAXLOC, RECORD_OP_MINLOC, RECORD_OP_REPLACE,
                    RECORD_OP_OTHER);
    ASSERT_COUNTING(1, RECORD_STDOUT, RECORD_STDERR);
    ASSERT_COUNTING(1, RECORD_THREAD_LIVE, RECORD_THREAD_EXITED);
    ASSERT_COUNTING(1, RECORD_INTRACOMMUNICATOR, RECORD_INTERCOMMUNICATOR, RECORD_WINDOW,
                    RECORD_FILE);
    ASSERT_COUNTING(0, RECORD_REQUEST_UNUSED, RECORD_REQUEST_INACTIVE, RECORD_REQUEST_PENDING);
    ASSERT_COUNTING(0, RECORD_SIGHTING_UNUSED, RECORD_SIGHTING_RUNNING, RECORD_SIGHTING_BLOCKED);
    ASSERT_COUNTING(0, RECORD_BLOCKER_NONE, RECORD_BLOCKER_OPEN, RECORD_BLOCKER_READ,
                    RECORD_BLOCKER_WRITE, RECORD_BLOCKER_FILE_LOCK, RECORD_BLOCKER_ACCEPT,
                    RECORD_BLOCKER_CONNECT, RECORD_BLOCKER_POLL, RECORD_BLOCKER_CHILD,
                    RECORD_BLOCKER_SLEEP, RECORD_BLOCKER_SIGNAL, RECORD_BLOCKER_MUTEX,
                    RECORD_BLOCKER_RWLOCK, RECORD_BLOCKER_JOIN, RECORD_BLOCKER_SEMAPHORE,
                    RECORD_BLOCKER_OPENMP_LOCK, RECORD_BLOCKER_OPENMP_CRITICAL);
    ASSERT_COUNTING(0, RECORD_OBJECT_UNKNOWN, RECORD_OBJECT_FILE, RECORD_OBJECT_FIFO,
                    RECORD_OBJECT_PIPE, RECORD_OBJECT_SOCKET, RECORD_OBJECT_STDIN,
                    RECORD_OBJECT_STDOUT, RECORD_OBJECT_STDERR);
    ASSERT_COUNTING(0, RECORD_SAMPLES_NONE, RECORD_SAMPLES_CLOCK, RECORD_SAMPLES_TIMER,
                    RECORD_SAMPLES_EVENT);
    ASSERT_COUNTING(0, RECORD_IN_PROGRAM, RECORD_IN_MPI, RECORD_IN_OPENMP, RECORD_ACTIVITIES);
    ASSERT_COUNTING(13, RECORD_FOOTPRINTS, RECORD_FUNCTIONS, RECORD_FACTS);
    ASSERT_COUNTING(21, RECORD_SHARERS, RECORD_EXCHANGES, RECORD_CONFLICTS);
    ASSERT_COUNTING(1, RECORD_EXCEPTION_IN_FLIGHT, RECORD_EXCEPTION_CAUGHT,
                    RECORD_EXCEPTION_IN_HANDLER, RECORD_EXCEPTION_UNCAUGHT,
                    RECORD_EXCEPTION_ENDED_THREAD, RECORD_EXCEPTION_QUIT);
    ASSERT_COUNTING(1, RECORD_LIMITS_HEARTBEAT, RECORD_LIMITS_REFUSAL, RECORD_LIMITS_ENDING);
    ASSERT_COUNTING(28, RECORD_EPOCHS, RECORD_JOINS);
    ASSERT_COUNTING(1, RECORD_EPOCH_WINDOW, RECORD_EPOCH_LOCK, RECORD_EPOCH_ACCESS,
                    RECORD_EPOCH_EXPOSURE, RECORD_EPOCH_LATEST, RECORD_EPOCH_FURTHEST,
                    RECORD_EPOCH_STARTS, RECORD_EPOCH_PARTITIONS);
    ASSERT_COUNTING(1, RECORD_JOIN_LEADERS, RECORD_JOIN_GROUP, RECORD_JOIN_ACCEPT,
                    RECORD_JOIN_CONNECT);
    ASSERT_COUNTING(1, RECORD_HELD_MEMORY, RECORD_HELD_REQUESTS, RECORD_HELD_PERSISTENT,
                    RECORD_HELD_COMMUNICATORS, RECORD_HELD_WINDOWS, RECORD_HELD_FILES,
                    RECORD_HELD_DATATYPES, RECORD_HELD_GROUPS, RECORD_HELD_OPERATIONS,
                    RECORD_HELD_INFOS);
    ASSERT_COUNTING(16, RECORD_MISUSE_OVERLAP, RECORD_MISUSE_BUFFER_CHANGED);
    ASSERT_COUNTING(1, RECORD_SHARING_WRITES, RECORD_SHARING_FALSE);
    ASSERT_COUNTING(16, RECORD_FINGERPRINTING, RECORD_FINGERPRINTS, RECORD_NUMBERS,
                    RECORD_STRETCHES, RECORD_NON_FINITE);
    ASSERT_COUNTING(1, RECORD_SENT, RECORD_RECEIVED, RECORD_SHOWN);
    ASSERT_COUNTING(1, RECORD_SCOPE_ALONE, RECORD_SCOPE_WITH_CALLEES, RECORD_SCOPE_SUBTREE);
    ASSERT_COUNTING(1, RECORD_FACT_CALL, RECORD_FACT_SYSTEM_CALL, RECORD_FACT_LIBRARY,
                    RECORD_FACT_RANGE, RECORD_FACT_CODE, RECORD_FACT_ARC);
    ASSERT_COUNTING(1, RECORD_MEMORY_STACK, RECORD_MEMORY_HEAP, RECORD_MEMORY_STATIC,
                    RECORD_MEMORY_MAPPED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(fields_stay_in_place),
                                       cmocka_unit_test(constants_keep_their_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
