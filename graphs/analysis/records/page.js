// What the records lack.

function notesOnRecords() {
  const {missing_ranks: missing, damaged_ranks: damaged, snapshots, lost, part, stripped} =
      shownRun().report;
  return [
    part,
    stripped,
    missing && `No record of ${describeRanks(missing)}.`,
    damaged && `The records of ${describeRanks(damaged)} cannot be read.`,
    snapshots &&
        `The records of ${describeRanks(snapshots.ranks)} are snapshots, up to ${
            formatDuration(snapshots.most_age_ns)} old.`,
    lost &&
        `The records of ${describeRanks(lost.ranks)} were full, and lack ${
            plural(lost.calls, 'call')}.`,
  ];
}

OVERVIEW.notes.push(notesOnRecords);
