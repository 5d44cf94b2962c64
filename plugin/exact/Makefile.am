# A Valgrind tool is a static executable at a fixed address, with no C library. Flags that suit the
# rest, such as for sanitizers or stack protectors, would need one.
override CFLAGS := -O2 -g
override CPPFLAGS :=

AM_CPPFLAGS = $(PROJECT_CPPFLAGS) $(VALGRIND_CFLAGS) -U_FORTIFY_SOURCE
AM_CFLAGS = $(PROJECT_CFLAGS) -Wno-unused-parameter -ffreestanding -fno-pie -fno-stack-protector \
	-fno-strict-aliasing

pkglibexec_PROGRAMS = oddrank-exact
oddrank_exact_LINK = $(CC) $(VALGRIND_LDFLAGS) -o $@
oddrank_exact_LDADD = $(VALGRIND_LIBS)
oddrank_exact_SOURCES = \
	analysis.h core.h trace.h \
	bitset.c bitset.h \
	decode.c decode.h \
	endings.c endings.h \
	engine.c engine.h \
	footprint.c \
	heap.c heap.h \
	instrument.c instrument.h \
	modules.c modules.h \
	options.c options.h \
	paths.c paths.h \
	record.c record.h \
	regions.c regions.h \
	routines.c routines.h \
	threads.c threads.h \
	waste/arrays.c waste/arrays.h \
	waste/operands.c waste/operands.h \
	waste/repeats.c waste/repeats.h \
	waste/shadow.c waste/shadow.h \
	waste/sites.c waste/sites.h \
	waste/waste.c

include $(srcdir)/functions/functions.am

EXTRA_DIST = COPYING
