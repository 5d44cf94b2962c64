include $(top_srcdir)/tests/bats.am

# The jobs are fabricated by programs of the folders that tests/Makefile.am lists before this one.
TESTS = outputs.bats
EXTRA_DIST = $(TESTS) transcript.sh record.sh jobs.tar.xz expected
