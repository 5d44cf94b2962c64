include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/graphs/libgraphs.la

# bench/kills.sh runs it too.
noinst_PROGRAMS = audit

TESTS = file_systems.bats host_files.bats hosts.bats kills.bats limits.bats
EXTRA_DIST = $(TESTS) helpers.bash hosts.sh kills.bash programs samples
