include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS) $(CMOCKA_CFLAGS)
LDADD = $(top_builddir)/graphs/libgraphs.la $(CMOCKA_LIBS)

check_PROGRAMS = names units
names_SOURCES = names.c
units_SOURCES = units.c

scripts = collections.bats dot.bats jobs.bats openmp.bats pictures.bats roles.bats tools.bats
TESTS = $(check_PROGRAMS) $(scripts)
EXTRA_DIST = $(scripts) helpers.bash programs/regions.c programs/regions.f90 programs/ring.c
