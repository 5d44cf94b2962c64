include $(top_srcdir)/tests/bats.am

TESTS = samples.bats harmless.bats accounts.bats settings.bats company.bats growth.bats
EXTRA_DIST = $(TESTS) helpers.bash programs
