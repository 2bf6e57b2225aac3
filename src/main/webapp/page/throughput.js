// The summed rate of the listed transfers, over the last minutes that the page was open.
import {bytes, duration, write} from './text.js';

const LONGEST = 300_000;
const [WIDTH, HEIGHT] = [300, 80];
let samples = [];

export function forgetThroughput() {
  samples = [];
}

export function showThroughput(rate) {
  const now = Date.now();
  samples = [...samples.filter((sample) => now - sample.at <= LONGEST), {at: now, rate}];
  const span = now - samples[0].at;
  const peak = Math.max(...samples.map((sample) => sample.rate));
  const points = samples.map((sample) =>
    `${WIDTH * (sample.at - samples[0].at) / (span || 1)},${HEIGHT * (1 - 0.9 * sample.rate / (peak || 1))}`).join(' ');
  document.querySelector('#plot polyline').setAttribute('points', points);
  document.querySelector('#plot polygon').setAttribute('points', `0,${HEIGHT} ${points} ${WIDTH},${HEIGHT}`);
  write(document.querySelector('#rate'), `${bytes(rate)}/s`);
  write(document.querySelector('#plot-scale'), `Last ${duration(span / 1000)}, peak ${bytes(peak)}/s`);
}
