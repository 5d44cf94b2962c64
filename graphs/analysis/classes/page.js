// Ranks that took the same call paths.

function classesSentence(classes) {
  const shown = classes.slice(0, 8).map(
      (each, i) => [i > 0 && '; ', ranksLink(each.ranks), ` (${plural(each.path_count, 'path')})`]);
  return html('p', 'Ranks with the same call paths: ', shown,
              classes.length > 8 ? '; and more.' : '.');
}

if (MAIN_RUN.report.classes?.length > 1)
  OVERVIEW.observations.push(() => classesSentence(MAIN_RUN.report.classes));
