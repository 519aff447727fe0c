// Talking to castline.

import { emit } from "./events.js";

const LOST = "castline has stopped. Run castline review again.";

/** The server understood the request and said no, so asking again will not help. */
export class Refusal extends Error {}

/** The server did not answer. */
export class Lost extends Error {}

export const connection = { lost: false };

export const address = (path, query = {}) => `api/${path}?${new URLSearchParams(query)}`;

/** @type {(video: string, time?: number) => string} */
export const pageOf = (video, time) =>
  `video.html?${new URLSearchParams(time === undefined ? { video } : { video, t: `${time}` })}`;

function setLost(lost) {
  if (connection.lost === lost) return;
  connection.lost = lost;
  emit(lost ? "lost" : "reconnected");
}

/** The response, or an error whose message is for the user. */
export async function ask(path, query = {}, options = {}) {
  const response = await fetch(address(path, query), options).catch((error) => {
    if (error.name === "AbortError") throw error;
    setLost(true);
    throw new Lost(LOST);
  });
  setLost(response.status === 403);
  if (response.ok) return response;
  throw failure(response.status, await response.text());
}

function failure(status, body) {
  const message = body.startsWith("{") ? JSON.parse(body).error : body || LOST;
  return new ({ 400: Refusal, 403: Lost }[status] ?? Error)(message);
}

export const get = async (path, query = {}) => (await ask(path, query)).json();

/** @type {(path: string, body: object, signal?: AbortSignal) => Promise<Response>} */
export function send(path, body, signal) {
  const headers = { "content-type": "application/json" };
  return ask(path, {}, { method: "POST", headers, body: JSON.stringify(body), signal });
}

export const post = async (path, body) => (await send(path, body)).json();

/**
 * Sends a file. Unlike fetch, XMLHttpRequest tells how much of it has gone.
 * @param {{onProgress?: (share: number) => void, signal?: AbortSignal}} options
 */
export function upload(path, query, file, options = {}) {
  const { onProgress, signal } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", address(path, { ...query, name: file.name }));
    request.setRequestHeader("content-type", "application/octet-stream");
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onloadend = () => {
      if (request.status === 200) resolve(JSON.parse(request.responseText));
      else if (request.status) reject(failure(request.status, request.responseText));
      else reject(new Error(`${file.name} could not be copied. Try it again.`));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
