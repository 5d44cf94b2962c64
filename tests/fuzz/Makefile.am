include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/graphs/libgraphs.la

common = shortcuts.c targets.c targets.h
shortcuts = $(AM_LDFLAGS) -Wl,--wrap=locate_names,--wrap=locate_code,--wrap=g_get_num_processors \
	-Wl,--wrap=g_thread_pool_new,--wrap=g_thread_pool_push,--wrap=g_thread_pool_free

check_PROGRAMS = gather inflate replay replay-whole trim unpack
replay_SOURCES = replay.c readers.c $(common)
replay_LDFLAGS = $(shortcuts)
replay_whole_SOURCES = replay.c whole.c $(common)
replay_whole_LDFLAGS = $(shortcuts)

# Only fuzz.sh builds these, with clang.
EXTRA_PROGRAMS = fuzzer fuzzer-whole
fuzzer_SOURCES = fuzzer.c readers.c $(common)
fuzzer_LDFLAGS = $(shortcuts) -fsanitize=fuzzer
# Building all of graphs/ with the sanitizers takes minutes.
reader_parts = analysis/footprint/mica_conf.lo librender.la libcstg.la libio.la libmodel.la \
	libsymbols.la libbase.la
fuzzer_DEPENDENCIES = $(addprefix $(top_builddir)/graphs/,$(reader_parts))
fuzzer_LDADD = $(fuzzer_DEPENDENCIES) $(top_builddir)/plugin/libsecrets.la $(OFFLINE_LIBS)
fuzzer_whole_SOURCES = fuzzer.c whole.c $(common)
fuzzer_whole_LDFLAGS = $(fuzzer_LDFLAGS)

.PHONY: parts-of-fuzzer parts-of-fuzzer-whole
parts-of-fuzzer:
	$(MAKE) -C $(top_builddir)/graphs $(reader_parts)
parts-of-fuzzer-whole:
	$(MAKE) -C $(top_builddir)/graphs

TESTS = replay.bats samples.bats
EXTRA_DIST = $(TESTS) fuzz.sh leaks.supp plain_frame.h sample.cpp samples.tar.xz seeds.bash
