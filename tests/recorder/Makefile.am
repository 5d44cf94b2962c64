include $(top_srcdir)/tests/bats.am

TESTS = calls.bats paths.bats languages.bats storage.bats endings.bats harmless.bats \
	applications.bats errors.bats unserved.bats privacy.bats handles.bats waits.bats \
	reductions.bats windows.bats posts.bats precedents.bats
EXTRA_DIST = $(TESTS) helpers.bash programs
