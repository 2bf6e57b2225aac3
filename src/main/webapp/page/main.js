// Signing in, filters, paging and the refresh loop.
import {get, signIn, signOut, signedIn} from './api.js';
import './dry-run.js';
import {showPools} from './pools.js';
import {write} from './text.js';
import {forgetThroughput, showThroughput} from './throughput.js';
import {showTransfers} from './transfers.js';

const PAGE_SIZE = 50;
const [TRANSFERS_PERIOD, POOLS_PERIOD] = [2000, 10_000];
const find = (selector) => document.querySelector(selector);
const filters = find('#filters');

// Where each page up to the current one starts, and where the next would.
let starts = [''];
let next;
let timer;
let latestRefresh = 0;
let poolsDue = 0;

async function refresh() {
  clearTimeout(timer);
  const mine = ++latestRefresh;
  find('#sign-in').hidden = signedIn();
  find('main').hidden = !signedIn();
  if (!signedIn()) return find('#token').focus();
  if (document.hidden) return;
  try {
    const page = await get('transfers', {
      ...Object.fromEntries(new FormData(filters)), order: 'urgency', limit: PAGE_SIZE, after: starts.at(-1),
    });
    if (mine !== latestRefresh) return;
    show(page);
  } catch (refusal) {
    if (mine !== latestRefresh) return;
    if (refusal.status === 401) {
      tell('The token was not accepted. It may have expired.');
      signOut();
      return refresh();
    }
    tell(refusal.message);
  }
  timer = setTimeout(refresh, TRANSFERS_PERIOD);
}

function show(page) {
  tell(page.notice ?? '');
  showTransfers(page.items);
  showThroughput(page.bytesPerSecond);
  const all = Object.values(page.states).reduce((sum, count) => sum + count, 0);
  for (const radio of filters.elements.state) {
    write(radio.nextElementSibling, String(page.states[radio.value] ?? all));
  }
  next = page.next;
  write(find('#range'), page.total ? `Page ${starts.length}: ${page.items.length} of ${page.total}` : 'No transfers.');
  // A disabled button would drop the keyboard's focus.
  find('#previous').ariaDisabled = starts.length === 1;
  find('#next').ariaDisabled = !next;
  if (Date.now() >= poolsDue) {
    poolsDue = Date.now() + POOLS_PERIOD;
    showPools();
  }
}

function tell(notice) {
  write(find('#notice'), notice);
  find('#notice').hidden = !notice;
}

function turnTo(pages) {
  starts = pages;
  next = undefined;
  refresh();
}

function useToken(token) {
  signIn(token);
  poolsDue = 0;
  turnTo(['']);
}

// A fragment never reaches a server, and leaves the address bar at once.
function start() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return refresh();
  history.replaceState(null, '', location.pathname);
  useToken(token);
}

function useTheme(scheme) {
  find('#theme').value = scheme;
  document.documentElement.style.colorScheme = scheme;
  localStorage.setItem('theme', scheme);
}

filters.addEventListener('submit', (event) => event.preventDefault());
filters.addEventListener('input', (event) => {
  if (event.target.name === 'search') forgetThroughput();
  turnTo(['']);
});
find('#next').addEventListener('click', () => next && turnTo([...starts, next]));
find('#previous').addEventListener('click', () => starts.length > 1 && turnTo(starts.slice(0, -1)));
find('#theme').addEventListener('change', (event) => useTheme(event.target.value));
find('#sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  useToken(find('#token').value);
  event.target.reset();
});
document.addEventListener('keydown', (event) => {
  if (event.key === '/' && !event.target.matches('input:not([type=radio]), select')) {
    event.preventDefault();
    filters.elements.search.focus();
  }
});
document.addEventListener('visibilitychange', refresh);
window.addEventListener('hashchange', start);

useTheme(localStorage.getItem('theme') ?? 'light dark');
start();
