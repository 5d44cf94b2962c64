SUBDIRS = . classic
if EXACT
SUBDIRS += exact
endif

AM_CPPFLAGS = $(PROJECT_CPPFLAGS) $(UNWIND_CFLAGS)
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

noinst_LTLIBRARIES = libchoices.la libjob.la libsecrets.la libplugin.la

# What the offline tools need too, to check a setting or the machine.
libchoices_la_LIBADD = -ldl
libchoices_la_SOURCES = \
	sample/event.c sample/event.h \
	values/setting.c values/setting.h \
	watch/availability.c watch/availability.h \
	watch/kind.c watch/kind.h

# `oddrank exact` names its jobs as the recorder does.
libjob_la_SOURCES = job.c job.h job_folder.c job_folder.h support/files.c support/files.h

# Readers use it too, on records that were written without it.
libsecrets_la_SOURCES = record/secrets.c record/secrets.h

libplugin_la_LIBADD = libchoices.la libjob.la libsecrets.la -ldl -lrt -lpthread
libplugin_la_SOURCES = \
	actions.c actions.h \
	alone.c \
	api.c \
	bus_errors.c bus_errors.h \
	endings.c endings.h \
	faults.c faults.h \
	heartbeat.c heartbeat.h \
	last_word.c last_word.h \
	links.c links.h \
	memory_use.c memory_use.h \
	options.c options.h \
	progress.c progress.h \
	runtime.c runtime.h \
	segments.c segments.h \
	settings.c settings.h \
	siblings.c siblings.h \
	sightings.c sightings.h \
	signal_stacks.c signal_stacks.h \
	signals.c signals.h \
	sites.c sites.h \
	snapshots.c snapshots.h \
	tasks.c tasks.h \
	thread_starts.c thread_starts.h \
	threads.c threads.h \
	timeout.c timeout.h \
	traffic.c traffic.h \
	watchdog.c watchdog.h \
	record/copies.c record/copies.h \
	record/format.h \
	record/format_exact.h \
	record/format_values.h \
	record/format_sharing.h \
	record/paths.c record/paths.h \
	record/process.h \
	record/region.c record/region.h \
	record/storage.c record/storage.h \
	record/tallies.c record/tallies.h \
	sample/accounts.c sample/accounts.h \
	sample/sampled.c sample/sampled.h \
	sample/sampler.c sample/sampler.h \
	sample/source.c sample/source.h \
	stack/capture.c stack/capture.h \
	stack/mappings.c stack/mappings.h \
	stack/memo.c stack/memo.h \
	stack/modules.c stack/modules.h \
	stack/rule_cache.c stack/rule_cache.h \
	stack/rules.c stack/rules.h \
	stack/walk.c stack/walk.h \
	support/arch.h support/basics.h \
	support/descriptors.c support/descriptors.h \
	support/dynamic.c support/dynamic.h \
	support/loader.c support/loader.h \
	support/map.c support/map.h \
	support/masks.h \
	support/next.c support/next.h \
	support/side_stack.c support/side_stack.h \
	support/switch.c support/switch.h \
	support/valgrind.c support/valgrind.h \
	values/digest.c values/digest.h \
	values/kernel.h values/kernel_wide.c \
	values/log.c values/log.h \
	values/processor.h

include $(srcdir)/watch/watch.am
include $(srcdir)/sharing/sharing.am
