include $(top_srcdir)/tests/bats.am

TESTS =
TESTS += exceptions.bats
TESTS += forks.bats
TESTS += frames.bats
TESTS += sockets.bats
TESTS += verdicts.bats
TESTS += views.bats

EXTRA_DIST = $(TESTS) helpers.bash layout.c object_layout.c programs
