// What changed between the good and the bad run.

const CHANGE_WORDS = {
  new: 'new path',
  gone: 'path gone',
  calls: 'calls',
  size: 'bytes a call',
  time: 'time'
};
const SCOPE_WORDS = {
  odd: 'unlike their peers',
  common: 'together',
  length: 'a loop of another length',
  moved: 'work moved between ranks',
  varies: 'as among the good runs',
  timing: 'timing',
};

function drawChangedPaths(key) {
  const unit = row => ({size: 'bytes', time: 'duration'}[row.change] ?? 'count');
  const columns = [
    ranksColumn(),
    callPathColumn('Site', DIFF[key]),
    textColumn(
        'Change',
        row => [CHANGE_WORDS[row.change],
                html('span.faint',
                     `, ${row.slight ? 'a small change at start-up' : SCOPE_WORDS[row.scope]}`,
                     !row.alike && '; the first rank\'s values')]),
    ...beforeAndAfter(unit),
  ];
  const rows = DIFF[key].filter(isChosenEntry);
  return [
    drawTable({id: `changed-${key}`, columns, rows, firstRows: 12}), leftOut(DIFF, key, 'change')
  ];
}

if (DIFF?.paths.length)
  OVERVIEW.cards.push(
      () => card('Changes, the likeliest cause first', null, drawChangedPaths('paths')));
if (DIFF?.observations.length)
  OVERVIEW.differences.push(() => drawChangedPaths('observations'));
