// The chat's side of the conversation with the widget's script.

export const framed = parent !== window && new URLSearchParams(location.search).has("widget");

// The security policy lets only a site on the owner's list be the parent.
export const tellHost = (type, data) => parent.postMessage({ type, ...data }, "*");

export function onHost(type, handle) {
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data?.type === type) handle(data);
  });
}
