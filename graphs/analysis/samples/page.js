// Ranks that computed longer than their peers.

function slowRanksSentence(slow) {
  const period = MAIN_RUN.report.samples.period_ns;
  const amount = samples => period ? formatDuration(samples * period) : plural(samples, 'sample');
  return html(
      'p', 'Computed longer than their peers: ', ranksLink(slow.ranks),
      `, up to ${amount(slow.computing)}, usually ${amount(slow.usual_computing)}. Most of all in `,
      siteLabel(slow.stack), `: ${amount(slow.self)}, usually ${amount(slow.usual_self)}.`);
}

if (MAIN_RUN.report.samples) {
  const {total, taken = total, slow_ranks: slow} = MAIN_RUN.report.samples;
  OVERVIEW.figures.push(() => [['samples', formatCount(taken)]]);
  OVERVIEW.observations.push(() => slow.slice(0, 8).map(slowRanksSentence));
}
