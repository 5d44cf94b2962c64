// The memory that each rank touched, in all and over time.

const FOOTPRINT_COUNTS = {
  data_blocks: 'Data blocks',
  data_pages: 'Data pages',
  instruction_blocks: 'Code blocks',
  instruction_pages: 'Code pages',
};
const LINE_COLOURS = ['#2f86c9', '#e69f00', '#cc79a7', '#009e73', '#56b4e9', OTHER_COLOUR];
viewOptions.count = 'data_blocks';

function timelineOf(footprint, i) {
  const {count} = viewOptions;
  const size = count.endsWith('pages') ? footprint.page_bytes : footprint.block_bytes;
  let done = 0;
  const step = interval => [[done, interval[count] * size],
                            [done += interval.instructions, interval[count] * size]];
  return {
    label: `rank ${footprint.rank}`,
    rank: footprint.rank,
    colour: LINE_COLOURS[i],
    points: footprint.intervals.flatMap(step)
  };
}

function drawTimelines(footprints) {
  const timed = footprints.filter(each => each.intervals);
  if (!timed.length)
    return card(
        'Footprint over time', null,
        remark(
            'The page has no intervals of these ranks. oddrank exact --interval N measures them.'));
  const oddFirst =
      [...timed.filter(each => each.differs_in), ...timed.filter(each => !each.differs_in)];
  const lines = oddFirst.slice(0, LINE_COLOURS.length).map(timelineOf);
  const chart = {
    title: 'Footprint over time',
    titleX: 'instructions',
    width: cardWidth(),
    height: 300,
    formatX: formatBriefly,
    formatY: formatBytes
  };
  return card(chart.title, optionToggles('Count', 'count', Object.entries(FOOTPRINT_COUNTS)),
              html('div.legend', lines.map(line => legendItem(line.colour, ranksLink(line.rank)))),
              drawLineChart(chart, lines),
              remark('Each interval starts from nothing.',
                     timed[0].joined && ` A step is the largest of ${timed[0].joined} intervals.`,
                     timed.length > lines.length && ' Choose ranks to see others.'));
}

function drawFootprintView({report}) {
  const rows = report.footprint.filter(isChosenEntry), [first] = report.footprint;
  const bytes = row => row.data_blocks * row.block_bytes, most = largest(rows.map(bytes));
  const columns = [
    ranksColumn(row => row.rank),
    numberColumn('Data', bytes, value => meter(value / most, formatBytes(value))),
    ...Object.entries(FOOTPRINT_COUNTS).map(([key, title]) => numberColumn(title, row => row[key])),
    numberColumn('Instructions', row => row.instructions),
    textColumn('', row => row.differs_in && html('span.alarm', 'unlike its peers')),
  ];
  return [
    drawTimelines(rows),
    card(`Footprint of the whole run${first.own_code ? ', in the program\'s own code' : ''}`, null,
         remark(`Blocks have ${formatCount(first.block_bytes)} bytes, and pages ${
             formatCount(first.page_bytes)}.`),
         drawTable({id: 'footprints', columns, rows, isOdd: row => row.differs_in}),
         leftOut(report, 'footprint', 'rank')),
  ];
}

function oddFootprintSentence({report}) {
  const odd = report.footprint?.filter(row => row.differs_in).map(row => String(row.rank)) ?? [];
  return odd.length > 0 &&
      findingParagraph('footprint', 'The memory footprint of ', ranksLink(joinRanks(odd)),
                       ' is unlike that of the others.');
}

OVERVIEW.findings.push(oddFootprintSentence);
if (DIFF?.footprint?.length)
  OVERVIEW.laterCards.push(
      () => drawChangedUsage(
          'footprint', 'Changed footprints',
          Object.entries(FOOTPRINT_COUNTS).map(([key, title]) => [key, title, 'count'])));
addMeasuredView('footprint', 'Footprint', run => run.report.footprint, drawFootprintView);
