include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS) $(CMOCKA_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/tests/io/libsynthetic.la $(CMOCKA_LIBS)

check_PROGRAMS = findings durations

TESTS = findings durations runs.bats
EXTRA_DIST = runs.bats programs/steps.c
