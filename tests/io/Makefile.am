include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS) $(CMOCKA_CFLAGS)
AM_LDFLAGS = -no-install

# Other folders' tests and the benchmarks link this, and get libgraphs.la with it.
noinst_LTLIBRARIES = libsynthetic.la
libsynthetic_la_SOURCES = synthetic.c synthetic.h synthetic_evidence.c synthetic_paths.c \
	synthetic_state.h
libsynthetic_la_LIBADD = $(top_builddir)/graphs/libgraphs.la

unit_tests = layout merging reading samples secrets sources symbols
check_PROGRAMS = $(unit_tests) show_profile
LDADD = libsynthetic.la $(CMOCKA_LIBS)

TESTS = $(unit_tests) naming.bats
EXTRA_DIST = naming.bats unit.h \
	format-1/names.json format-1/rank-0.rec format-1/rank-1.rec \
	programs/grid.cpp programs/layers.c programs/ocean.f90 programs/sample.c
