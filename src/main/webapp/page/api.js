// The status API, with a token that lasts as long as this tab.

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const signedIn = () => Boolean(sessionStorage.getItem('token'));
export const signIn = (token) => sessionStorage.setItem('token', token.replace(/[^!-~]/g, ''));
export const signOut = () => sessionStorage.removeItem('token');

export async function get(route, parameters = {}) {
  let response;
  try {
    response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, {
      headers: {Authorization: `Bearer ${sessionStorage.getItem('token')}`},
      cache: 'no-store',
      signal: AbortSignal.timeout(30_000),
    });
  } catch {
    throw new Refusal(0, 'Decant does not answer. What is shown may be out of date.');
  }
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Refusal(response.status, problem.detail ?? `Decant answered ${response.status}.`);
  }
  return response.json();
}
