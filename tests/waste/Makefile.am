include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install

# The benchmarks use it too.
noinst_PROGRAMS = show_waste
show_waste_LDADD = $(top_builddir)/graphs/libgraphs.la

TESTS = model.bats sums.bats lanes.bats verdicts.bats harmless.bats
EXTRA_DIST = $(TESTS) helpers.bash programs
