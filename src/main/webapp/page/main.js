// Signing in and out, filters, paging and the refresh loop.
import {takeToken, view, viewed} from './address.js';
import {get, signIn, signOut, signedIn} from './api.js';
import {forgetForecast} from './dry-run.js';
import {forgetPools, showPools} from './pools.js';
import {write} from './text.js';
import {forgetThroughput, showThroughput} from './throughput.js';
import {showTransfers} from './transfers.js';

const PAGE_SIZE = 50;
const [TRANSFERS_PERIOD, POOLS_PERIOD] = [2000, 10_000];
const find = (selector) => document.querySelector(selector);
const filters = find('#filters');

let user;
// Where the pages before and after this one start.
let neighbours = {};
let timer;
let latestRefresh = 0;
let poolsDue = 0;

async function refresh() {
  clearTimeout(timer);
  const mine = ++latestRefresh;
  find('#sign-in').hidden = signedIn();
  find('main').hidden = find('#account').hidden = !signedIn();
  if (!signedIn()) return find('#token').focus();
  if (document.hidden) return;
  try {
    const known = user ?? await get('user');
    const page = await get('transfers', {
      ...Object.fromEntries(new FormData(filters)), order: 'urgency', limit: PAGE_SIZE, after: viewed('after'),
    });
    if (mine !== latestRefresh) return;
    user = known;
    if (!page.items.length && viewed('after')) return turnTo(page.previous);
    show(page);
  } catch (refusal) {
    if (mine !== latestRefresh) return;
    if (refusal.status === 400 && viewed('after')) return turnTo('');
    if (refusal.status === 401) {
      tell('The token was not accepted. It may have expired.');
      return leave();
    }
    tell(refusal.message);
  }
  timer = setTimeout(refresh, TRANSFERS_PERIOD);
}

function show(page) {
  tell(page.notice ?? '');
  write(find('#user'), user.name);
  showTransfers(page.items);
  showThroughput(page.bytesPerSecond);
  const all = Object.values(page.states).reduce((sum, count) => sum + count, 0);
  for (const radio of filters.elements.state) {
    write(radio.nextElementSibling, String(page.states[radio.value] ?? all));
  }
  neighbours = {previous: page.previous, next: page.next};
  write(find('#range'), range(page));
  // A disabled button would drop the keyboard's focus.
  find('#previous').ariaDisabled = page.previous == null;
  find('#next').ariaDisabled = page.next == null;
  if (Date.now() >= poolsDue) {
    poolsDue = Date.now() + POOLS_PERIOD;
    showPools();
  }
}

function range({total, unfiltered, offset, items}) {
  if (total) return `${offset + 1} to ${offset + items.length} of ${total}`;
  if (unfiltered) return 'No transfer matches the filter and search.';
  return user.allNamespaces ? 'There are no transfers.' : 'You may not list claims in any namespace that has a transfer.';
}

function tell(notice) {
  write(find('#notice'), notice);
  find('#notice').hidden = !notice;
}

function turnTo(after) {
  view({after});
  neighbours = {};
  refresh();
}

// Nothing that one user was shown may stay for the next.
function forgetUser() {
  user = undefined;
  neighbours = {};
  poolsDue = 0;
  showTransfers([]);
  forgetThroughput();
  forgetPools();
  forgetForecast();
  document.querySelectorAll('#user, #range, #states b').forEach((each) => write(each, ''));
}

function leave() {
  signOut();
  forgetUser();
  refresh();
}

function useToken(token) {
  signIn(token);
  forgetUser();
}

function followAddress() {
  const token = takeToken();
  if (token) useToken(token);
  filters.reset();
  filters.elements.state.value = viewed('state');
  filters.elements.search.value = viewed('search');
  refresh();
}

function useTheme(scheme) {
  find('#theme').value = scheme;
  document.documentElement.style.colorScheme = scheme;
  localStorage.setItem('theme', scheme);
}

filters.addEventListener('submit', (event) => event.preventDefault());
filters.addEventListener('input', (event) => {
  if (event.target.name === 'search') forgetThroughput();
  view(Object.fromEntries(new FormData(filters)));
  turnTo('');
});
for (const direction of ['previous', 'next']) {
  find(`#${direction}`).addEventListener('click', () => {
    if (neighbours[direction] == null) return;
    turnTo(neighbours[direction]);
    window.scrollTo(0, 0);
  });
}
find('#theme').addEventListener('change', (event) => useTheme(event.target.value));
find('#sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  useToken(find('#token').value);
  event.target.reset();
  refresh();
});
find('#sign-out').addEventListener('click', () => {
  view({state: '', search: '', after: '', open: ''});
  filters.reset();
  tell('');
  leave();
});
document.addEventListener('keydown', (event) => {
  if (event.key === '/' && !event.target.matches('input:not([type=radio]), select')) {
    event.preventDefault();
    filters.elements.search.focus();
  }
});
document.addEventListener('visibilitychange', refresh);
window.addEventListener('hashchange', followAddress);

useTheme(localStorage.getItem('theme') ?? 'light dark');
followAddress();
