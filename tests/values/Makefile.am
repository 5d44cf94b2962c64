include $(top_srcdir)/tests/bats.am

TESTS = contents.bats integers.bats noise.bats origins.bats
EXTRA_DIST = $(TESTS) helpers.bash programs

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
LDADD = $(top_builddir)/graphs/libgraphs.la
check_PROGRAMS = show_log
