// Who waits for whom.

function waitBox(node, key, suspect) {
  const frame = framesOf(node.stack).find(each => each.routine.kind !== 'mpi');
  const isOdd = node.ranks === String(suspect), isWaiting = node.targets.length || node.in_cycle;
  const doing = node.doing.length > 56 ? `${node.doing.slice(0, 55)}\u2026` : node.doing;
  return {
    key,
    lines: [
      describeRanks(node.ranks), doing, frame && `${frame.routine.short} ${frame.where}`
    ].filter(Boolean),
    title: node.doing,
    style: [
      isOdd           ? 'odd'
          : isWaiting ? 'mpi'
                      : '',
      isChosenEntry(node) ? '' : 'dim'
    ].join(' '),
    pick: () => chooseRanks(node.ranks),
  };
}

// The nodes of a cycle come first, and each waits for the next.
function drawWaitGraph({report}) {
  const map = report.wait_map;
  const boxes = map.nodes.map((node, i) => waitBox(node, i, report.suspects[0]?.rank));
  const cycle = map.nodes.filter(node => node.in_cycle).length;
  const arrow = (from, to, style, label) =>
      ({from: boxes[from], to: boxes[to], style, label, title: 'waits for', thickness: 2});
  const arrows = map.nodes.flatMap(
      (node, from) => [...node.in_cycle ? [arrow(from, (from + 1) % cycle, 'more',
                                                 from + 1 === cycle ? 'cycle' : '')]
                                        : [],
                       ...node.targets.map(to => arrow(from, to, node.any ? 'dashed' : '',
                                                       node.any ? 'any one' : '')),
  ]);
  return drawDiagram('Who waits for whom', boxes, arrows,
                     boxes.find(box => box.style.includes('odd')));
}

function drawWaits(run) {
  const {waits, cycle} = run.report;
  const columns = [
    ranksColumn(),
    textColumn('Wait for',
               wait => wait.for ? [wait.any && 'any of ', ranksLink(wait.for)] : 'unknown'),
    textColumn('In', wait => wait.call, wait => wait.call),
    siteColumn('Called from', wait => siteCallerOf(wait.stack)),
  ];
  const isCut = waits.length > run.report.wait_map.waits_drawn;
  return [
    card('Who waits for whom', null,
         remark('An arrow leads from ranks that wait to those they wait for.',
                cycle && ` A cycle of ${plural(cycle.length, 'rank')} keeps itself waiting.`,
                isCut &&
                    ` The graph has the ${
                        run.report.wait_map.waits_drawn} waits nearest to the cause.`),
         drawWaitGraph(run)),
    card('Waits, the nearest to the cause first', null,
         drawTable({id: 'waits', columns, rows: waits.filter(isChosenEntry)}),
         leftOut(run.report, 'waits', 'wait')),
  ];
}

// The ranks that stand at `place` (0 or 1) of a wait's pairs, where `rank` stands at the other.
function partnersIn(wait, rank, place) {
  const pairs = wait.pairs ?? [];
  return joinRanks(pairs.filter((_, i) => i % 2 === place && pairs[i ^ 1] === rank).map(String));
}

function isExactWait(wait) {
  return countRanks(wait.ranks) === 1 || countRanks(wait.for) <= 1;
}

function ownWaitSentence(wait, rank) {
  const own = partnersIn(wait, rank, 1), targets = own || wait.for;
  return findingParagraph(
      'waits',
      own || isExactWait(wait) ? 'It waits'
                               : ['It is one of ', ranksLink(wait.ranks), ', which wait'],
      targets !== '' && [' for ', wait.any && 'any of ', ranksLink(targets)], ` in ${wait.call}.`);
}

function waitSentences({report: {waits = []}}, rank) {
  const own = waits.find(wait => hasRank(wait.ranks, rank));
  const waiters = joinRanks(waits.filter(wait => hasRank(wait.for, rank))
                                .map(wait => wait.pairs ? partnersIn(wait, rank, 0) : wait.ranks));
  const others = commonRanks(waiters, otherRanks(String(rank)));
  return [
    own && ownWaitSentence(own, rank),
    others !== '' && html('p', 'Waiting for it: ', ranksLink(others), '.'),
  ];
}

OVERVIEW.rank.push(waitSentences);
addMeasuredView('waits', 'Waits', run => run.report.waits, drawWaits);
