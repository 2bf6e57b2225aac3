// The form that asks the planner about a clone.
import {get} from './api.js';
import {element} from './text.js';

const panel = document.querySelector('#forecast');

document.querySelector('#dry-run').addEventListener('submit', async (event) => {
  event.preventDefault();
  try {
    show(await get('dry-run', new FormData(event.target)));
  } catch (refusal) {
    panel.replaceChildren(verdict('Failed', 'No answer:', refusal.message));
  }
});

function show({state, reason, message, strategy, strategyReason, phases, ruledOut}) {
  panel.replaceChildren(...[
    strategy && verdict('Ready', `${strategy}:`, phases.join(' → ')),
    strategy && element('p', {className: 'quiet'}, strategyReason),
    reason && verdict(state, `${reason}:`, message),
    element('ul', {}, ...ruledOut.map((faster) => element('li', {},
      element('b', {}, `Not ${faster.strategy}`), ` (${faster.reason}). ${faster.remedy}`))),
  ].filter(Boolean));
}

function verdict(state, word, text) {
  const line = element('p', {}, element('span', {className: 'state'}, word), ` ${text}`);
  line.dataset.state = state;
  return line;
}
