include $(top_srcdir)/tests/bats.am

TESTS = figures.bats paths.bats regions.bats views.bats
EXTRA_DIST = $(TESTS) helpers.bash programs
