// One function of the exact engine's profile: its callers and callees, locality, addresses and
// source.

// `entry` is a function as the profile's JSON names it.
function profiledLink(entry) {
  const routine = findFunction(entry.function);
  const where = entry.file ? `${entry.file}:${entry.line}` : entry.module;
  return [
    routine ? functionLink(routine) : html('span.name', entry.function), ' ',
    html('span.where', where)
  ];
}

function drawNeighbours(detail, key) {
  const columns = [
    textColumn(titled(key), profiledLink, entry => entry.function),
    numberColumn('Calls', entry => entry.calls)
  ];
  return html('div.column',
              detail[key].length ? drawTable({id: key, columns, rows: detail[key], firstRows: 8})
                                 : remark(`No ${key}.`),
              leftOut(detail, key, 'function'));
}

function drawLocality(usage) {
  const chart = (title, titleX) =>
      ({title, titleX, width: halfCardWidth(), height: 190, formatY: formatBriefly});
  const bars = buckets =>
      buckets.map(bucket => ({label: formatMemory(bucket.from_bytes), value: bucket.count}));
  const histogram = (title, titleX, shown) =>
      html('div.column', html('h3', title), drawHistogram(chart(title, titleX), shown));
  return html(
      'div.halves',
      histogram('Accesses by stride', 'distance to the same instruction\'s next access, from',
                bars(usage.strides)),
      histogram('Accesses by reuse distance', 'other memory touched in between, from',
                [{label: 'first', value: usage.first_touches}, ...bars(usage.reuse_distances)]));
}

function drawAddresses(detail, usage) {
  const most = largest(usage.addresses.map(range => range.bytes));
  const bar = range => html(
      'div.extent', {style: {width: `${100 * range.bytes / most}%`}},
      html('div', {style: {width: `${100 * Math.min(1, range.touched_bytes / range.bytes)}%`}}));
  const columns = [
    textColumn('Memory', range => [range.memory, ' ', html('span.where', range.module)],
               range => range.memory),
    textColumn('Start', range => html('code', range.start), range => parseInt(range.start, 16)),
    numberColumn('Size', range => range.bytes, formatMemory),
    numberColumn('Touched', range => range.touched_bytes, formatMemory),
    {title: 'Size, with the touched part filled', show: bar, style: 'extents'},
  ];
  return usage.addresses.length > 0 && [
    html('h3', `Address map, on rank ${detail.addresses_rank}`),
    drawTable({id: 'addresses', columns, rows: usage.addresses})
  ];
}

function drawCountedSource(detail) {
  const most = largest(detail.source.map(line => line.instructions ?? 0));
  const counted = line => ({
    ...line,
    amount:
        line.instructions && meter(line.instructions / most, formatCount(line.instructions)) || ''
  });
  const caption = `Instructions on each line of ${detail.file}.${
      DATA.with_source ? '' : ` ${whyNoSource(null)}`}`;
  const lines = detail.source.filter(line => DATA.with_source || line.instructions);
  return [sourceListing(caption, lines.map(counted)), leftOut(detail, 'source', 'line')];
}

function describeNeeds(usage) {
  const list = counts =>
      Object.entries(counts).map(([name, count]) => `${name} (${formatCount(count)})`).join(', ');
  return [['System calls', list(usage.system_calls)], ['Libraries', list(usage.libraries)]]
      .filter(([, text]) => text)
      .map(([title, text]) => `${title}: ${text}.`)
      .join(' ');
}

// `scope` is "alone" or "with_callees".
function drawFunctionDetails(detail, scope) {
  const usage = detail[scope];
  return card(
      [profiledLink(detail), scope === 'alone' ? ', alone' : ', with its callees'], null, figures([
        ['calls', formatCount(detail.calls)],
        ['instructions', formatCount(usage.instructions)],
        ['loads', formatCount(usage.loads)],
        ['stores', formatCount(usage.stores)],
        ['code', formatMemory(usage.code_bytes)],
        ['stack', formatMemory(usage.stack_bytes)],
        ['data', formatMemory(usage.data_bytes)],
        ['heap at its peak', formatMemory(usage.heap_peak_bytes)],
      ]),
      describeNeeds(usage) ? remark(describeNeeds(usage)) : null,
      html('div.halves', drawNeighbours(detail, 'callers'), drawNeighbours(detail, 'callees')),
      drawLocality(usage), drawAddresses(detail, usage),
      detail.source && drawCountedSource(detail));
}
