include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/tests/io/libsynthetic.la

check_PROGRAMS = fabricate fabricate_course fabricate_speed

TESTS = text.bats json.bats pictures.bats speed.bats timeline.bats
EXTRA_DIST = $(TESTS) helpers.bash programs/lopsided.c
