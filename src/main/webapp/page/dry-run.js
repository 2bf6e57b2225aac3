// The form that asks the planner about a clone.
import {get} from './api.js';
import {element} from './text.js';

const form = document.querySelector('#dry-run');
const panel = document.querySelector('#forecast');
let latestQuestion = 0;

export function forgetForecast() {
  latestQuestion++;
  form.reset();
  panel.replaceChildren();
  panel.ariaBusy = false;
}

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  const mine = ++latestQuestion;
  show([element('progress', {ariaLabel: 'Asking the planner'})], true);
  const lines = await get('dry-run', new FormData(form)).then(forecast, (refusal) => [
    refusal.status === 404 ? verdict('Waiting', 'Waiting:', refusal.message) : verdict('Failed', 'No answer:', refusal.message),
  ]);
  if (mine === latestQuestion) show(lines, false);
});

function show(lines, busy) {
  panel.replaceChildren(...lines);
  panel.ariaBusy = busy;
  panel.scrollIntoView({block: 'nearest'});
}

function forecast({state, reason, message, strategy, strategyReason, phases, ruledOut}) {
  return [
    strategy && verdict('Ready', `${strategy}:`, phases.join(' → ')),
    strategy && element('p', {className: 'quiet'}, strategyReason),
    reason && verdict(state, `${reason}:`, message),
    element('ul', {}, ...ruledOut.map((faster) => element('li', {},
      element('b', {}, `Not ${faster.strategy}`), ` (${faster.reason}). ${faster.remedy}`))),
  ].filter(Boolean);
}

function verdict(state, word, text) {
  const line = element('p', {}, element('span', {className: 'state'}, word), ` ${text}`);
  line.dataset.state = state;
  return line;
}
