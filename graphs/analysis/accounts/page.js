// How each thread's wall time divides.

const TIME_PARTS = {
  computing: 'Computing',
  mpi: 'MPI',
  openmp_wait: 'OpenMP wait',
  kernel: 'Kernel',
  blocked: 'Blocked',
  no_core: 'No core',
};
const TIME_COLOURS = [...CATEGORY_COLOURS.slice(0, 4), OTHER_COLOUR, ALARM_COLOUR];

function timePartsBar(times) {
  const piece = ([part, title], i) =>
      times[part] > 0 && html('span', {
        title: `${title}: ${formatDuration(times[part])}`,
        style: {flex: `${times[part] / times.wall} 0 0`, background: TIME_COLOURS[i]},
      });
  return html('div.parts', Object.entries(TIME_PARTS).map(piece));
}

// For the ranks whose threads did not fit on the page.
function mainThreadsFrom(run, firstRank) {
  const parts =
      Object.keys(TIME_PARTS).map(part => ({part, values: columnValues(run.time_us[part], 1000)}));
  return listRanks(chosenOf(run.shown)).filter(rank => rank > firstRank).map(rank => {
    const times = Object.fromEntries(parts.map(({part, values}) => [part, values[rank]]));
    return {rank, name: 'main thread', time_ns: {...times, wall: sum(Object.values(times))}};
  });
}

function drawThreadsView(run) {
  const threads = run.report.thread_times;
  const isCut = run.report.left_out?.thread_times, lastRank = threads[threads.length - 1]?.rank;
  const rows = [...threads.filter(isChosenEntry), ...isCut ? mainThreadsFrom(run, lastRank) : []];
  const name = thread => thread.ended ? plural(thread.ended, 'brief thread')
                                      : [thread.name, ' ', html('span.faint', thread.tid)];
  const share = ([part, title]) =>
      numberColumn(title, thread => thread.time_ns[part] / thread.time_ns.wall || 0,
                   value => value ? formatShare(value) : html('span.faint', '0'));
  const columns = [
    ranksColumn(thread => thread.rank),
    {title: 'Thread', show: name, style: 'tight'},
    textColumn('Cores', thread => thread.cores),
    numberColumn('Wall', thread => thread.time_ns.wall, formatDuration),
    textColumn('', thread => timePartsBar(thread.time_ns)),
    ...Object.entries(TIME_PARTS).map(share),
  ];
  const legend = Object.values(TIME_PARTS).map((title, i) => legendItem(TIME_COLOURS[i], title));
  return card(
      'Time by thread', html('div.legend', legend),
      run.report.crowding?.map(crowd => html('p', crowd.warning)),
      drawTable({id: 'threads', columns, rows}),
      remark(
          'These are parts of a thread\'s whole life, so MPI includes MPI_Init and MPI_Finalize.'),
      isCut && remark(`Beyond rank ${lastRank}, only main threads fit on this page.`));
}

function colouringOfTime([part, title]) {
  const paint = () => paintingOfFigure(run => columnValues(run.time_us[part], 1000), 'duration');
  return shownRun().time_us[part] && {
    id: part,
    label: `Main thread: ${title}${part === 'mpi' ? ', with start-up and end' : ''}`,
    paint
  };
}

MORE_COLOURINGS.push(() => Object.entries(TIME_PARTS).map(colouringOfTime));
OVERVIEW.observations.push(() => MAIN_RUN.report.crowding?.map(crowd => html('p', crowd.warning)));
addMeasuredView('threads', 'Threads', run => run.report.thread_times, drawThreadsView);
