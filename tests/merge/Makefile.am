include $(top_srcdir)/tests/bats.am

AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS) $(CMOCKA_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/tests/io/libsynthetic.la $(CMOCKA_LIBS)

check_PROGRAMS = properties damage packing
properties_SOURCES = properties.c random_job.c random_job.h
packing_SOURCES = packing.c random_job.c random_job.h
damage_SOURCES = damage.c random_job.c random_job.h

scripts = commands.bats inputs.bats reduce.bats
TESTS = $(check_PROGRAMS) $(scripts)
EXTRA_DIST = $(scripts) helpers.bash format-1.profile course-1.profile course-2.profile
