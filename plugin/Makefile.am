SUBDIRS = . classic
if EXACT
SUBDIRS += exact
endif

AM_CPPFLAGS = $(PROJECT_CPPFLAGS) $(UNWIND_CFLAGS) $(ZSTD_CFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) -fvisibility=hidden -pthread

include_HEADERS = oddrank.h oddrank.f90
pkgconfig_DATA = oddrank.pc

include $(top_srcdir)/relocation.am
oddrank.pc: oddrank.pc.in Makefile
	$(AM_V_GEN)sed -e 's|%prefix%|$(call way_to_prefix,$(pkgconfigdir),$${pcfiledir})|' \
	    -e 's|%libdir%|$(call in_prefix,$(libdir))|; s|%version%|$(PACKAGE_VERSION)|' \
	    -e 's|%includedir%|$(call in_prefix,$(includedir))|' $< >$@

CLEANFILES = oddrank.pc
EXTRA_DIST = oddrank.pc.in

# A library for each layer, lowest first.
layers = libsupport.la librecord.la libpython.la libstack.la libruntime.la libtimeline.la libsample.la \
	libvalues.la libwatch.la liboutput.la libexceptions.la
noinst_LTLIBRARIES = libchoices.la libexits.la libjob.la libsecrets.la $(layers) libplugin.la

# What the offline tools need too, to check a setting or the machine.
libchoices_la_LIBADD = -ldl
libchoices_la_SOURCES = \
	sample/event.c sample/event.h \
	support/dynamic.c support/dynamic.h \
	support/private_library.c support/private_library.h \
	support/slots.c support/slots.h \
	values/setting.c values/setting.h \
	watch/availability.c watch/availability.h \
	watch/kind.c watch/kind.h

# `oddrank exact` names its jobs as the recorder does.
libjob_la_SOURCES = \
	record/ancestry.c record/ancestry.h \
	record/job.c record/job.h \
	record/job_folder.c record/job_folder.h \
	support/files.c support/files.h

# For `oddrank run`.
libexits_la_SOURCES = record/raw_exits.c record/raw_exits.h

# Readers use it too, on records that were written without it.
libsecrets_la_SOURCES = record/secrets.c record/secrets.h

libplugin_la_LIBADD = $(layers) libchoices.la libjob.la libsecrets.la -ldl -lrt -lpthread
libplugin_la_SOURCES = api.c collectors.c

libsupport_la_SOURCES = \
	support/arch.h \
	support/basics.h \
	support/descriptors.c support/descriptors.h \
	support/kept_files.c support/kept_files.h \
	support/loader.c support/loader.h \
	support/map.c support/map.h \
	support/masks.h \
	support/next.c support/next.h \
	support/peek.h \
	support/side_stack.c support/side_stack.h \
	support/statics.c support/statics.h \
	support/switch.c support/switch.h \
	support/valgrind.c support/valgrind.h

librecord_la_SOURCES = \
	record/compressor.c record/compressor.h \
	record/copies.c record/copies.h \
	record/format.h \
	record/format_blockers.h \
	record/format_epochs.h \
	record/format_exact.h \
	record/format_exceptions.h \
	record/format_hosts.h \
	record/format_limits.h \
	record/format_reductions.h \
	record/format_timeline.h \
	record/format_handles.h \
	record/format_messages.h \
	record/format_misuses.h \
	record/format_output.h \
	record/format_python.h \
	record/format_sharing.h \
	record/format_waste.h \
	record/format_values.h \
	record/host.c record/host.h \
	record/host_copies.c record/host_copies.h \
	record/joining.c record/joining.h \
	record/lease.c record/lease.h \
	record/mapping.c record/mapping.h \
	record/naming.c record/naming.h \
	record/output_folder.c record/output_folder.h \
	record/paths.c record/paths.h \
	record/libraries.h \
	record/process.h \
	record/region.c record/region.h \
	record/rivals.c record/rivals.h \
	record/roster.c record/roster.h \
	record/seats.c record/seats.h \
	record/storage.c record/storage.h \
	record/tallies.c record/tallies.h

libpython_la_SOURCES = \
	python/deaths.c python/deaths.h \
	python/frames.c python/frames.h \
	python/gil.c python/gil.h \
	python/interpreter.c python/interpreter.h \
	python/layout.c python/layout.h \
	python/lines.c python/lines.h \
	python/object_layout.c python/object_layout.h \
	python/objects.c python/objects.h \
	python/places.c python/places.h \
	python/reader.c python/reader.h \
	python/threads.c python/threads.h

libstack_la_SOURCES = \
	stack/capture.c stack/capture.h \
	stack/interpreted.c stack/interpreted.h \
	stack/jumps.c stack/jumps.h \
	stack/mappings.c stack/mappings.h \
	stack/memo.c stack/memo.h \
	stack/modules.c stack/modules.h \
	stack/rule_cache.c stack/rule_cache.h \
	stack/rules.c stack/rules.h \
	stack/walk.c stack/walk.h

libruntime_la_SOURCES = \
	runtime/actions.c runtime/actions.h \
	runtime/address_sanitizer.c \
	runtime/alone.c \
	runtime/blockers.c runtime/blockers.h \
	runtime/blocking_files.c runtime/blocking_files.h \
	runtime/blocking_futexes.c runtime/blocking_futexes.h \
	runtime/bus_errors.c runtime/bus_errors.h \
	runtime/candidates.c runtime/candidates.h \
	runtime/collector.h \
	runtime/doubt.c runtime/doubt.h \
	runtime/endings.c runtime/endings.h \
	runtime/faults.c runtime/faults.h \
	runtime/fork_warning.c runtime/fork_warning.h \
	runtime/heartbeat.c runtime/heartbeat.h \
	runtime/limits.c runtime/limits.h \
	runtime/links.c runtime/links.h \
	runtime/memory_use.c runtime/memory_use.h \
	runtime/options.c runtime/options.h \
	runtime/progress.c runtime/progress.h \
	runtime/runtime.c runtime/runtime.h \
	runtime/segments.c runtime/segments.h \
	runtime/settings.c runtime/settings.h \
	runtime/siblings.c runtime/siblings.h \
	runtime/sightings.c runtime/sightings.h \
	runtime/signal_stacks.c runtime/signal_stacks.h \
	runtime/signals.c runtime/signals.h \
	runtime/sites.c runtime/sites.h \
	runtime/snapshots.c runtime/snapshots.h \
	runtime/sockets.c runtime/sockets.h \
	runtime/spins.c runtime/spins.h \
	runtime/supervisor.c runtime/supervisor.h \
	runtime/talk.c runtime/talk.h \
	runtime/tasks.c runtime/tasks.h \
	runtime/thread_starts.c runtime/thread_starts.h \
	runtime/threads.c runtime/threads.h \
	runtime/timeout.c runtime/timeout.h \
	runtime/traffic.c runtime/traffic.h \
	runtime/unknown_python.c \
	runtime/waits.c runtime/waits.h \
	runtime/wakeups.c runtime/wakeups.h \
	runtime/watchdog.c runtime/watchdog.h

libexceptions_la_SOURCES = \
	exceptions/entries.c \
	exceptions/exit_hooks.c exceptions/exit_hooks.h \
	exceptions/forwarded.c exceptions/forwarded.h \
	exceptions/getter.c exceptions/getter.h \
	exceptions/objects.c exceptions/objects.h \
	exceptions/raises.c exceptions/raises.h \
	exceptions/runtimes.c exceptions/runtimes.h \
	exceptions/throws.c exceptions/throws.h \
	exceptions/tracebacks.c exceptions/tracebacks.h

libsample_la_SOURCES = \
	sample/accounts.c sample/accounts.h \
	sample/first_touches.c sample/first_touches.h \
	sample/growth.c \
	sample/sampled.c sample/sampled.h \
	sample/sampler.c sample/sampler.h \
	sample/schedule.h \
	sample/source.c sample/source.h

libtimeline_la_SOURCES = \
	timeline/fading.h \
	timeline/notes.c timeline/notes.h \
	timeline/paces.c timeline/paces.h \
	timeline/principal.c timeline/principal.h \
	timeline/shares.c timeline/shares.h \
	timeline/windows.c

libvalues_la_SOURCES = \
	values/digest.c values/digest.h \
	values/host_memory.c values/host_memory.h \
	values/kernel.h \
	values/kernel_wide.c \
	values/log.c values/log.h \
	values/processor.h

liboutput_la_SOURCES = \
	output/buffers.c output/buffers.h \
	output/output.c \
	output/transcript.c output/transcript.h \
	output/writes.c output/writes.h

libwatch_la_SOURCES = \
	watch/handover.c watch/handover.h \
	watch/handover_libc.c \
	watch/watch.c watch/watch.h

if WATCH
libwatch_la_SOURCES += \
	watch/handover_heap.c \
	watch/high_descriptors.c watch/high_descriptors.h \
	watch/sharing/allocations.c watch/sharing/allocations.h \
	watch/sharing/atomics.c watch/sharing/atomics.h \
	watch/sharing/blocks.c watch/sharing/blocks.h \
	watch/sharing/board.c watch/sharing/board.h \
	watch/sharing/data.c watch/sharing/data.h \
	watch/sharing/findings.c watch/sharing/findings.h \
	watch/sharing/imports.c watch/sharing/imports.h \
	watch/sharing/line_watch.c watch/sharing/line_watch.h \
	watch/sharing/parts.c watch/sharing/parts.h \
	watch/sharing/sharing.c \
	watch/sharing/thinning.c watch/sharing/thinning.h \
	watch/sharing/touch.h \
	watch/waste/arrays.c watch/waste/arrays.h \
	watch/waste/comparison.c watch/waste/comparison.h \
	watch/waste/picks.c watch/waste/picks.h \
	watch/waste/reservoir.c watch/waste/reservoir.h \
	watch/waste/team.c watch/waste/team.h \
	watch/waste/timing.c watch/waste/timing.h \
	watch/waste/traps.c watch/waste/traps.h \
	watch/waste/verdicts.c watch/waste/verdicts.h \
	watch/waste/waste.c \
	watch/waste/watcher.c watch/waste/watcher.h \
	watch/watchpoints.c watch/watchpoints.h \
	watch/x86/access.h \
	watch/x86/context.c \
	watch/x86/culprit.c watch/x86/culprit.h \
	watch/x86/effort.c watch/x86/effort.h \
	watch/x86/instruction.c watch/x86/instruction.h \
	watch/x86/integers.c \
	watch/x86/lanes.c watch/x86/lanes.h \
	watch/x86/lookahead.c watch/x86/lookahead.h \
	watch/x86/machine.c watch/x86/machine.h \
	watch/x86/masks.c \
	watch/x86/shadow.c watch/x86/shadow.h \
	watch/x86/vector_models.c watch/x86/vector_models.h \
	watch/x86/vectors.c
endif
