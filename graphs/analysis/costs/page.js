// MPI by call site.

function siteKey(path) {
  return `${DATA.path_frames[siteCallerOf(path)]} ${DATA.path_frames[path]}`;
}

// The report's sites, with the sums of the chosen ranks and function in `chosen`.
function chosenSites(run) {
  const sites = new Map(run.report.sites.map(
      site => [siteKey(site.site), {...site, chosen: {calls: 0, bytes: 0, time: 0}}]));
  for (const name of ['calls', 'bytes', 'time']) {
    eachValue(run, name, (path, value) => {
      const site = sites.get(siteKey(path));
      if (site)
        site.chosen[name] += value;
    });
  }
  return [...sites.values()].filter(site => site.chosen.calls || site.chosen.time);
}

function drawMpiView() {
  const run = shownRun();
  if (!run.report.sites)
    return card('MPI by call site', null, remark('This run made no MPI call.'));
  const rows = chosenSites(run), time = sum(rows.map(site => site.chosen.time));
  const extreme = end => ({
    title: titled(end),
    value: site => site.time_ns[end],
    show: site => [formatDuration(site.time_ns[end]), html('span.faint', ' on '),
                   ranksLink(site.time_ns[`${end}_rank`])],
    style: 'number',
  });
  const columns = [
    siteColumn('Site', site => site.site),
    numberColumn('Calls', site => site.chosen.calls),
    numberColumn('Bytes', site => site.chosen.bytes, formatBytes),
    numberColumn('Time', site => site.chosen.time,
                 value => meter(value / time, formatDuration(value))),
    extreme('least'),
    extreme('most'),
    numberColumn('Imbalance', site => site.imbalance, formatShare),
    rows.some(site => site.late_ranks) &&
        textColumn('Late', site => site.late_ranks && ranksLink(site.late_ranks)),
  ];
  return card(
      'MPI by call site', null,
      remark(
          'Calls, bytes and time are sums over the chosen ranks. The other columns compare all ranks: ',
          'imbalance is the part of the time that would go if each spent as little here as the quickest.'),
      drawTable({id: 'sites', columns, rows, sort: 'Time'}), leftOut(run.report, 'sites', 'site'),
      state.ranks ? estimateRemark(['calls', 'bytes', 'time']) : null);
}

function mpiFigures() {
  const time = MAIN_RUN.report.mpi_time, calls = sum(Object.values(MAIN_RUN.report.calls ?? {}));
  return [
    time && ['without start-up and end', formatDuration(time.run_ns)],
    time && ['of that in MPI', formatShare(time.time_ns.mean / time.run_ns)],
    calls > 0 && ['MPI calls', formatCount(calls)],
  ];
}

function lateRanksSentence() {
  const late = MAIN_RUN.report.mpi_time?.late_ranks;
  return late && html('p', 'Late at MPI calls, so that others waited: ', ranksLink(late), '.');
}

OVERVIEW.figures.push(mpiFigures);
OVERVIEW.observations.push(lateRanksSentence);
addView('mpi', 'MPI', DATA.runs.some(run => run.report.sites), drawMpiView);
