AM_CPPFLAGS = $(PROJECT_CPPFLAGS) $(MPI_CPPFLAGS)
# The wrappers read their caller's frame pointer from their own frame.
AM_CFLAGS = $(PROJECT_CFLAGS) -fvisibility=hidden -fno-omit-frame-pointer -pthread
# A wide load of what narrow stores have just written waits for all earlier stores, and among those
# are MPI's into the memory of another core.
AM_CFLAGS += -fno-tree-slp-vectorize

lib_LTLIBRARIES = liboddrank.la
# Binding at load time keeps the loader's lock out of signal handlers.
liboddrank_la_LDFLAGS = -version-info 0:0:0 -no-undefined -Wl,-z,now -Wl,-z,nodelete
liboddrank_la_LDFLAGS += -Wl,--version-script=$(srcdir)/versions.map
EXTRA_liboddrank_la_DEPENDENCIES = versions.map
liboddrank_la_LIBADD = $(top_builddir)/plugin/libplugin.la
# The functions that programs call millions of times a second. Each takes some kilobytes more.
frequent = Send.c Recv.c Isend.c Irecv.c Sendrecv.c Wait.c Waitall.c Waitany.c \
	Test.c Testall.c Testany.c Testsome.c Iprobe.c Allreduce.c Bcast.c Alltoall.c
nodist_liboddrank_la_SOURCES = wrappers.c $(frequent)
liboddrank_la_SOURCES = \
	amounts.h \
	arguments.c arguments.h \
	bounds.c bounds.h \
	buffers.c buffers.h \
	call.c call.h \
	channels.c channels.h \
	collectives.c collectives.h \
	communicators.c communicators.h \
	completions.c completions.h \
	connections.c connections.h \
	constructors.c \
	contents.c contents.h \
	control.c \
	datatypes.c datatypes.h \
	envelopes.h \
	epochs.c epochs.h \
	errors.c errors.h \
	evidence.c evidence.h \
	function.h \
	habits.h \
	handles.c handles.h \
	groups.c groups.h \
	hdf5.c hdf5.h \
	identities.h \
	joins.c joins.h \
	layouts.c layouts.h \
	library.c library.h \
	lifetime.c lifetime.h \
	looks.c looks.h \
	messages.h \
	misuses.c misuses.h \
	numbers.c numbers.h \
	overlaps.c overlaps.h \
	passage.h \
	payloads.c payloads.h \
	peers.c peers.h \
	posts.c posts.h \
	precedents.c precedents.h \
	ranges.c ranges.h \
	reductions.c reductions.h \
	request_table.c request_table.h \
	requests.c requests.h \
	stage.c stage.h \
	route.h \
	shortcuts.h \
	sides.c sides.h \
	starts.c starts.h \
	target.c target.h \
	threading.c threading.h \
	type_names.c type_names.h \
	values.c values.h \
	windows.c windows.h

wrappers.c $(frequent): functions.txt wrappers.awk Makefile
	$(AM_V_GEN)echo '#include <mpi.h>' | $(CPP) $(MPI_CPPFLAGS) $(CPPFLAGS) - | \
	    $(AWK) -v frequent='$(frequent:.c=)' -v only="$$(basename $@ .c | grep -vx wrappers)" \
	    -f $(srcdir)/wrappers.awk - $(srcdir)/functions.txt >$@.new && mv $@.new $@

CLEANFILES = wrappers.c $(frequent) *.c.new
EXTRA_DIST = functions.txt local_functions.txt versions.map wrappers.awk
