// Every pool, the fullest first, below the nodes whose agent is down.
import {get} from './api.js';
import {bytes, element} from './text.js';

const panel = document.querySelector('#pools');
const note = (text) => element('p', {className: 'quiet'}, text);
let latestRequest = 0;

export function forgetPools() {
  latestRequest++;
  panel.replaceChildren();
}

export async function showPools() {
  const mine = ++latestRequest;
  const entries = await get('pools').then(list, (refusal) => [note(refusal.message)]);
  if (mine === latestRequest) panel.replaceChildren(...entries);
}

function list({nodes}) {
  const entries = [
    ...nodes.filter((node) => !node.available).map(down),
    ...nodes.filter((node) => node.available)
      .flatMap((node) => node.pools.map((pool) => ({...pool, name: `${node.node} / ${pool.name}`})))
      .sort((a, b) => fullness(b) - fullness(a))
      .map(usage),
  ];
  return entries.length ? entries : [note('No node has a pool of local volumes.')];
}

function fullness(pool) {
  return 1 - pool.freeBytes / (pool.capacityBytes || 1);
}

function usage(pool) {
  return element('div', {},
    element('b', {}, pool.name),
    element('progress', {max: 1, value: fullness(pool), ariaLabel: `Use of ${pool.name}`}),
    element('span', {className: 'quiet'},
      `${bytes(pool.freeBytes)} free of ${bytes(pool.capacityBytes)} · ${bytes(pool.promisedBytes)} promised`
      + (pool.nodeCopyBytes ? `, ${bytes(pool.nodeCopyBytes)} of it to node copies` : '')));
}

function down(node) {
  return element('div', {}, element('b', {}, node.node), note('Its agent does not answer.'));
}
