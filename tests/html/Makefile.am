include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/tests/io/libsynthetic.la

check_PROGRAMS = fabricate

# Each browser starts once for all cases of browse.sh, which prints their results as bats would.
TEST_EXTENSIONS += .sh
SH_LOG_DRIVER = $(BATS_LOG_DRIVER)

TESTS = command.bats browse.sh
EXTRA_DIST = $(TESTS) browse.js browser.js calls.js chromium.js firefox.js websocket.js \
	cases_controls.js cases_diffs.js cases_failures.js cases_hang.js cases_measures.js \
	cases_runs.js cases_timeline.js tour.js pages.sh photograph.js programs/wasteful.c
