AM_CPPFLAGS = $(PROJECT_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
LDADD = $(top_builddir)/graphs/libgraphs.la $(top_builddir)/plugin/libchoices.la

bin_PROGRAMS = oddrank tracerSum graphDiff graphMerge graphMergeMultiple

oddrank_SOURCES = oddrank.c command.c command.h html_option.h share_option.h report.c
dist_man1_MANS = oddrank-report.1

oddrank_SOURCES += \
	doctor.c \
	doctor_probe.c doctor_probe.h \
	doctor_perf.c doctor_perf.h \
	installation.c installation.h \
	launchers.c launchers.h \
	preload.c preload.h \
	run.c \
	run_child.c run_child.h \
	run_jobs.c run_jobs.h \
	run_processes.c run_processes.h \
	run_supervise.c run_supervise.h \
	run_verdicts.c run_verdicts.h \
	run_watch.c run_watch.h
dist_man1_MANS += oddrank.1 oddrank-doctor.1 oddrank-run.1

BUILT_SOURCES = configured.h
configured.h: Makefile
	$(AM_V_GEN)printf '#define %s "%s"\n' BINDIR '$(bindir)' LIBDIR '$(libdir)' \
	    PKGLIBEXECDIR '$(pkglibexecdir)' MPI_FAMILY '$(MPI_FAMILY)' >$@

pkglibexec_PROGRAMS = oddrank-agent
oddrank_agent_SOURCES = agent.c preload.c preload.h
oddrank_agent_LDADD = $(top_builddir)/plugin/libchoices.la

oddrank_SOURCES += diff.c
dist_man1_MANS += oddrank-diff.1

oddrank_SOURCES += exact.c exact_record.c exact_record.h exact_settings.c exact_settings.h
oddrank_SOURCES += exact_program.c exact_program.h
oddrank_LDADD = $(LDADD) $(top_builddir)/plugin/libjob.la
dist_man1_MANS += oddrank-exact.1

oddrank_SOURCES += export.c
dist_man1_MANS += oddrank-export.1

oddrank_SOURCES += partition.c
dist_man1_MANS += oddrank-partition.1

merge_tool = merge_tool.c merge_tool.h progress_line.c progress_line.h
oddrank_SOURCES += merge.c $(merge_tool)
dist_man1_MANS += oddrank-merge.1

if REDUCE
bin_PROGRAMS += oddrank-reduce
dist_man1_MANS += oddrank-reduce.1
endif
oddrank_reduce_SOURCES = reduce.c reduce_sources.c reduce_sources.h command.c $(merge_tool)
oddrank_reduce_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
oddrank_reduce_LINK = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link \
	$(MPICC) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@

graph_tool = formats_option.h graph_tool.c graph_tool.h
tracerSum_SOURCES = tracerSum.c progress_line.c $(graph_tool)
graphDiff_SOURCES = graphDiff.c $(graph_tool)
graphMerge_SOURCES = graphMerge.c $(graph_tool)
graphMergeMultiple_SOURCES = graphMergeMultiple.c $(graph_tool)

# Each manual ends in the options and exit codes that the four share.
graph_manuals = tracerSum.1 graphDiff.1 graphMerge.1 graphMergeMultiple.1
$(graph_manuals): %.1: %.man graph_tool.man
	$(AM_V_GEN)cat $^ >$@

man1_MANS = $(graph_manuals)
CLEANFILES = configured.h $(graph_manuals)
EXTRA_DIST = $(graph_manuals:.1=.man) graph_tool.man

include $(srcdir)/site/site.am
