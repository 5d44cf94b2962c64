// The fields and menus that filter every view.

const MOST_MATCHES = 12;
// What the mouse's button went down on, until it comes up.
let pressedElement = null;
// The field whose text is not final, which a redraw leaves alone while it has the focus.
let editedField = null;

// A redraw in the midst of a click would replace its target, and the click would be lost. One while
// a menu is open would close it.
function applyTypedFilters() {
  if (pressedElement || byId('matches').contains(document.activeElement))
    return;
  if (typedFilters.size)
    choose({});
  else if (byId('matches').hasChildNodes())
    drawFields();
}

function watchPresses() {
  const release = () => {
    pressedElement = null;
    setTimeout(applyTypedFilters);
  };
  addEventListener('mousedown', event => pressedElement = event.target, true);
  addEventListener('mouseup', () => pressedElement?.matches?.('select') || release(), true);
  addEventListener('change', event => event.target === pressedElement && release(), true);
  addEventListener('keyup', release, true);
}

// `read(text)` returns the value for the state's `key`, or nothing if the text is not one value.
// `complain(input, text)` then says why.
function filterField(key, size, read, complain) {
  const onchange = ({target: input}) => {
    const text = input.value.trim(), value = text && read(text);
    if (text && !value)
      return complain(input, text);
    editedField = null;
    typedFilters.set(key, value);
    // After Tab, the focus must arrive first.
    setTimeout(applyTypedFilters);
  };
  const onkeydown = event => handleKey(event, {
    Enter: () => {
      onchange(event);
      applyTypedFilters();
    }
  });
  const oninput = event => {
    editedField = event.target;
    editedField.setCustomValidity('');
  };
  const attributes = {id: key, size, placeholder: 'all', autocomplete: 'off', spellcheck: 'false'};
  return html('label', titled(key), html('input', {...attributes, onchange, onkeydown, oninput}));
}

function refuse(input, complaint) {
  input.setCustomValidity(complaint);
  input.reportValidity();
}

// In any case, and the shortest names first.
function matchFunctions(text) {
  const wanted = text.toLowerCase();
  return FUNCTIONS.filter(each => `${each.name}\n${each.short}`.toLowerCase().includes(wanted))
      .sort((a, b) => a.short.length - b.short.length);
}

// The one function that the text can mean.
function readFunction(text) {
  const matches = matchFunctions(text);
  const tests = [
    each => each.name === state.function && each.short === text,
    each => each.name === text,
    each => each.short === text,
    each => each.short.toLowerCase() === text.toLowerCase(),
    () => true,
  ];
  const best = tests.map(test => matches.filter(test)).find(found => found.length);
  return best?.length === 1 ? best[0].name : '';
}

function listMatches(text) {
  const matches = text ? matchFunctions(text) : [], shown = matches.slice(0, MOST_MATCHES);
  const pick = routine => {
    editedField = null;
    byId('function').focus();
    choose({function: routine.name});
  };
  const item = routine => {
    const isOverloaded = matches.some(each => each !== routine && each.short === routine.short);
    return button('match', isOverloaded ? routine.name : routine.short, () => pick(routine),
                  {class: 'link name', title: routine.name, tabindex: -1});
  };
  fill(byId('matches'),
       matches.length > 1 &&
           remark(`${plural(matches.length, 'function')} match. Choose one`,
                  matches.length > shown.length ? ', or type more.' : '.'),
       shown.map(item));
}

function stepThroughMatches(event) {
  const stops = [byId('function'), ...byId('matches').querySelectorAll('button')];
  const step = by => stops[stops.indexOf(event.target) + by]?.focus();
  const close = () => {
    focusTab();
    typedFilters.delete('function');
    drawFields();
  };
  handleKey(event, {ArrowDown: () => step(1), ArrowUp: () => step(-1), Escape: close});
}

function functionField() {
  // Several matches are in the list already.
  const complain = (input, text) =>
      matchFunctions(text).length || refuse(input, 'No function has this in its name.');
  const oninput = event => listMatches(event.target.value.trim());
  return html('span.finder', {oninput, onkeydown: stepThroughMatches},
              filterField('function', 28, readFunction, complain),
              html('div', {id: 'matches', 'aria-live': 'polite'}));
}

// The fields outlive a redraw, so that leaving one by a click or by Tab arrives where it should.
function buildFilters() {
  const complain = input => refuse(input, `Give some of ${describeRanks(ALL_RANKS)}, as in 0-3,8.`);
  fill(byId('filters'), filterField('ranks', 14, knownRanks, complain), functionField(),
       html('span.row', {id: 'choices'}));
  watchPresses();
}

function enterField(key) {
  const input = byId('filters').querySelector(`#${key}`);
  if (input instanceof HTMLInputElement) {
    input.focus();
    input.select();
  }
}

function clearFilters() {
  choose({ranks: '', function: ''});
}

function drawFields() {
  const shown = {ranks: state.ranks, function: findFunction(state.function)?.label ?? ''};
  const isInUse = input => input === editedField && input === document.activeElement;
  for (const input of [...byId('filters').querySelectorAll('input')].filter(each =>
                                                                                !isInUse(each))) {
    // Setting the same text would undo its selection.
    if (input.value !== shown[input.id])
      input.value = shown[input.id];
    input.setCustomValidity('');
    input.classList.toggle('set', input.value !== '');
  }
  if (!isInUse(byId('function')))
    listMatches('');
}

function drawFilters() {
  drawFields();
  const pickMetric = metric =>
      choose({metric, colour: metric === STACKS_METRIC ? 'state' : `metric:${metric}`});
  const runs = [['good', 'Good'], ['bad', 'Bad'], ['difference', 'Difference']];
  fill(byId('choices'),
       METRIC_NAMES.length > 0 &&
           menu('Metric', METRIC_NAMES.map(name => [name, metricLabel(name)]), state.metric,
                pickMetric),
       DIFF && toggles('Run', runs, state.run, run => choose({run})),
       Boolean(state.ranks || state.function) && button('clear', 'Clear filters', clearFilters));
}
