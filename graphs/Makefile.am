AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)

# A library for each layer, lowest first, and one of them all for the tools and the tests.
noinst_LTLIBRARIES = libgraphs.la
libgraphs_la_SOURCES =
libgraphs_la_LIBADD = $(filter-out libgraphs.la,$(noinst_LTLIBRARIES)) \
	$(top_builddir)/plugin/libsecrets.la $(OFFLINE_LIBS)
libgraphs_la_DEPENDENCIES = $(filter %.la,$(libgraphs_la_LIBADD))

include $(srcdir)/base/base.am
include $(srcdir)/symbols/symbols.am
include $(srcdir)/model/model.am
include $(srcdir)/io/io.am
include $(srcdir)/cstg/cstg.am
include $(srcdir)/render/render.am
include $(srcdir)/analysis/analysis.am
include $(srcdir)/report/report.am
include $(srcdir)/compare/compare.am
include $(srcdir)/html/html.am
include $(srcdir)/export/export.am
