// One request on the stage: what it does next, and the three things that can be done to it.
import { button, enable, html } from './dom.js';

/** @param {import('./types.js').Actor} actor */
function status({ state, next, code }) {
  if (state === 'answered') return `answered: ${code}`;
  if (state === 'blocked') return 'blocked; tries again';
  return next ? `next: ${next.phase}` : 'gone';
}

/**
 * @param {string} name
 * @param {(move: string) => void} play
 */
export function actorCard(name, play) {
  const state = html('span');
  const command = html('code');
  const step = button(`Step ${name}`, () => play(`step ${name}`), { class: 'primary' });
  const expire = button('End lease', () => play(`expire ${name}`), { 'aria-label': `End ${name}'s lease` });
  const kill = button('Kill node', () => play(`kill ${name}`), { 'aria-label': `Kill ${name}'s node` });
  const element = html('article', { class: `actor card lane-${name}` },
    html('h3', {}, html('b', {}, name), state), command, html('div', { class: 'moves' }, step, expire, kill));

  /** @param {import('./types.js').Stage} stage */
  function show({ actors, finished }) {
    const actor = actors.find((each) => each.name === name);
    element.hidden = !actor;
    if (!actor) return;
    state.textContent = status(actor);
    command.textContent = actor.next?.text ?? '';
    command.hidden = finished;
    command.title = actor.next?.command ?? '';
    enable(step, !finished && actor.can_step);
    enable(expire, !finished && actor.can_expire);
    enable(kill, !finished && actor.can_kill);
  }
  return { element, show };
}
