# `make bench` runs all parts, and `make bench PARTS='call-cost start-up'` some.
# The fault-injection campaigns are long, and run only by name: campaign/run, python/faults/run
# and time/run.
PARTS = call-cost rates job-cost hpcc footprint start-up text-collection merge-scaling verdict-speed
PARTS += commands/run
PARTS += sampling waste/accuracy waste/examples page-speed
PARTS += sharing/accuracy sharing/advice sharing/example sharing/gain sharing/margins
PARTS += watch-cost
PARTS += scale/file-system scale/many-ranks scale/real-hang scale/reduce
PARTS += values/cost values/flips
PARTS += diff/slow diff/healthy
PARTS += time/cost time/loops
PARTS += kills printing throws python/points python/cost
if EXACT
PARTS += exact/speed exact/functions exact/agreement
endif

EXTRA_DIST = \
	common.bash interval.awk timing.bash \
	bare_mpi.h \
	call-cost.sh call_cost.c \
	rates.sh rates.c \
	campaign/doze.c campaign/doze.h campaign/inject.c campaign/programs.bash \
	campaign/run.sh campaign/score.sh campaign/scoring.bash campaign/setups.bash campaign/slabs.c \
	campaign/table.awk campaign/targets.awk \
	commands/inputs.bash commands/run.sh commands/shapes.cpp commands/unit.cpp commands/views.js \
	diff/boldest.awk diff/changes.bash diff/healthy.sh diff/more_changes.bash \
	diff/programs.bash diff/slow.sh \
	exact/agreement.awk exact/agreement.sh exact/compare.awk exact/programs.bash \
	exact/common.bash exact/functions.sh exact/speed.sh \
	footprint.sh \
	hpcc.sh \
	job-cost.sh job_cost.c \
	kills.sh \
	merge-scaling.sh \
	page-speed.sh page_speed.js \
	printing.sh printing.c \
	python/common.bash python/cost.py python/cost.sh python/points.py python/points.sh \
	python/faults/campaign.py python/faults/catalogue.py python/faults/fault_probe.py \
	python/faults/grade.jq python/faults/inject.py python/faults/run.sh python/faults/score.sh \
	python/faults/targets.awk python/faults/subjects/classifier.py \
	python/faults/subjects/corpus.py python/faults/subjects/events.py \
	python/faults/subjects/jacobi.py python/faults/subjects/kmeans.py \
	python/faults/subjects/language_model.py python/faults/subjects/process_group.py \
	python/faults/subjects/spirals.py python/faults/subjects/strips.py \
	python/faults/subjects/wave_restart.py \
	sampling.sh \
	sharing/accuracy.sh sharing/common.bash sharing/example.sh \
	sharing/advice.sh sharing/margins.sh sharing/cases.c sharing/cases.cpp sharing/cases.F90 \
	sharing/gain.sh sharing/gain.c \
	sharing/allocate.c sharing/experiments.c sharing/score.awk \
	scale/common.bash scale/many-ranks.sh scale/real-hang.sh scale/ring.c \
	scale/file-system.sh scale/paced.c scale/reduce.sh \
	text-collection.sh \
	throws.sh throws.cpp \
	time/cost.sh time/grade.jq time/inject.c time/loops.sh time/programs.bash time/run.sh \
	time/score.sh time/sections.c time/solver.c time/targets.awk \
	values/cost.sh values/flip.c values/flips.sh values/speed.c \
	verdict-speed.sh \
	watch-cost.awk watch-cost.sh watch_cost_turns.c \
	waste/accuracy.sh waste/common.bash waste/examples.sh waste/kernels.c \
	waste/score.awk \
	start-up.sh empty.c

noinst_PROGRAMS =

if TOOLS
noinst_PROGRAMS += multiply
multiply_SOURCES = scale/multiply.c
multiply_CPPFLAGS = $(PROJECT_CPPFLAGS)
multiply_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
multiply_LDADD = $(top_builddir)/graphs/libgraphs.la
endif

if END_TO_END_TESTS
noinst_PROGRAMS += verdict-speed
verdict_speed_CPPFLAGS = $(PROJECT_CPPFLAGS)
verdict_speed_CFLAGS = $(PROJECT_CFLAGS) $(OFFLINE_CFLAGS)
verdict_speed_LDADD = $(top_builddir)/tests/io/libsynthetic.la
endif

.PHONY: bench
bench:
	@status=0; for part in $(PARTS); do \
	  echo "== $$part"; \
	  BUILD_DIR='$(abs_top_builddir)' $(abs_srcdir)/$$part.sh || status=1; \
	done; exit $$status
