// MPI by call site.

const SITE_METRICS = ['calls', 'bytes', 'time'];

function siteKey(path) {
  return `${DATA.path_frames[siteCallerOf(path)]} ${DATA.path_frames[path]}`;
}

// The sites of the runs' reports, with their `paths`. The sums of the chosen ranks and function are
// in `chosen` for the first run, and in `before` for the second.
function chosenSites(runs) {
  const sites = new Map(), none = () => ({calls: 0, bytes: 0, time: 0});
  for (const site of runs.flatMap(run => run.report.sites ?? [])) {
    if (!sites.has(siteKey(site.site)))
      sites.set(siteKey(site.site), {...site, paths: new Set(), chosen: none(), before: none()});
  }
  runs.forEach((run, i) => SITE_METRICS.forEach(name => eachValue(run, name, (path, value) => {
                                                  const site = sites.get(siteKey(path));
                                                  if (site) {
                                                    site[i ? 'before' : 'chosen'][name] += value;
                                                    site.paths.add(path);
                                                  }
                                                })));
  return [...sites.values()].filter(site => site.paths.size);
}

function siteCostColumns(rows) {
  const time = sum(rows.map(site => site.chosen.time));
  const extreme = end => ({
    title: titled(end),
    value: site => site.time_ns[end],
    show: site => [formatDuration(site.time_ns[end]), html('span.faint', ' on '),
                   ranksLink(site.time_ns[`${end}_rank`])],
    style: 'number',
  });
  return [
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
}

function siteChangeColumns() {
  const both = name => bothValuesColumn(titled(name), unitOf(name), site => site.chosen[name],
                                        site => site.before[name], noiseOf(name));
  const changed = site => {
    for (const name of SITE_METRICS) {
      const change = changeByRank(name, [...site.paths]);
      if (change)
        return [`${titled(name)} of `, ranksLink(change.ranks), describeRankValues(change, name)];
    }
    return null;
  };
  return [...SITE_METRICS.map(both), proseColumn('Changed on', changed)];
}

function drawMpiView() {
  const rows = chosenSites(shownRuns()), site = siteColumn('Site', each => each.site);
  const isRecounted = rows.some(each => each.chosen.calls !== each.before.calls);
  const table = showsDifference()
      ? {
          id: 'changed-sites',
          columns: [site, ...siteChangeColumns()],
          sort: isRecounted ? 'Calls' : 'Time'
        }
      : {id: 'sites', columns: [site, ...siteCostColumns(rows)], sort: 'Time'};
  return card(
      `MPI by call site${showsDifference() ? ', bad against good' : inShownRun()}`, null,
      remark(
          'Calls, bytes and time are sums over the chosen ranks.',
          !showsDifference() &&
              [
                ' The other columns compare all ranks: ',
                'imbalance is the part of the time that would go if each spent as little here as the quickest.'
              ]),
      shownRuns().some(run => run.report.sites) ? drawTable({...table, rows})
                                                : remark('This run made no MPI call.'),
      leftOut(shownRun().report, 'sites', 'site'), metricRemarks(SITE_METRICS));
}

function mpiFigures() {
  const time = MAIN_RUN.report.mpi_time, calls = sum(Object.values(MAIN_RUN.report.calls ?? {}));
  return [
    time && ['from MPI_Init to MPI_Finalize', formatDuration(time.run_ns)],
    time && ['of that in MPI', formatShare(time.time_ns.mean / time.run_ns)],
    calls > 0 && ['MPI calls', formatCount(calls)],
  ];
}

function lateRanksSentence() {
  const late = MAIN_RUN.report.mpi_time?.late_ranks;
  return late && html('p', 'Late at MPI calls, so that others waited: ', ranksLink(late), '.');
}

// Where the chosen rank of a run that has not failed waited longest, and for whom.
function longestWaitSentence(run, rank) {
  const sites =
      !hasFailed(run) && state.ranks ? chosenSites([run]).filter(site => site.chosen.time) : [];
  if (!sites.length)
    return null;
  const site = heaviest(sites, each => each.chosen.time),
        {least, least_rank: quickest} = site.time_ns;
  const late = commonRanks(site.late_ranks ?? '', otherRanks(String(rank)));
  return findingParagraph(
      'mpi',
      `Of its ${formatDuration(sum(sites.map(each => each.chosen.time)))} in MPI, it spent ${
          formatDuration(site.chosen.time)} in `,
      siteLabel(site.site), '. ',
      hasRank(site.late_ranks ?? '', rank) ? 'It came late there, and the others waited.'
          : late ? ['It seems to have waited there for ', ranksLink(late), '.']
                 : quickest !== rank && [
                     'No rank was clearly late there; ', ranksLink(quickest),
                     ` spent least, ${formatDuration(least)}.`
                   ]);
}

OVERVIEW.figures.push(mpiFigures);
OVERVIEW.observations.push(lateRanksSentence);
OVERVIEW.rank.push(longestWaitSentence);
addView('mpi', 'MPI', DATA.runs.some(run => run.report.sites), drawMpiView);
