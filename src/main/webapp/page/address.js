// The view as the address's fragment holds it, so that a link or a reload shows the same.
// A fragment never reaches a server.

const fragment = () => new URLSearchParams(location.hash.slice(1));

export const viewed = (name) => fragment().get(name) ?? '';

// An empty value leaves the address.
export function view(changes) {
  const next = fragment();
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.set(name, value);
    else next.delete(name);
  }
  history.replaceState(null, '', next.size ? `#${next}` : location.pathname);
}

// A link may bring a token, which is never left in the address.
export function takeToken() {
  const token = viewed('token');
  view({token: ''});
  return token;
}
