// What the threads of one rank share: who with whom, in which data, and at which lines.

const SHARING_MATRICES = {
  matrix: 'All',
  true_matrix: 'True',
  false_matrix: 'False',
  read_after_write_matrix: 'Read after write',
  write_after_write_matrix: 'Write after write',
};
viewOptions.matrix = 'matrix';

function formatShareAndMargin(share, margin) {
  return formatShare(share) + (margin ? ` ± ${Math.ceil(100 * margin)}` : '');
}

function nothingShared(own) {
  const missed = own.volume_margin && own.threads.length > 1
      ? ` Sharing in up to ${
            formatShare(own.volume_margin)} of the accesses could have been missed.`
      : '';
  return remark(`No sharing was seen.${missed}`);
}

function drawThreadMatrix(own) {
  const thread = place => `thread ${place} (${own.threads[place].name}, ${
      own.threads[place].tid || 'and all later ones'})`;
  const isDirected = viewOptions.matrix.includes('after');
  return drawMatrix({
    id: 'thread-matrix',
    title: 'Sharing between threads',
    hint: isDirected ? 'A row is the thread that stored first.'
                     : 'A row and a column for each thread.',
    unit: 'duration',
    size: own.threads.length,
    values: own[viewOptions.matrix].flat(),
    label: place => place,
    describe: (row, column) => `${isDirected ? 'From' : 'Between'} ${thread(row)} ${
        isDirected ? 'to' : 'and'} ${thread(column)}`,
  },
                    halfCardWidth());
}

function volumeColumns() {
  return [
    shareColumn('Of the sharing', row => row.share),
    numberColumn('False', row => row.false_fraction, formatShare),
  ];
}

function drawSharedObjects(objects, open) {
  const opener = object => button(`object:${objects.indexOf(object)}`, withCode(object.label),
                                  () => setOption('object', object),
                                  {class: 'link', 'aria-pressed': String(object === open)});
  const columns = [
    textColumn('Shared data', opener), textColumn('Threads', object => object.threads),
    ...volumeColumns()
  ];
  return drawTable({id: 'shared', columns, rows: objects, firstRows: 10});
}

function drawSharedObject(object) {
  return card(['Accesses to ', withCode(object.label)], null,
              html('p', withCode(object.finding), ' ', html('b', object.advice)),
              drawPairs('sharing-pairs', object.pairs, volumeColumns(),
                        ['Stored', 'Touched by another thread']),
              leftOut(object, 'pairs', 'pair'),
              object.allocated > 0 && [html('h3', 'Allocated'), drawStack(object.allocated)]);
}

// Of the chosen ranks, the one that shares most.
function drawSharingView({report}) {
  const own = report.sharing.find(isChosenEntry);
  const cut = leftOut(report, 'sharing', 'rank');
  if (!own)
    return card('Sharing between threads', null, nothingChosen(), cut);
  const objects = own.objects.filter(object => object.pairs.some(isChosenPair));
  const open = objects.includes(viewOptions.object) ? viewOptions.object : objects[0];
  const others =
      report.sharing.filter(each => each !== own)
          .map(each => [' ', ranksLink(each.rank), ` (${formatDuration(each.volume_ns)})`]);
  return [
    card(`Sharing between the threads of rank ${own.rank}`,
         optionToggles('Matrix', 'matrix', Object.entries(SHARING_MATRICES)), figures([
           ...own.loops_ns ? [['in loops that share', formatDuration(own.loops_ns)]] : [],
           ['of CPU time in sharing', formatDuration(own.volume_ns)],
           ['looked at', formatDuration(own.judged_ns)],
           ['false sharing', formatShareAndMargin(own.false_fraction, own.false_margin)],
           ['write after write', formatShare(own.write_fraction)],
         ]),
         own.volume_ns ? html('div.halves', html('div.column', drawThreadMatrix(own)),
                              html('div.column', drawSharedObjects(objects, open),
                                   leftOut(own, 'objects', 'object')))
                       : nothingShared(own),
         others.length > 0 && remark('Also watched:', others), cut),
    open && drawSharedObject(open),
  ];
}

function sharingFindings({report: {notable_sharing: whole}}) {
  const tell = object => findingParagraph(
      'sharing',
      html('b', object.false_fraction >= 0.5 ? 'False sharing' : 'Sharing between threads'), ' on ',
      ranksLink(object.ranks),
      object.loops_ns
          ? ` holds up loops that take ${formatShare(object.loops_ns / whole.judged_ns)}`
          : ` takes about ${formatShare(object.volume_ns / whole.judged_ns)}`,
      ` of the job's CPU time. `, withCode(object.finding), ' Stored in ',
      siteLabel(object.pairs[0].first), '. ', object.advice);
  return whole?.objects.slice(0, 3).map(tell);
}

function changedSharingSentence({good, bad}) {
  const amount = side => side.volume_ns
      ? `${formatShare(side.volume_ns / side.judged_ns)} of the CPU time, ${
            formatShare(side.false_fraction)} of it false`
      : 'none';
  return findingParagraph('sharing',
                          `Sharing between threads: ${amount(bad)}; was ${amount(good)}.`);
}

OVERVIEW.findings.push(sharingFindings);
OVERVIEW.differences.push(() => DIFF.sharing && changedSharingSentence(DIFF.sharing));
addMeasuredView('sharing', 'Sharing', run => run.report.sharing, drawSharingView);
