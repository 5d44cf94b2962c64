include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS) $(CMOCKA_CFLAGS)
LDADD = $(top_builddir)/graphs/libgraphs.la $(CMOCKA_LIBS)

check_PROGRAMS = units
units_SOURCES = units.c

scripts = collections.bats dot.bats jobs.bats pictures.bats tools.bats
TESTS = units $(scripts)
EXTRA_DIST = $(scripts) helpers.bash programs/ring.c
