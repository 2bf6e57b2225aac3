// The list of transfers. Rows are updated in place, so focus and open rows survive a refresh.
import {view, viewed} from './address.js';
import {bytes, duration, element, relative, write} from './text.js';

const list = document.querySelector('#rows');
const template = document.querySelector('#row').content.firstElementChild;
let rows = new Map();

export function showTransfers(transfers) {
  const focused = document.activeElement;
  const shown = new Map();
  for (const transfer of transfers) {
    const key = `${transfer.namespace}/${transfer.name}`;
    shown.set(key, fill(rows.get(key) ?? newRow(key), key, transfer));
  }
  rows.forEach((row, key) => shown.has(key) || row.remove());
  [...shown.values()].forEach((row, place) => {
    if (list.children[place] !== row) list.insertBefore(row, list.children[place] ?? null);
  });
  rows = shown;
  if (focused !== document.activeElement) focused.focus({preventScroll: true});
}

// One row is open at a time, and the address names it.
function newRow(key) {
  const row = template.cloneNode(true);
  row.querySelector('summary').addEventListener('click', () => view({open: viewed('open') === key ? '' : key}));
  return row;
}

function fill(row, key, transfer) {
  const part = (name) => row.querySelector(`.${name}`);
  const running = transfer.state === 'Running';
  const troubled = !running && transfer.state !== 'Succeeded';
  row.dataset.state = transfer.state;
  write(part('name'), key);
  row.querySelector('details').open = viewed('open') === key;
  write(part('source'), transfer.source && transfer.kind !== 'upload' ? `${transfer.kind} of ${transfer.source}` : transfer.kind);
  write(part('state'), transfer.state);
  write(part('figures'), figures(transfer));
  write(part('why'), troubled && transfer.reason ? `${transfer.reason}: ${withRelativeTimes(transfer.message ?? '')}` : '');
  write(part('strategy'), [
    transfer.strategy && `Strategy: ${transfer.strategy}. ${transfer.strategyReason}`,
    !troubled && transfer.message,
  ].filter(Boolean).join(' '));

  const bar = row.querySelector('progress');
  bar.ariaLabel = `Progress of ${key}`;
  if (running && transfer.percent == null) bar.removeAttribute('value');
  else bar.value = transfer.percent ?? 0;

  const total = transfer.phases.reduce((sum, phase) => sum + phase.seconds, 0) || 1;
  part('timeline').replaceChildren(...transfer.phases.map((phase) => {
    const segment = ofPhase('span', phase);
    segment.style.flexGrow = 1000 * phase.seconds / total;
    return segment;
  }));
  part('phases').replaceChildren(
    ...transfer.phases.map((phase) => ofPhase('li', phase, `${phase.name} ${duration(phase.seconds)}`)));
  return row;
}

function withRelativeTimes(message) {
  return message.replace(/\bat (\d{4}-\d\d-\d\dT[\d:.]+Z)/g, (_, time) => relative(time));
}

function ofPhase(tag, phase, ...text) {
  const made = element(tag, {title: `Began ${relative(phase.started)}`}, ...text);
  made.dataset.phase = phase.name;
  return made;
}

function figures({state, phase, phases, bytesDone, bytesTotal, bytesPerSecond, secondsLeft, restarts}) {
  const succeeded = state === 'Succeeded';
  return [
    phase !== state && phase,
    bytesDone && bytes(bytesDone) + (bytesTotal && !succeeded ? ` of ${bytes(bytesTotal)}` : ''),
    bytesPerSecond && `${bytes(bytesPerSecond)}/s`,
    secondsLeft && `${duration(secondsLeft)} left`,
    succeeded && phases.length && `took ${duration(phases.reduce((sum, each) => sum + each.seconds, 0))}`,
    phases.length && `began ${relative(phases[0].started)}`,
    restarts && `${restarts} ${restarts === 1 ? 'restart' : 'restarts'}`,
  ].filter(Boolean).join(' · ');
}
