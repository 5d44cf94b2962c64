include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install

check_PROGRAMS = count_trace show_values
show_values_LDADD = $(top_builddir)/graphs/libgraphs.la
count_trace_LDADD = $(OFFLINE_LIBS)

TESTS = sums.bats command.bats diff.bats footprint.bats ranks.bats waste.bats
EXTRA_DIST = $(TESTS) helpers.bash programs
