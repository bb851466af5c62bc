// The chat's side of the conversation with the widget's script.

export const framed = parent !== window && new URLSearchParams(location.search).has("widget");

// Any site that can be the parent is on the owner's list, and these messages carry no data.
export const tellHost = (type) => parent.postMessage({ type }, "*");

export function onHost(type, handle) {
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data?.type === type) handle(data);
  });
}
