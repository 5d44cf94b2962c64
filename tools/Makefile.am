AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
LDADD = $(top_builddir)/graphs/libgraphs.la $(top_builddir)/plugin/libchoices.la

bin_PROGRAMS = oddrank tracerSum graphDiff graphMerge graphMergeMultiple

merge_tool = common/merge_tool.c common/merge_tool.h common/progress_line.c common/progress_line.h
oddrank_SOURCES = oddrank.c diff.c export.c merge.c partition.c report.c $(merge_tool) \
	common/command.c common/command.h common/html_option.h common/share_option.h \
	exact/exact.c exact/program.c exact/program.h \
	exact/record.c exact/record.h exact/settings.c exact/settings.h \
	doctor/doctor.c \
	doctor/probe.c doctor/probe.h \
	doctor/perf.c doctor/perf.h \
	common/installation.c common/installation.h \
	common/launchers.c common/launchers.h \
	common/preload.c common/preload.h \
	run/run.c \
	run/child.c run/child.h \
	run/jobs.c run/jobs.h \
	run/loop_watch.c run/loop_watch.h \
	run/processes.c run/processes.h \
	run/supervise.c run/supervise.h \
	run/verdicts.c run/verdicts.h \
	run/watch.c run/watch.h
oddrank_LDADD = $(LDADD) $(top_builddir)/plugin/libexits.la $(top_builddir)/plugin/libjob.la
dist_man1_MANS = man/oddrank.1 man/oddrank-diff.1 man/oddrank-doctor.1 man/oddrank-exact.1 \
	man/oddrank-export.1 man/oddrank-merge.1 man/oddrank-partition.1 man/oddrank-report.1 \
	man/oddrank-run.1

BUILT_SOURCES = common/configured.h
common/configured.h: Makefile
	@$(MKDIR_P) common
	$(AM_V_GEN)printf '#define %s "%s"\n' BINDIR '$(bindir)' LIBDIR '$(libdir)' \
	    PKGLIBEXECDIR '$(pkglibexecdir)' MPI_FAMILY '$(MPI_FAMILY)' >$@

pkglibexec_PROGRAMS = oddrank-agent
oddrank_agent_SOURCES = agent.c common/preload.c common/preload.h
oddrank_agent_LDADD = $(top_builddir)/plugin/libchoices.la

if REDUCE
bin_PROGRAMS += oddrank-reduce
dist_man1_MANS += man/oddrank-reduce.1
endif
oddrank_reduce_SOURCES = reduce/blocks.c reduce/blocks.h reduce/paths.c reduce/paths.h \
	reduce/reduce.c reduce/result.c reduce/result.h reduce/sources.c reduce/sources.h \
	reduce/tables.c reduce/tables.h reduce/team.c reduce/team.h common/command.c $(merge_tool)
oddrank_reduce_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
oddrank_reduce_LINK = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link \
	$(MPICC) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@

graph_tool = common/command.c common/formats_option.h common/graph_tool.c common/graph_tool.h
tracerSum_SOURCES = tracerSum.c common/progress_line.c common/span_option.c common/span_option.h \
	$(graph_tool)
graphDiff_SOURCES = graphDiff.c $(graph_tool)
graphMerge_SOURCES = graphMerge.c $(graph_tool)
graphMergeMultiple_SOURCES = graphMergeMultiple.c $(graph_tool)

# Each manual ends in the options and exit codes that the four share.
graph_manuals = tracerSum.1 graphDiff.1 graphMerge.1 graphMergeMultiple.1
$(graph_manuals): %.1: man/%.man man/graph_tool.man
	$(AM_V_GEN)cat $^ >$@

man1_MANS = $(graph_manuals)
CLEANFILES = common/configured.h $(graph_manuals)
EXTRA_DIST = $(graph_manuals:%.1=man/%.man) man/graph_tool.man

include $(srcdir)/site/site.am
