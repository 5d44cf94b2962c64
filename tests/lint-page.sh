#!/usr/bin/env bash
# Checks the files of the HTML page, and the scripts that test it. With --fix, formats them first.
set -euo pipefail
cd "$(dirname "$0")/.."
page=graphs/html/page
style=--style=file:$page/.clang-format
folders=("$page" graphs/analysis)
mapfile -t own_scripts < <(find "${folders[@]}" -name '*.js')
mapfile -t styles < <(find "${folders[@]}" -name '*.css')
scripts=("${own_scripts[@]}" tests/html/*.js bench/*.js)

# Reports what no browser would understand: bad syntax, unknown properties and unfit values.
check_styles() {
    NODE_PATH=/usr/share/nodejs node - "$@" <<'END'
const css = require('css-tree');
for (const file of process.argv.slice(2)) {
  const complain = (line, error) => {
    console.log(`${file}:${line}: ${error.message}`);
    process.exitCode = 1;
  };
  const sheet = css.parse(require('fs').readFileSync(file, 'utf8'),
                          {positions: true, onParseError: error => complain(error.line, error)});
  css.walk(sheet, {visit: 'Declaration', enter(rule) {
    const usesVariable = /^--|var\(/.test(css.generate(rule));
    const {error} = css.lexer.matchProperty(rule.property, usesVariable ? 'inherit' : rule.value);
    if (error && !rule.property.startsWith('--'))
      complain(rule.loc.start.line, error);
  }});
}
END
}

failures=()
# Versions of clang-format disagree, so only one of them decides.
if command -v clang-format-14 >/dev/null; then
    [[ ${1:-} != --fix ]] || clang-format-14 -i "$style" "${scripts[@]}"
    clang-format-14 --dry-run --Werror "$style" "${scripts[@]}" || failures+=(clang-format)
fi
tsc --project "$page" || failures+=(tsc)
check_styles "${styles[@]}" || failures+=(css-tree)
tidy -quiet -errors --drop-empty-elements no "$page/page.html" || failures+=(tidy)
# Users' text must never be parsed as markup, and nothing may end the element that holds a file.
! grep -nE 'innerHTML|outerHTML|insertAdjacentHTML|document\.write|</s|<!--' \
    "${own_scripts[@]}" "${styles[@]}" || failures+=(markup)

if ((${#failures[@]})); then
    echo "lint-page.sh: failed: ${failures[*]}" >&2
    exit 1
fi
echo "lint-page.sh: passed"
