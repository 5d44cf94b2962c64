AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS) $(CMOCKA_CFLAGS)
AM_LDFLAGS = -no-install

check_LTLIBRARIES = libscene.la
libscene_la_SOURCES = scene.c scene.h

check_PROGRAMS = channels collectives endings epochs exceptions extremes findings handles loops messages \
	memory slowdowns spins stacks threads output
LDADD = libscene.la ../io/libsynthetic.la $(CMOCKA_LIBS)

TESTS = $(check_PROGRAMS)
