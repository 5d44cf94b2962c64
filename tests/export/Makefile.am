include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/tests/io/libsynthetic.la

check_PROGRAMS = fabricate

TESTS = formats.bats perfetto.bats spans.bats
EXTRA_DIST = $(TESTS) read.py read_trace.py
