include $(top_srcdir)/tests/bats.am

TESTS = samples.bats harmless.bats accounts.bats settings.bats company.bats growth.bats long.bats
EXTRA_DIST = $(TESTS) helpers.bash programs
