include $(top_srcdir)/tests/bats.am

TESTS = manual.bats
EXTRA_DIST = $(TESTS) cluster.bash module.bats slurm.bats
run_installed = $(AM_TESTS_ENVIRONMENT) BINDIR='$(bindir)' DATADIR='$(datadir)' \
	$(BATS) $(AM_BATS_LOG_FLAGS)

installcheck-local:
	$(run_installed) $(srcdir)/module.bats

# Apart from the rest, since Slurm's shortest time limit is a minute.
.PHONY: check-slurm
check-slurm:
	$(run_installed) $(srcdir)/slurm.bats
