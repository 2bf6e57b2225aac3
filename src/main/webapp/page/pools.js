// The fullest pools, and the nodes whose agent is down.
import {get} from './api.js';
import {bytes, element} from './text.js';

const SHOWN = 8;
const panel = document.querySelector('#pools');
const note = (text) => element('p', {className: 'quiet'}, text);

export async function showPools() {
  try {
    const {nodes} = await get('pools');
    const entries = nodes
      .flatMap((node) => node.available ? node.pools.map((pool) => usage(node, pool)) : [down(node)])
      .sort((a, b) => b.fullness - a.fullness);
    panel.replaceChildren(...entries.slice(0, SHOWN).map((entry) => entry.draw()));
    if (entries.length > SHOWN) panel.append(note(`${entries.length - SHOWN} more, none fuller.`));
    if (!entries.length) panel.append(note('No node has a pool of local volumes.'));
  } catch (refusal) {
    panel.replaceChildren(note(refusal.message));
  }
}

function usage(node, pool) {
  const used = pool.capacityBytes - pool.freeBytes;
  const name = `${node.node} / ${pool.name}`;
  const fullness = used / (pool.capacityBytes || 1);
  return {
    fullness,
    draw: () => element('div', {},
      element('b', {}, name),
      element('progress', {max: 1, value: fullness, ariaLabel: `Use of ${name}`}),
      element('span', {className: 'quiet'},
        `${bytes(used)} of ${bytes(pool.capacityBytes)} used · ${bytes(pool.promisedBytes)} promised`)),
  };
}

function down(node) {
  return {fullness: 2, draw: () => element('div', {}, element('b', {}, node.node), note('Its agent does not answer.'))};
}
