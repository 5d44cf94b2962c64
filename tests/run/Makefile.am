include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
AM_LDFLAGS = -no-install

check_PROGRAMS = mock_job
mock_job_LDADD = $(top_builddir)/tests/io/libsynthetic.la

TESTS = bad_calls.bats blocked.bats doctor.bats examples.bats launched.bats launchers.bats links.bats loops.bats messages.bats passing.bats progress.bats \
	stalls.bats timeouts.bats
EXTRA_DIST = $(TESTS) helpers.bash programs/bad_calls.c programs/blocked.c programs/circles.c programs/recursive_io.f90 programs/family.c programs/job.c programs/messages.c programs/signals.c \
	programs/plain_launcher.py programs/sockets.c programs/spin_lock.c programs/talk.py programs/tags.c programs/threads.c programs/traffic.c
