AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)

noinst_LTLIBRARIES = libgraphs.la
libgraphs_la_LIBADD = $(top_builddir)/plugin/libsecrets.la $(OFFLINE_LIBS)
libgraphs_la_SOURCES = \
	base/error.c base/error.h \
	base/inputs.c base/inputs.h \
	base/outputs.c base/outputs.h \
	base/rankset.c base/rankset.h \
	base/text.c base/text.h \
	cstg/combine.c cstg/combine.h \
	cstg/cstg.c cstg/cstg.h \
	cstg/from_profile.c cstg/read_dot.c cstg/read_text.c cstg/read.h \
	cstg/moved_sites.c cstg/moved_sites.h \
	cstg/names.c cstg/names.h \
	cstg/odd_ranks.c cstg/odd_ranks.h \
	cstg/tally.c cstg/tally.h \
	write/dot.c write/dot.h \
	write/gexf.c write/gexf.h \
	write/graph_files.c write/graph_files.h \
	write/layout.c write/layout.h \
	write/picture.c write/picture.h \
	write/selection.c write/selection.h \
	write/short_name.c write/short_name.h

include $(srcdir)/records.am
include $(srcdir)/diagnosis.am
include $(srcdir)/report.am
include $(srcdir)/compare.am
include $(srcdir)/footprint.am
include $(srcdir)/sharing.am
include $(srcdir)/functions.am
include $(srcdir)/html.am
include $(srcdir)/export.am
include $(srcdir)/merged.am
include $(srcdir)/values.am
