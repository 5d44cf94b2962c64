// Amounts in words, as the text report has them.

const WHOLE_NUMBERS = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});

function formatCount(value) {
  return WHOLE_NUMBERS.format(value);
}

function formatScaled(value, units, base = 1000) {
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < units.length; step++)
    value /= base;
  return `${Math.abs(value) >= 999.5 ? formatCount(value) : Number(value.toPrecision(3))} ${
      units[step]}`;
}

function formatBytes(value) {
  return formatScaled(value, ['B', 'kB', 'MB', 'GB', 'TB', 'PB']);
}

function formatMemory(value) {
  return formatScaled(value, ['B', 'KiB', 'MiB', 'GiB', 'TiB'], 1024);
}

function formatDuration(ns) {
  const hours = ns / 3.6e12;
  if (ns === 0)
    return '0 s';
  return hours >= 2 ? formatScaled(hours, ['h']) : formatScaled(ns, ['ns', '\u00b5s', 'ms', 's']);
}

function formatAmount(unit, value) {
  return {bytes: formatBytes, duration: formatDuration, count: formatCount}[unit](value);
}

function formatChange(unit, value) {
  return value ? (value > 0 ? '+' : '\u2212') + formatAmount(unit, Math.abs(value)) : '0';
}

function formatShare(share) {
  return share > 0 && share < 0.0005 ? '<0.1%' : `${(100 * (share || 0)).toFixed(1)}%`;
}

function plural(count, thing) {
  return `${formatCount(count)} ${thing}${count === 1 ? '' : 's'}`;
}

// "dead_stores" and "dead-stores" become "Dead stores".
function titled(key) {
  return key.charAt(0).toUpperCase() + key.slice(1).replace(/[-_]/g, ' ');
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

// The first of the items that weigh most.
function heaviest(items, weigh) {
  return items.reduce((most, item) => weigh(item) > weigh(most) ? item : most);
}
