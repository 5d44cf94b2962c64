// A square matrix as a heat map.

// Few amounts may dwarf the rest, so colours follow the square root.
function placeOfAmount(amount, most) {
  return 0.12 + 0.88 * Math.sqrt(amount / most);
}

// A matrix has an `id`, a `title`, a `hint`, a `unit`, a `size`, its `values` row after row,
// `label(place)` for the axes, `describe(row, column)` and `pick(row, column)`. If it `isChange`,
// the values are differences. It may have `lacks(row, column)`, which says why a value is not
// known.
function drawMatrix(matrix, room) {
  const {size, values, unit, isChange} = matrix, most = largest(values.map(Math.abs));
  const stops = isChange ? divergingStops() : risingStops(), colourAt = ramp(stops);
  const placeOf = value => isChange ? placeOfChange(value / most) : placeOfAmount(value, most);
  const format = value => (isChange ? formatChange : formatAmount)(unit, value);
  const cell = Math.max(1, Math.min(72, Math.floor(Math.min(room - 62, 560) / size)));
  const empty = themeColour('sunken'), placesOf = at => [Math.floor(at / size), at % size];
  const lack = at => !values[at] && matrix.lacks?.(...placesOf(at)), blank = themeColour('card');
  const grid = drawGrid({
    id: matrix.id,
    title: matrix.title,
    hint: matrix.hint,
    count: size * size,
    columns: size,
    cell,
    rowLabel: matrix.label,
    columnLabel: matrix.label,
    colourAt: at => values[at] ? colourAt(placeOf(values[at]))
        : lack(at)             ? blank
                               : empty,
    labelAt: cell >= 56 && (at => values[at] ? format(values[at]) : ''),
    describe: at => `${matrix.describe(...placesOf(at))}: ${lack(at) || format(values[at])}`,
    pick: at => matrix.pick?.(...placesOf(at)),
  });
  const evenSteps = Array.from({length: 17}, (_, step) => colourAt(placeOfAmount(step, 16)));
  const legend = most
      ? rampLegend(isChange ? stops : evenSteps, format(isChange ? -most : 0), format(most))
      : (isChange ? 'The same in both runs.' : 'None.');
  return [html('div.legend', legend), grid];
}
