include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/tests/io/libsynthetic.la

check_PROGRAMS = fabricate one_block

TESTS = advice.bats matrices.bats
if WATCH
TESTS += threads.bats
endif
EXTRA_DIST = advice.bats matrices.bats threads.bats programs
